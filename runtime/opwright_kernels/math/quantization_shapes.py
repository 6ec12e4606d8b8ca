"""The shapes that fake quantisation takes."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import (
    Shape,
    TensorInfo,
)


def fake_quant(
    inputs: TensorInfo,
    min: TensorInfo,
    max: TensorInfo,
    *,
    num_bits: int,
    narrow_range: bool,
) -> Shape:
    if not 2 <= num_bits <= 16:
        raise InvalidArgumentError(f"num_bits must be in [2, 16], got {num_bits}")
    return inputs.shape
