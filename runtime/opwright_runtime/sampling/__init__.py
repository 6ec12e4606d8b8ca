"""Draws valid calls of an op from its rules and examples. No kernel runs here."""
