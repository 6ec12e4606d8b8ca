"""The passes of `optimize`."""
