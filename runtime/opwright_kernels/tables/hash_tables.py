"""Tables that are filled once, such as a model's vocabulary."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from opwright_runtime import KernelContext
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.arrays.immutable import is_frozen
from opwright_runtime.errors import FailedPreconditionError, InvalidArgumentError

from ..lists.items import held_by


@dataclass
class _Table:
    key_dtype: str
    value_dtype: str
    entries: dict[Any, Any] | None = None
    sources: tuple[Array | None, Array | None] = (None, None)
    """The constants that filled it, which each run of a graph may offer again."""


def _open(handle: Array, *tensors: Array) -> _Table:
    """`tensors` are keys and values, or nothing."""
    table = held_by(handle, _Table, "a table")
    given = [dtypes.name_of(tensor.dtype) for tensor in tensors]
    if given and given != [table.key_dtype, table.value_dtype]:
        raise InvalidArgumentError(
            f"the table maps {table.key_dtype} to {table.value_dtype}, "
            f"got {' and '.join(given)}"
        )
    return table


def create(
    context: KernelContext, *, key_dtype: str, value_dtype: str, **names: object
) -> Array:
    table = context.state.get("table", lambda: _Table(key_dtype, value_dtype))
    return dtypes.make_handle(table)


def fill(context: KernelContext, handle: Array, keys: Array, values: Array) -> None:
    table = _open(handle, keys, values)
    if keys is table.sources[0] and values is table.sources[1]:
        return
    entries: dict[Any, Any] = {}
    for key, value in zip(keys.ravel().tolist(), values.ravel().tolist(), strict=True):
        if not _is_same(entries.setdefault(key, value), value):
            raise FailedPreconditionError(f"the key {key!r} has two values")
    old = table.entries
    if old is not None and not (
        old.keys() == entries.keys() and all(_is_same(old[k], entries[k]) for k in old)
    ):
        raise FailedPreconditionError("the table already holds other entries")
    table.entries = entries
    if is_frozen(keys) and is_frozen(values):
        table.sources = keys, values


def _is_same(first: object, second: object) -> bool:
    return first == second or (first != first and second != second)


def find(context: KernelContext, handle: Array, keys: Array, default: Array) -> Array:
    entries, missing = _open(handle, keys, default).entries, default.item()
    if entries is None:
        raise FailedPreconditionError("the table has not been filled")
    found = [entries.get(key, missing) for key in keys.ravel().tolist()]
    return np.array(found, default.dtype).reshape(keys.shape)


def size(context: KernelContext, handle: Array) -> np.int64:
    return np.int64(len(_open(handle).entries or ()))
