"""Describes a checked call to the binary, and allocates its outputs for each run."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import errors
from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.backends import Backend
from ..calls.checked_call import CheckedCall
from ..calls.results import require_possible
from ..model.arg import Arg
from ..model.linking import Kernel, never_warns
from ..model.signature import flatten, group
from ..shapes import TensorInfo, format_shape
from .binary import Entry

_DLPACK_CODES = {"int": 0, "uint": 1, "float": 2, "bfloat": 4, "complex": 5, "bool": 6}
_ERRORS = {  # by opwright::Code
    1: errors.InvalidArgumentError,
    2: errors.UnimplementedError,
    3: errors.OutOfRangeError,
    4: errors.FailedPreconditionError,
    5: errors.NotFoundError,
    6: errors.ResourceExhaustedError,
}
_UNALIGNED = -1
_Report = tuple[int, bytes, list[int], list[bool]]
"""The status's code and message, the sizes, and whether each output exists."""


class Plan:
    """`python.cpp` reads the description that this makes."""

    def __init__(self, call: CheckedCall, backend: Backend, entry: Entry) -> None:
        signature, rules = call.op.signature, call.types.rules
        self._signature, self._entry = signature, entry
        self._maximums = rules.maximums
        self._dynamic_axes = [rules.dynamic_axes(arg) for arg in signature.outputs]
        if not backend.takes_dtypes(signature, call.types.attrs):
            raise errors.UnimplementedError(
                "the kernel is not compiled for these dtypes"
            )
        # Where nothing fixes a dtype attr, the kernel may choose.
        self._dtypes = {
            name: call.types.attrs[name]
            or backend.compiled_for(signature.attrs[name])[0]
            for name in entry.dtypes
        }
        inputs = [rules.evaluator.values[arg.name] for arg in signature.inputs]
        inferred = group(call.types.counts, call.types.outputs)
        outputs = [
            None if rules.exists(arg) is False else self._room(arg, infos, axes)
            for arg, infos, axes in zip(
                signature.outputs, inferred, self._dynamic_axes, strict=True
            )
        ]
        self._allocators = [*map(_allocator, outputs)]
        description = (
            (*map(self._describe, signature.inputs, inputs),),
            (*map(self._describe, signature.outputs, outputs),),
            (*map(_dlpack_type, self._dtypes.values()),),
            (*(_encoded(call.kernel_attrs[name]) for name in entry.attrs),),
            (*(_size(rules.value_of(name)) for name in entry.sizes),),
            bool(self._maximums) or any(arg.optional for arg in signature.outputs),
        )
        self._plan = entry.binary.plan(entry.position, description)

    def _room(self, arg: Arg, info: Any, dynamic_axes: dict[int, str]) -> Any:
        """The type to allocate for an output, with each dynamic size at its maximum."""
        if isinstance(info, list):
            return [self._room(arg, each, dynamic_axes) for each in info]
        shape = info.shape and tuple(
            self._maximums[dynamic_axes[axis]] if axis in dynamic_axes else size
            for axis, size in enumerate(info.shape)
        )
        if shape is None or any(size is None or size < 0 for size in shape):
            raise errors.InternalError(
                f"a native kernel needs the whole shape of {arg.param} in advance, "
                f"got {format_shape(shape)}"
            )
        room = TensorInfo(self._dtypes.get(arg.dtype, arg.dtype), shape)
        require_possible([room])
        return room

    def _describe(self, arg: Arg, entry: Any) -> object:
        if entry is None:
            return None
        dtype = _dlpack_type(self._dtypes.get(arg.dtype, arg.dtype))
        shapes = (*(info.shape for info in flatten([entry])),)
        is_written = arg.mutable or arg in self._signature.outputs
        return arg.is_list, is_written, dtype, shapes

    def kernel(self) -> Kernel:
        plan, run, allocators = self._plan, self._entry.binary.run, self._allocators
        is_random, count = self._signature.random, len(allocators)

        @never_warns
        def kernel(*inputs: Any) -> Any:
            seed, outputs = 0, []
            if is_random:
                seed, inputs = inputs[0].seed, inputs[1:]
            for allocate in allocators:  # quicker than a comprehension, on Python 3.11
                outputs.append(allocate())
            if report := run(plan, seed, inputs, outputs):
                if report[0] == _UNALIGNED:
                    report = self._run_on_copies(seed, inputs, outputs)
                outputs = self._finished(report, outputs) if report else outputs
            return outputs[0] if count == 1 else tuple(outputs) or None

        return kernel

    def _run_on_copies(
        self, seed: int, inputs: Sequence[Any], outputs: list[Any]
    ) -> Any:
        """C++ can't read an element that is not aligned, as in a packed record."""
        copies = tuple(_each(_aligned, entry) for entry in inputs)
        report = self._entry.binary.run(self._plan, seed, copies, outputs)
        for item, copy in zip(
            self._signature.items(inputs), flatten(copies), strict=True
        ):
            if item.arg.mutable and copy is not item.tensor:
                item.tensor[...] = copy
        return report

    def _finished(self, report: _Report, outputs: list[Any]) -> list[Any]:
        code, message, found, exist = report
        if code:
            raise _ERRORS.get(code, errors.InternalError)(
                message.decode(errors="replace")
            )
        sizes = dict(zip(self._entry.sizes, found, strict=True))
        entries = zip(outputs, exist, self._dynamic_axes, strict=True)
        return [
            _each(partial(self._trimmed, axes, sizes), entry) if exists else None
            for entry, exists, axes in entries
        ]

    def _trimmed(
        self, axes: dict[int, str], sizes: dict[str, int], array: Array
    ) -> Array:
        index = [slice(None)] * array.ndim
        for axis, name in axes.items():
            if not 0 <= sizes[name] <= array.shape[axis]:
                raise errors.InternalError(
                    f"the kernel must set {name}, to at most {array.shape[axis]}, "
                    f"got {sizes[name]}"
                )
            index[axis] = slice(sizes[name])
        # A view would keep all the room alive.
        return array[tuple(index)].copy() if axes else array


def _each(convert: Callable[[Any], Any], entry: Any) -> Any:
    if isinstance(entry, list | tuple):
        return [*map(convert, entry)]
    return None if entry is None else convert(entry)


def _allocator(room: Any) -> Callable[[], Any]:
    if isinstance(room, TensorInfo):
        return partial(np.empty, room.shape, dtypes.to_numpy(room.dtype or ""))
    return partial(_each, lambda allocate: allocate(), _each(_allocator, room))


def _aligned(array: Array) -> Array:
    has_whole_steps = not any(stride % array.itemsize for stride in array.strides)
    return array if array.flags.aligned and has_whole_steps else array.copy()


def _dlpack_type(dtype: str) -> tuple[int, int]:
    return (
        _DLPACK_CODES[dtype.rstrip("0123456789")],
        8 * dtypes.to_numpy(dtype).itemsize,
    )


def _encoded(value: object) -> object:
    if isinstance(value, tuple | list):
        return (*map(_encoded, value),)
    return value.encode(errors="surrogateescape") if isinstance(value, str) else value


def _size(value: Any) -> int:
    """A run gives its product, and a size that only an absent input has gives 0."""
    return math.prod(value) if isinstance(value, tuple) else value or 0
