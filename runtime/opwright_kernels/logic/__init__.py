"""Comparisons and selections."""
