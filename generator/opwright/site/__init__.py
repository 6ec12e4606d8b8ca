"""Builds a static site from the generated pages, and from a manual if there is one."""
