"""Compares two versions of a library, as its callers see them."""
