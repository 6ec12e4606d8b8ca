"""Makes results the caller's own.

A kernel may return an input, a view of one, or an array that it keeps, such as a cached
table. A result is handed over without a copy only if reference counts prove that
nothing else can reach its memory.
"""

from sys import getrefcount
from typing import Any

import numpy as np


def _counts_of_new_objects() -> tuple[int, int]:
    """Python's versions differ in whether the call itself holds a reference."""
    variable, items = object(), [object()]
    return getrefcount(variable), getrefcount(items[0])


ONLY_A_VARIABLE, ONLY_AN_ITEM = _counts_of_new_objects()
"""What `getrefcount` gives if only that variable, or that item or attribute, has it."""


def owned(arrays: list[Any]) -> list[Any]:
    """Replaces each array that something else may reach with a copy, in place.

    The list must hold the caller's only references, or its arrays are all copied.
    """
    for at in range(len(arrays)):
        if arrays[at] is not None and not (
            getrefcount(arrays[at]) == ONLY_AN_ITEM and _owns_memory(arrays[at])
        ):
            arrays[at] = arrays[at].copy()
    return arrays


def _owns_memory(array: Any) -> bool:
    if 0 in array.strides or not array.flags.writeable:
        return False
    while isinstance(array.base, np.ndarray):
        if getrefcount(array.base) != ONLY_AN_ITEM:
            return False
        array = array.base
    return array.base is None and array.flags.owndata
