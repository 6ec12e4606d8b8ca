"""Ops that read tensors from serialised messages."""
