"""Remembers checks, which cost far more than a small kernel does.

There is one rule. A check holds again for the same attrs, dtypes and shapes, and the
same values in the inputs whose values it read.
"""

from collections.abc import Container, Hashable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from ..attr_types import value_key
from ..model.signature import flatten
from .checked_call import CheckedCall
from .tracing import MAX_VALUE_ELEMENTS

if TYPE_CHECKING:
    from .op import Op

MAX_ENTRIES = 512

_Values = tuple[tuple[int, bytes], ...]


class CallCache:
    """The checked calls of one op, from direct calls, sessions and passes alike."""

    def __init__(self, op: "Op[Any]") -> None:
        self._op = op
        self._calls: dict[Hashable, CheckedCall] = {}

    def check(self, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> CheckedCall:
        if _holds_tensor(attrs):  # it may be too large to keep or to hash
            return CheckedCall(self._op, inputs, attrs)
        key = value_key([*attrs.values()]), *map(_type_of, inputs)
        call = self._calls.get(key)
        if call is not None and call.values_read:
            # The latest call of these types tells which values are likely to matter.
            call = self._calls.get((key, _values_at(call.values_read, flatten(inputs))))
        if call is None:
            call = CheckedCall(self._op, inputs, attrs)
            self._remember(key, call, flatten(inputs))
        return call

    def _remember(self, key: Hashable, call: CheckedCall, arrays: list[Any]) -> None:
        values = _values_at(call.values_read, arrays)
        if values is None:
            return
        if len(self._calls) >= MAX_ENTRIES:
            self._calls.clear()
        self._calls[key] = call
        if values:
            self._calls[key, values] = call


class Guard:
    """The same rule without a lookup, for one place whose attrs never change."""

    __slots__ = ("_types", "_values", "call")

    def __init__(
        self, call: CheckedCall, arrays: Sequence[Any], constant: Container[int]
    ) -> None:
        """`arrays` are flat, and may be None. Those at `constant` never change."""
        self.call = call
        present = [at for at, array in enumerate(arrays) if array is not None]
        read = (present[index] for index in call.values_read)
        self._values = _values_at((at for at in read if at not in constant), arrays)
        self._types = [
            (at, None, None) if array is None else (at, array.dtype, array.shape)
            for at, array in enumerate(arrays)
        ]

    def admits(self, arrays: Sequence[Any]) -> bool:
        if self._values is None:
            return False
        for at, dtype, shape in self._types:
            array = arrays[at]
            if array is None or dtype is None:
                if array is not dtype:
                    return False
            elif array.shape != shape or (
                array.dtype is not dtype and array.dtype != dtype
            ):
                return False
        return not self._values or all(
            arrays[at].tobytes() == data for at, data in self._values
        )


def types_of(arrays: Sequence[Any]) -> list[Hashable]:
    return [*map(_type_of, arrays)]


def _type_of(entry: Any) -> Hashable:
    if type(entry) is list or type(entry) is tuple:
        return tuple(map(_type_of, entry))
    return None if entry is None else (entry.dtype, entry.shape)


def _values_at(positions: Iterable[int], arrays: Sequence[Any]) -> _Values | None:
    """None if one is too large to keep, or holds objects."""
    values = []
    for at in positions:
        if arrays[at].size > MAX_VALUE_ELEMENTS or arrays[at].dtype.hasobject:
            return None
        values.append((at, arrays[at].tobytes()))
    return tuple(values)


def _holds_tensor(attrs: Mapping[str, Any]) -> bool:
    for value in attrs.values():
        item = value[0] if type(value) is tuple and value else value
        if isinstance(item, np.ndarray):
            return True
    return False
