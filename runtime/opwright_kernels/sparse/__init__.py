"""Ops on tensors that are held as their elements and those elements' coordinates."""
