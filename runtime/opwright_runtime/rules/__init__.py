"""Runs what a spec states of shapes and values: patterns, expressions and conditions."""
