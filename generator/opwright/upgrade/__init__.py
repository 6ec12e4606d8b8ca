"""`opwright upgrade`: brings the specs of an earlier release up to date."""
