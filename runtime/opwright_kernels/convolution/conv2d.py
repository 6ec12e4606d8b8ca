"""The 2-D convolutions: prepared once for a shape and a filter, then run on inputs."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InternalError
from opwright_runtime.execution.fusing import register_fusion

from ..cpu.jit import readable
from ..cpu.layouts import from_channels_last, to_channels_last, working_dtype
from ..cpu.memory import allocate, allocate_aligned
from .dense import DenseSums
from .depthwise import DepthwiseSums
from .epilogue import Epilogue, Finish, finish_block
from .filters import lay_out
from .fusion import fuse_convolution
from .packed import PackedSums, can_pack
from .windows import Pads, Windows, from_nhwc, read_slidings, to_nhwc

_NO_PADS = ((0, 0), (0, 0))


class Convolution:
    """A convolution for inputs of one shape. Several threads may call it at once.

    `filter` is laid out as for Conv2D, and is kept without a copy where possible.
    """

    def __init__(
        self,
        input_shape: tuple[int, ...],
        filter: Array,
        down: Windows,
        across: Windows,
        data_format: str = "NHWC",
        epilogue: Epilogue | None = None,
    ) -> None:
        shape = to_nhwc(input_shape, data_format)
        self._data_format = data_format
        self._dtype, self._working = filter.dtype, working_dtype(filter.dtype)
        self._needs_converting = data_format != "NHWC" or self._working != self._dtype
        self._sums_shape = (shape[0], down.number, across.number, filter.shape[3])
        self.input_shape = input_shape
        self.output_shape = from_nhwc(self._sums_shape, data_format)
        self._finish = self._prepare_finish(epilogue or Epilogue())
        self._compute: Callable[[Array, Array, Finish], None] | None = None
        if 0 not in (*shape, *filter.shape, *self._sums_shape):
            allocate(self._sums_shape, self._working)  # refuse before listing tiles
            self._filter = lay_out(filter, _in_working_dtype)
            filter = self._filter.array
            if filter.shape[2] == 1 and shape[3] > 1:
                self._compute = DepthwiseSums(shape, filter, down, across)
            elif can_pack(shape, filter, down, across):
                self._compute = PackedSums(shape, filter, down, across)
            else:
                self._compute = DenseSums(shape, filter, down, across)

    def __call__(self, input: Array, residual: Array | None = None) -> Array:
        """The result, as a new array. `residual` has the result's shape and dtype."""
        # Compiled loops trust the shapes, so a caller's slip must not reach them.
        if input.shape != self.input_shape or (
            residual is not None and residual.shape != self.output_shape
        ):
            raise InternalError("the convolution was prepared for other shapes")
        finish = self._finish
        if residual is not None:
            flat = self._readable(residual).ravel()
            finish = Finish(finish.bias, flat, finish.low, finish.high)
        result = allocate_aligned(self._sums_shape, self._working)
        if result.size:
            sums = result.reshape(-1, result.shape[3])
            if self._compute is not None:
                self._compute(self._readable(input), sums, finish)
            else:
                sums.fill(0)
                finish_block(sums, 0, len(sums), 0, sums.shape[1], *finish)
        if self._needs_converting:
            return from_channels_last(result, self._data_format, self._dtype)
        return result

    def _readable(self, images: Array) -> Array:
        if self._needs_converting:
            images = to_channels_last(images, self._data_format, self._working)
        return readable(images)

    def _prepare_finish(self, epilogue: Epilogue) -> Finish:
        bias = np.empty(self._sums_shape[3], self._working)
        # Adding -0.0 changes nothing, not even the sign of a zero.
        bias[:] = -0.0 if epilogue.bias is None else epilogue.bias.ravel()
        ends = (epilogue.low, epilogue.high)
        if self._working.kind == "i":  # only floats are fused, and so clamped
            ends = (np.iinfo(bias.dtype).min, np.iinfo(bias.dtype).max)
        low, high = np.array(ends, self._working)
        return Finish(readable(bias), readable(bias[:0]), low, high)


def _in_working_dtype(filter: Array) -> Array:
    return readable(filter.astype(working_dtype(filter.dtype), copy=False))


def prepare_conv2d(
    input_shape: tuple[int, ...],
    filter: Array,
    *,
    extra_pads: Pads = _NO_PADS,
    epilogue: Epilogue | None = None,
    **attrs: Any,
) -> Convolution:
    """Conv2D with all its `attrs`, on arguments that have passed its rules.

    `extra_pads` are zeros around the input, as if from a Pad before the op: the op's
    own padding comes on top. `input_shape` is without them.
    """
    sizes = to_nhwc(input_shape, attrs["data_format"])[1:3]
    placed = []
    for sliding, size, taps, (before, after) in zip(
        read_slidings(**attrs), sizes, filter.shape[:2], extra_pads, strict=True
    ):
        windows = sliding.place(before + size + after, taps)
        placed.append(windows._replace(first=windows.first - before))
    down, across = placed
    return Convolution(
        input_shape, filter, down, across, attrs["data_format"], epilogue
    )


def prepare_depthwise_conv2d(
    input_shape: tuple[int, ...], filter: Array, **options: Any
) -> Convolution:
    """As `prepare_conv2d`, for DepthwiseConv2dNative."""
    one_per_group = (*filter.shape[:2], 1, math.prod(filter.shape[2:]))
    return prepare_conv2d(input_shape, filter.reshape(one_per_group), **options)


def conv2d(input: Array, filter: Array, **attrs: Any) -> Array:
    return prepare_conv2d(input.shape, filter, **attrs)(input)


def depthwise_conv2d(input: Array, filter: Array, **attrs: Any) -> Array:
    return prepare_depthwise_conv2d(input.shape, filter, **attrs)(input)


register_fusion(conv2d, partial(fuse_convolution, prepare_conv2d))
register_fusion(depthwise_conv2d, partial(fuse_convolution, prepare_depthwise_conv2d))
