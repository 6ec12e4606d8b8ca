"""Ops that combine or rank the values along axes."""
