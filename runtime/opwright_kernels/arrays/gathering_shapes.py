"""Shapes of the ops that look values up by index, or find indices.

The kernels check the indices themselves: those are data, and reading them here would
make every call repeat the whole check.
"""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo, format_shape, merge

from ..shape_checks import (
    constant_int,
    element_count,
    normalize_axis,
    require_rank,
    unknown_dims,
)

# TensorFlow's signature leaves the attr open, so the spec can't list these.
_BAD_INDICES_POLICIES = ("", "DEFAULT", "ERROR", "IGNORE")


def gather(params: TensorInfo, indices: TensorInfo, *, validate_indices: bool) -> Shape:
    return _gathered(params, indices, 0, 0)


def gather_v2(
    params: TensorInfo, indices: TensorInfo, axis: TensorInfo, *, batch_dims: int
) -> Shape:
    return _gathered(params, indices, constant_int(axis, "axis"), batch_dims)


def _gathered(
    params: TensorInfo, indices: TensorInfo, axis: int | None, batch_dims: int
) -> Shape:
    require_rank(params, "params", at_least=1)
    if params.rank is not None and axis is not None:
        axis = normalize_axis(axis, params.rank, "axis")
    if params.shape is None or indices.shape is None:
        return None
    rank = len(indices.shape)
    if abs(batch_dims) > rank:
        raise InvalidArgumentError(
            f"batch_dims must be in [{-rank}, {rank}], got {batch_dims}"
        )
    shared = batch_dims + rank if batch_dims < 0 else batch_dims
    last_axis = len(params.shape) - 1 if axis is None else axis
    if shared > last_axis:
        raise InvalidArgumentError(
            f"batch_dims must not reach past axis {last_axis}, got {batch_dims}"
        )
    batch = merge(
        params.shape[:shared],
        indices.shape[:shared],
        "the batch axes of params and indices",
    )
    if axis is None:
        rest = unknown_dims(len(params.shape) - 1 + rank - 2 * shared) or ()
    else:
        rest = params.shape[shared:axis] + indices.shape[shared:]
        rest += params.shape[axis + 1 :]
    return (batch or ()) + rest


def gather_nd(
    params: TensorInfo, indices: TensorInfo, *, bad_indices_policy: str
) -> Shape:
    if bad_indices_policy not in _BAD_INDICES_POLICIES:
        wanted = ", ".join(map(repr, _BAD_INDICES_POLICIES))
        raise InvalidArgumentError(
            f"bad_indices_policy must be one of {wanted}, got {bad_indices_policy!r}"
        )
    require_rank(params, "params", at_least=1)
    require_rank(indices, "indices", at_least=1)
    if params.shape is None or indices.shape is None:
        return None
    *lookups, depth = indices.shape
    if depth is None:
        return None
    if depth > len(params.shape):
        raise InvalidArgumentError(
            f"the last size of indices must be at most {params.rank}, "
            f"the rank of params, got shape {format_shape(indices.shape)}"
        )
    if element_count(params.shape) == 0 and element_count(lookups):
        raise InvalidArgumentError(
            "params must not be empty unless there is nothing to look up, "
            f"got shape {format_shape(params.shape)}"
        )
    return (*lookups, *params.shape[depth:])


def where(condition: TensorInfo) -> Shape:
    require_rank(condition, "condition", at_least=1)
    return (0 if element_count(condition.shape) == 0 else None, condition.rank)
