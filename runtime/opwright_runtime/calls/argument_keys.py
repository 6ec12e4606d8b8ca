"""Keys for arguments as callers pass them. Equal keys convert to the same types."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from ..arrays import dtypes

EXACT_TYPES = frozenset({bool, int, str, type(None)})
"""Types whose equal values are interchangeable, as 0.0 and -0.0 are not."""

_MAX_ITEMS = 32
_MAX_TEXT_BYTES = 256


def raw_key(
    inputs: Sequence[Any], are_lists: Sequence[bool], attr_values: Sequence[Any]
) -> object:
    """For arguments as they came. None if one is of a kind that needs converting."""
    key = [
        _list_key(entry) if is_list else _array_key(entry) or literal_key(entry)
        for entry, is_list in zip(inputs, are_lists, strict=True)
    ]
    key += map(literal_key, attr_values)
    return tuple(key) if all(key) else None


def family_key(
    inputs: Sequence[Any], are_lists: Sequence[bool], attr_values: Sequence[Any]
) -> object:
    """For arguments that have a raw key. It leaves out sizes, and the inputs' ints."""
    key = [
        (*map(_kind_key, entry),) if is_list else _kind_key(entry)
        for entry, is_list in zip(inputs, are_lists, strict=True)
    ]
    return (*key, *map(literal_key, attr_values))


def _kind_key(entry: Any) -> object:
    if type(entry) is np.ndarray:
        return entry.dtype, entry.ndim
    if holds_only_ints(entry):
        return type(entry) is int or len(entry), type(entry)
    return literal_key(entry)


def holds_only_ints(value: Any) -> bool:
    """Whether it is a Python int, or a flat list of some."""
    items = value if type(value) in (list, tuple) else [value]
    return {*map(type, items)} == {int}


def holds_long_text(inputs: Sequence[Any]) -> bool:
    """Whether a raw key for these converted inputs would keep much memory alive."""
    texts = (a for a in inputs if isinstance(a, np.ndarray) and a.dtype == object)
    return any(len(item) > _MAX_TEXT_BYTES for array in texts for item in array.flat)


def literal_key(value: Any) -> object:
    """For a Python scalar, or a short flat list. None for anything else."""
    kind = type(value)
    if kind in EXACT_TYPES:
        return kind, value
    if kind is float:
        return kind, value.hex()
    if (kind is list or kind is tuple) and len(value) <= _MAX_ITEMS:
        kinds = (*map(type, value),)
        if EXACT_TYPES.issuperset(kinds):
            return list, kinds, *value
    return None


def _array_key(array: Any) -> object:
    if type(array) is np.ndarray and array.dtype in dtypes.PLAIN:
        return array.dtype, array.shape
    return None


def _list_key(arrays: Any) -> object:
    if type(arrays) is not list or len(arrays) > _MAX_ITEMS:
        return None
    key = (*map(_array_key, arrays),)
    return (len(key), key) if all(key) else None
