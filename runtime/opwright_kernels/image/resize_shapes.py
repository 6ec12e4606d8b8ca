"""Shapes of the image resizes."""

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Dims, TensorInfo, format_shape

from ..shape_checks import constant_ints, dims_of


def resize(
    images: TensorInfo,
    size: TensorInfo,
    *,
    align_corners: bool,
    half_pixel_centers: bool,
) -> Dims:
    if align_corners and half_pixel_centers:
        raise InvalidArgumentError(
            "align_corners and half_pixel_centers must not both be true"
        )
    dims = dims_of(images, "images", 4)
    if 0 in dims[1:]:
        raise InvalidArgumentError(
            "images must have a height, a width and a channel, "
            f"got shape {format_shape(dims)}"
        )
    sizes = constant_ints(size)
    if sizes is None:
        return dims[0], None, None, dims[3]
    if min(sizes) < 1:
        raise InvalidArgumentError(f"size must be positive, got {list(sizes)}")
    return dims[0], *sizes, dims[3]
