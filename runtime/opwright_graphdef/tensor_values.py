"""Dtypes, shapes and tensors, to and from their messages."""

import math
from itertools import accumulate, pairwise

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.arrays.immutable import seal
from opwright_runtime.errors import (
    InvalidArgumentError,
    ResourceExhaustedError,
    UnimplementedError,
)
from opwright_runtime.shapes import Shape, format_shape

from .enums import DATA_TYPES, ENUMS
from .messages import Message

MAX_TENSOR_BYTES = 2**31
"""What a file can hold when a tensor's values are all written out."""
_MAX_RANK = 64  # numpy's

_RENAMED = {"FLOAT": "float32", "DOUBLE": "float64", "HALF": "float16"}
_NAMES = {
    number: _RENAMED.get(label, label.lower())
    for number, label in enumerate(DATA_TYPES)
    if number
}
_NUMBERS = {name: number for number, name in _NAMES.items()}
_LABELS = {number: label for label, number in ENUMS["DataType"].items()}

# The field that lists a dtype's values, and the numpy dtype of the list's items.
_LISTS = {
    "float16": ("half_val", "uint16"),
    "bfloat16": ("half_val", "uint16"),
    "float32": ("float_val", "float32"),
    "float64": ("double_val", "float64"),
    "complex64": ("scomplex_val", "float32"),
    "complex128": ("dcomplex_val", "float64"),
    "bool": ("bool_val", "bool"),
    **{name: (f"{name}_val", name) for name in ("int64", "uint32", "uint64")},
    **{
        name: ("int_val", name.removeprefix("q"))
        for name in ("int8", "int16", "int32", "uint8", "uint16")
        + dtypes.GROUPS["quantized"]
    },
}


def dtype_name(number: int) -> str:
    """The runtime's name for a DataType."""
    if number not in _NAMES:
        raise InvalidArgumentError(f"{_LABELS.get(number, number)} is not a dtype")
    return _NAMES[number]


def dtype_number(name: str) -> int:
    """The DataType of one of the runtime's dtypes."""
    if name not in _NUMBERS:
        raise InvalidArgumentError(f"TensorFlow's files have no dtype {name}")
    return _NUMBERS[name]


def read_shape(message: Message) -> Shape:
    if message.unknown_rank:
        return None
    sizes = [dim.size for dim in message.dim]
    if min(sizes, default=0) < -1:
        raise InvalidArgumentError(f"{format_shape(sizes)} is not a shape")
    return tuple(None if size == -1 else size for size in sizes)


def write_shape(shape: Shape, message: Message) -> None:
    message.SetInParent()
    message.unknown_rank = shape is None
    for size in shape or ():
        message.dim.add(size=-1 if size is None else size)


def declared_bytes(message: Message) -> int:
    """The size of a TensorProto's array, however few values the message stores."""
    sizes = [max(dim.size, 0) for dim in message.tensor_shape.dim[:_MAX_RANK]]
    name = _NAMES.get(message.dtype, "uint8")
    if name in dtypes.NARROW:
        return math.prod(sizes) * (2 if name == "bfloat16" else 1)
    return math.prod(sizes) * dtypes.to_numpy(name).itemsize


def read_tensor(message: Message) -> Array:
    """A read-only array. One repeated value stays one value in memory."""
    name = dtype_name(message.dtype)
    if dtypes.kind_of(name) == "opaque":
        raise UnimplementedError(f"a stored {name} tensor can't be read")
    dtype = dtypes.to_numpy(name)
    shape = _tensor_shape(message, name)
    count = math.prod(shape)
    if content := message.tensor_content:
        if name == "string":
            return _spread(_unpack_strings(content, count), shape)
        if len(content) != count * dtype.itemsize:
            raise InvalidArgumentError(
                f"a {name}{format_shape(shape)} tensor takes "
                f"{count * dtype.itemsize} bytes, but {len(content)} are stored"
            )
        return seal(np.frombuffer(content, dtype).reshape(shape))
    return _spread(_listed_values(message, name), shape)


