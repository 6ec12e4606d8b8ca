"""Converts between the dtype names of specs and numpy's dtypes, for kernels."""

from .arrays.dtypes import handle_value, make_handle, name_of, to_numpy

__all__ = ["handle_value", "make_handle", "name_of", "to_numpy"]
