"""Kernels and shape functions of the bundled library, one folder per family of specs.

Each module is imported at its op's first call. The shape functions of `NAME.py` are in
`NAME_shapes.py`, which imports no numba, so that graphs build fast.
"""
