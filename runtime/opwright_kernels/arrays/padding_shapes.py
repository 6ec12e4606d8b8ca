"""Shapes of the ops that add a border around a tensor."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, TensorInfo

from ..shape_checks import dims_for_each, unknown_dims


def pad(
    input: TensorInfo, paddings: TensorInfo, constant_values: TensorInfo | None = None
) -> Shape:
    dims = dims_for_each(input, "input", paddings=paddings)
    pairs = constant_pairs(paddings, "paddings")
    if dims is None or pairs is None:
        return dims and unknown_dims(len(dims))
    return tuple(
        None if size is None else size + sum(pair)
        for size, pair in zip(dims, pairs, strict=True)
    )


def mirror_pad(input: TensorInfo, paddings: TensorInfo, *, mode: str) -> Shape:
    result = pad(input, paddings)
    pairs = constant_pairs(paddings, "paddings")
    for axis, (size, pair) in enumerate(
        zip(input.shape or (), pairs or (), strict=False)
    ):
        if size is not None and max(pair) > size - (mode == "REFLECT"):
            bound = "less than" if mode == "REFLECT" else "at most"
            raise InvalidArgumentError(
                f"paddings[{axis}] must be {bound} the axis's size, {size}, "
                f"in {mode} mode, got {pair}"
            )
    return result


def constant_pairs(amounts: TensorInfo, name: str) -> list[list[int]] | None:
    """The `[before, after]` rows of a matrix of paddings or crops, if they are known."""
    value = amounts.value
    if value is None:
        return None
    pairs: list[list[int]] = value.tolist()
    if any(min(pair) < 0 for pair in pairs):
        raise InvalidArgumentError(f"{name} must not be negative, got {pairs}")
    return pairs
