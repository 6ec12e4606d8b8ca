"""The generated tests: a pytest module for each op."""
