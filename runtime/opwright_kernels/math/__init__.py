"""Elementwise arithmetic, casts and ranges."""