def write_tensor(array: Array, message: Message) -> None:
    name = dtypes.name_of(array.dtype)
    if dtypes.kind_of(name) == "opaque":
        raise InvalidArgumentError(f"a {name} tensor can't be stored in a file")
    message.dtype = dtype_number(name)
    write_shape(array.shape, message.tensor_shape)
    repeats_one = array.size > 0 and all(
        size == 1 or stride == 0
        for size, stride in zip(array.shape, array.strides, strict=True)
    )
    values = array.flat[:1] if repeats_one else array
    if name == "string":
        message.string_val.extend(values.flat)
    elif repeats_one and name in _LISTS:
        field, item_dtype = _LISTS[name]
        getattr(message, field).extend(values.view(item_dtype).tolist())
    else:
        message.tensor_content = array.tobytes()


def _tensor_shape(message: Message, name: str) -> tuple[int, ...]:
    shape = tuple(dim.size for dim in message.tensor_shape.dim)
    if len(shape) > _MAX_RANK:
        raise InvalidArgumentError(
            f"a tensor can have at most {_MAX_RANK} axes, got {len(shape)}"
        )
    if message.tensor_shape.unknown_rank or min(shape, default=0) < 0:
        declared = None if message.tensor_shape.unknown_rank else shape
        raise InvalidArgumentError(
            f"a stored tensor's shape must be known, got {format_shape(declared)}"
        )
    # numpy can't address even an empty array whose other sizes are enormous.
    extent = math.prod(filter(None, shape))
    if declared_bytes(message) > MAX_TENSOR_BYTES or extent >= 2**58:
        raise ResourceExhaustedError(
            f"a {name}{format_shape(shape)} tensor is too large; the limit is 2 GiB"
        )
    return shape


def _listed_values(message: Message, name: str) -> Array:
    dtype = dtypes.to_numpy(name)
    if name == "string":
        return np.array(list(message.string_val) or [b""], object)
    if name in _LISTS:
        field, item_dtype = _LISTS[name]
        wide = "int32" if field in ("int_val", "half_val") else item_dtype
        data = np.array(getattr(message, field), wide).astype(item_dtype).tobytes()
    elif name.startswith("float"):
        data = message.float8_val
    else:
        data = np.array(message.int_val, "int32").astype(dtype).tobytes()
    if len(data) % dtype.itemsize:
        raise InvalidArgumentError(f"a {name} tensor must store its parts in pairs")
    return np.frombuffer(data or bytes(dtype.itemsize), dtype)


def _spread(values: Array, shape: tuple[int, ...]) -> Array:
    """`values` in this shape: as in TensorFlow, the last repeats and extras drop."""
    count = math.prod(shape)
    if len(values) == 1 < count:
        return np.broadcast_to(values, shape)
    if len(values) < count:
        missing = count - len(values)
        if values.dtype == object:
            values = np.concatenate([values, values[-1:].repeat(missing)])
        else:
            data = values.tobytes() + values[-1:].tobytes() * missing
            values = np.frombuffer(data, values.dtype)
    return seal(values[:count].reshape(shape))


def _unpack_strings(content: bytes, count: int) -> Array:
    """Packed strings are every length, seven bits to a byte, then every text."""
    lengths: list[int] = []
    length = shift = start = 0
    while len(lengths) < count and start < len(content) and shift < 64:
        length |= (content[start] & 0x7F) << shift
        shift += 7
        if content[start] < 0x80:
            lengths.append(length)
            length = shift = 0
        start += 1
    if len(lengths) != count or start + sum(lengths) != len(content):
        raise InvalidArgumentError(f"the stored bytes are not {count} strings")
    ends = accumulate(lengths, initial=start)
    return np.array([content[a:b] for a, b in pairwise(ends)], object)
