"""The Jinja templates that opwright renders, one folder per target."""
