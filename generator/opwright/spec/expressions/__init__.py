"""The expressions of a spec's rules: one parser, and a type check. Nothing here runs one as text."""
