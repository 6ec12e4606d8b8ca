"""The ops on an optional: one value that holds some tensors, or none."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from opwright_runtime import TensorInfo
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, compatible

from ..lists.items import held_by, own


class _Optional(NamedTuple):
    tensors: list[Array]


def from_value(components: list[Array]) -> Array:
    return dtypes.make_handle(_Optional([*map(own, components)]), "variant")


def none() -> Array:
    return from_value([])


def has_value(optional: Array) -> np.bool_:
    return np.bool_(bool(held_by(optional, _Optional, "an optional").tensors))


def get_value(
    optional: Array, *, output_types: Sequence[str], output_shapes: Sequence[Shape]
) -> list[Array]:
    tensors = held_by(optional, _Optional, "an optional").tensors
    held = [*map(TensorInfo.of, tensors)]
    wanted = [*map(TensorInfo, output_types, output_shapes)]
    if len(held) != len(wanted) or not all(
        a.dtype == b.dtype and compatible(a.shape, b.shape)
        for a, b in zip(held, wanted, strict=True)
    ):
        raise InvalidArgumentError(f"the optional must hold {wanted}, got {held}")
    return [*tensors]
