"""Random ops and their generator."""
