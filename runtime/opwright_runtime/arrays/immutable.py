"""Arrays that nobody can change.

Neither a read-only flag nor a base of `bytes` shows that: another view of the memory
may be writable, as an unpickled array's is. So only memory sealed here counts.
"""

from weakref import WeakValueDictionary

import numpy as np

from .dtypes import Array

_sealed: WeakValueDictionary[int, Array] = WeakValueDictionary()


def frozen(array: Array) -> Array:
    """A read-only array of the same values that no caller can change afterwards."""
    if array.size > 1 and not any(array.strides):  # one value, however large the shape
        return np.broadcast_to(seal(array.flat[:1]), array.shape)
    # A part is copied, or it would keep the whole alive.
    is_whole = array.nbytes == _root(array).nbytes
    if (
        is_whole
        and array.flags.c_contiguous
        and array.flags.aligned
        and is_frozen(array)
    ):
        return array.view()
    return seal(array.copy())


def seal(array: Array) -> Array:
    """Freezes without a copy. Only for memory that nothing else can write to."""
    root = _root(array)
    root.flags.writeable = array.flags.writeable = False
    _sealed[id(root)] = root
    return array.view()  # unlike the root, it can't be made writable again


def is_frozen(array: Array) -> bool:
    root = _root(array)
    return _sealed.get(id(root)) is root


def _root(array: Array) -> Array:
    while isinstance(array.base, np.ndarray):
        array = array.base
    return array
