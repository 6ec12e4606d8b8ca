"""Ops that fill, cut, join and rearrange tensors."""
