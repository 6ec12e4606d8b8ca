"""Kernels of the bundled library. Each module is imported at its op's first call."""
