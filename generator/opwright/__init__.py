"""Generates op libraries from specs. Its interface is the `opwright` command."""
