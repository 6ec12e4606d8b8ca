"""Writes specs from other projects' registries of ops."""
