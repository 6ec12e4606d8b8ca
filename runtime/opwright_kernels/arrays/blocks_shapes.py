"""Shapes of the ops that move blocks of pixels into the batch, and back."""

from opwright_runtime.arrays.sizes import MAX_RANK
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.model.linking import traceable
from opwright_runtime.shapes import Shape, TensorInfo

from ..shape_checks import constant_ints, element_count, require_rank


@traceable
def space_to_batch(
    input: TensorInfo, block_shape: TensorInfo, paddings: TensorInfo
) -> Shape:
    blocks = _blocks(input, block_shape, paddings)
    pairs = _pairs(paddings, "paddings")
    if input.shape is None or blocks is None:
        return input.shape and (None,) * len(input.shape)
    batch, *sizes = input.shape
    for index, block in enumerate(blocks):
        size = sizes[index]
        padded = None if size is None or pairs is None else size + sum(pairs[index])
        sizes[index] = _divided(padded, block, f"the padded size of axis {index + 1}")
    return (_times(batch, element_count(blocks)), *sizes)


@traceable
def batch_to_space(
    input: TensorInfo, block_shape: TensorInfo, crops: TensorInfo
) -> Shape:
    blocks = _blocks(input, block_shape, crops)
    pairs = _pairs(crops, "crops")
    if input.shape is None or blocks is None:
        return input.shape and (None,) * len(input.shape)
    batch, *sizes = input.shape
    for index, block in enumerate(blocks):
        full = _times(sizes[index], block)
        if full is None or pairs is None:
            sizes[index] = None
        elif sum(pairs[index]) > full:
            raise InvalidArgumentError(
                f"crops[{index}] must add up to at most {full}, got {pairs[index]}"
            )
        else:
            sizes[index] = full - sum(pairs[index])
    return (_divided(batch, element_count(blocks), "the batch size of input"), *sizes)


def _blocks(input: TensorInfo, block_shape: TensorInfo, amounts: TensorInfo) -> Shape:
    """The block's size along each spatial axis."""
    lengths = (tensor.shape[0] for tensor in (block_shape, amounts) if tensor.shape)
    count = next((length for length in lengths if length is not None), None)
    require_rank(input, "input", at_least=1 + (count or 0))
    if count is None:
        return None
    # The kernels split each spatial axis in two.
    require_rank(input, "input", at_most=MAX_RANK - count)
    blocks = constant_ints(block_shape)
    if blocks is not None and any(block < 1 for block in blocks):
        raise InvalidArgumentError(f"block_shape must be positive, got {list(blocks)}")
    return blocks or (None,) * count


def _pairs(amounts: TensorInfo, name: str) -> list[list[int]] | None:
    """The `[before, after]` rows of a matrix of paddings or crops, if they are known."""
    value = amounts.value
    if value is None:
        return None
    pairs: list[list[int]] = value.tolist()
    if any(min(pair) < 0 for pair in pairs):
        raise InvalidArgumentError(f"{name} must not be negative, got {pairs}")
    return pairs


def _times(size: int | None, factor: int | None) -> int | None:
    return element_count((size, factor))


def _divided(size: int | None, divisor: int | None, label: str) -> int | None:
    if size is None or divisor is None:
        return None
    if size % divisor:
        raise InvalidArgumentError(
            f"{label} must be a multiple of {divisor}, got {size}"
        )
    return size // divisor
