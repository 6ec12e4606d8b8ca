"""The shape of merged branches."""

from opwright_runtime.shapes import Shape, TensorInfo


def merge(inputs: list[TensorInfo]) -> list[Shape]:
    """What holds whichever input is live."""
    shapes = [tensor.shape for tensor in inputs if tensor.shape is not None]
    if len(shapes) < len(inputs) or len({len(shape) for shape in shapes}) != 1:
        return [None, ()]
    axes = zip(*shapes, strict=True)
    return [tuple(sizes[0] if len(set(sizes)) == 1 else None for sizes in axes), ()]
