"""The shape of a sum of many tensors."""

from opwright_runtime.shapes import Shape, TensorInfo, merge


def add_n(inputs: list[TensorInfo]) -> Shape:
    shape = None
    for tensor in inputs:
        shape = merge(shape, tensor.shape, "all inputs")
    return shape
