"""Checks of the attrs that create a queue.

A handle doesn't tell what its queue holds, so the queue itself checks each element.
"""

import math
import re
from collections.abc import Sequence

from opwright_runtime.arrays.sizes import MAX_RANK
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, format_shape

_CONTAINER = re.compile(r"([A-Za-z0-9.][A-Za-z0-9./-]*)?")
_MAX_ELEMENT_VALUES = 2**48


def fifo_queue(
    *,
    component_types: Sequence[str],
    shapes: Sequence[Shape],
    capacity: int,
    container: str,
    shared_name: str,
) -> None:
    _check_names(container, shared_name)
    if shapes:
        _check_shapes(component_types, shapes)
    for index, shape in enumerate(shapes):
        if None in (shape or ()):
            raise InvalidArgumentError(
                f"shapes[{index}] must be fully known, got {format_shape(shape)}; "
                "only a PaddingFIFOQueue takes unknown sizes"
            )


def padding_fifo_queue(
    *,
    component_types: Sequence[str],
    shapes: Sequence[Shape],
    capacity: int,
    container: str,
    shared_name: str,
) -> None:
    _check_names(container, shared_name)
    _check_shapes(component_types, shapes)


def random_shuffle_queue(
    *,
    component_types: Sequence[str],
    shapes: Sequence[Shape],
    capacity: int,
    min_after_dequeue: int,
    seed: int,
    seed2: int,
    container: str,
    shared_name: str,
) -> None:
    fifo_queue(
        component_types=component_types,
        shapes=shapes,
        capacity=capacity,
        container=container,
        shared_name=shared_name,
    )
    if min_after_dequeue < 0:
        raise InvalidArgumentError(
            f"min_after_dequeue must not be negative, got {min_after_dequeue}"
        )
    if 0 <= capacity <= min_after_dequeue:
        raise InvalidArgumentError(
            f"min_after_dequeue must be less than capacity ({capacity}), "
            f"got {min_after_dequeue}"
        )


def _check_names(container: str, shared_name: str) -> None:
    if not _CONTAINER.fullmatch(container):
        raise InvalidArgumentError(
            "container must hold only ASCII letters, digits, '.', '/' and '-', "
            f"and not start with '/' or '-', got {container!r}"
        )
    if shared_name.startswith("_"):
        raise InvalidArgumentError(
            f"shared_name must not start with '_', got {shared_name!r}"
        )


def _check_shapes(component_types: Sequence[str], shapes: Sequence[Shape]) -> None:
    if len(shapes) != len(component_types):
        raise InvalidArgumentError(
            f"shapes must hold one shape for each of the {len(component_types)} "
            f"component_types, got {len(shapes)}"
        )
    for index, shape in enumerate(shapes):
        # A batch needs one axis more.
        if shape is None or len(shape) >= MAX_RANK:
            raise InvalidArgumentError(
                f"shapes[{index}] must have a known rank below {MAX_RANK}, "
                f"got {format_shape(shape)}"
            )
        if math.prod(size or 1 for size in shape) > _MAX_ELEMENT_VALUES:
            raise InvalidArgumentError(
                f"shapes[{index}] must hold at most 2**48 values, "
                f"got {format_shape(shape)}"
            )
