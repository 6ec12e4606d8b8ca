"""Keeps one copy of a constant filter in the layout that a kernel wants."""

from collections.abc import Callable, Hashable
from weakref import WeakValueDictionary

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.arrays.immutable import is_frozen, seal


class LaidOut:
    """A filter's values, rearranged. Whoever uses `array` must keep this object."""

    def __init__(self, filter: Array, array: Array) -> None:
        self._filter = filter  # so that no other array comes to have its address
        self.array = array


_shared: WeakValueDictionary[Hashable, LaidOut] = WeakValueDictionary()


def lay_out(filter: Array, arrange: Callable[[Array], Array]) -> LaidOut:
    """`arrange(filter)`, shared by all plans, sessions and input shapes if it can be."""
    if not is_frozen(filter):
        return LaidOut(filter, arrange(filter))
    key = arrange, filter.ctypes.data, filter.dtype, filter.shape, filter.strides
    found = _shared.get(key)
    if found is None:
        found = _shared.setdefault(key, LaidOut(filter, seal(arrange(filter))))
    return found
