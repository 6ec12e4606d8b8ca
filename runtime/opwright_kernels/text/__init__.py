"""Texts, and the rows of different lengths that splitting them gives."""
