"""Draws calls of an op from its signature, for generated tests, check, diff and bench.

An `Attempt` builds one call at random, and a `Search` repeats that until a call is
valid and meets a goal. The other modules each say which goals their user needs.
"""
