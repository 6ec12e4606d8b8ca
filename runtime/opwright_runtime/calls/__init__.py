"""Calls of one op: check the arguments, run the kernel, hand over its results."""
