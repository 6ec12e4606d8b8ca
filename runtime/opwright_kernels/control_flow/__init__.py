"""Calls, conditions, loops and run-time checks."""
