import numpy as np
import pytest
from google.protobuf import text_format

from opwright_graphdef import AttrValue, read_attr, write_attr
from opwright_runtime import Func, errors
from opwright_runtime.arrays import dtypes
from opwright_runtime.attr_types import value_key


def parse(text):
    return text_format.Parse(text, AttrValue())


def tensor(dtype, shape, values=""):
    dims = " ".join(f"dim {{ size: {size} }}" for size in shape)
    return parse(f"tensor {{ dtype: DT_{dtype} tensor_shape {{ {dims} }} {values} }}")


@pytest.mark.parametrize(
    "type, text, value",
    [
        ("int", "i: 0", 0),
        ("float", "f: 0.0001", 0.0001),
        ("float", "f: -inf", -np.inf),
        ("bool", "b: false", False),
        ("string", r's: "a\377"', "a\udcff"),
        ("dtype", "type: DT_HALF", "float16"),
        ("shape", "shape {}", ()),
        ("shape", "shape { unknown_rank: true }", None),
        ("shape", "shape { dim { size: -1 } dim {} }", (None, 0)),
        ("list(int)", "list {}", ()),
        ("list(float)", "list { f: [0.1, 3] }", (0.1, 3.0)),
        ("list(dtype)", "list { type: [DT_QINT8, DT_DOUBLE] }", ("qint8", "float64")),
        ("list(shape)", "list { shape {} shape { unknown_rank: true } }", ((), None)),
        (
            "func",
            'func { name: "f" attr { key: "T" value { type: DT_INT32 } } }',
            Func("f", {"T": "int32"}),
        ),
    ],
)
def test_a_value_reads_and_writes(type, text, value):
    assert value_key(read_attr(parse(text), type)) == value_key(value)
    message = AttrValue()
    write_attr(value, type, message)
    assert message == parse(text)


@pytest.mark.parametrize(
    "message, expected",
    [
        (tensor("FLOAT", [2]), [0, 0]),
        (tensor("FLOAT", [2, 2], "float_val: [1, 2]"), [[1, 2], [2, 2]]),
        (tensor("FLOAT", [0], "float_val: 1"), []),
        (tensor("HALF", [2], "half_val: [15360, 49152]"), [1, -2]),
        (tensor("BFLOAT16", [], "half_val: 16256"), 1),
        (tensor("UINT8", [2], "int_val: [255, 1]"), [255, 1]),
        (tensor("INT4", [2], "int_val: [-3, 7]"), [-3, 7]),
        (tensor("UINT64", [], f"uint64_val: {2**64 - 1}"), 2**64 - 1),
        (tensor("COMPLEX64", [2], "scomplex_val: [1, 2]"), [1 + 2j, 1 + 2j]),
        (tensor("FLOAT8_E4M3FN", [2], r'float8_val: "\x38"'), [1, 1]),
        (tensor("INT16", [2], r'tensor_content: "\1\0\377\377"'), [1, -1]),
        (tensor("STRING", [3], 'string_val: ["a", "b"]'), [b"a", b"b", b"b"]),
        (tensor("STRING", [1]), [b""]),
        (
            tensor("STRING", [2], r'tensor_content: "\1\202\1a' + "b" * 130 + '"'),
            [b"a", b"b" * 130],
        ),
    ],
)
def test_each_way_to_store_a_tensor(message, expected):
    array = read_attr(message, "tensor")
    assert array.tolist() == expected
    assert not array.flags.writeable


@pytest.mark.parametrize("shape", [(), (0, 2), (2, 3)])
@pytest.mark.parametrize(
    "name", [*sum(dtypes.GROUPS.values(), ()), "bool", "float8_e5m2", "uint4"]
)
def test_a_tensor_of_any_dtype_survives(name, shape):
    counting = np.arange(1, 1 + np.prod(shape, dtype=int)).reshape(shape[::-1])
    array = counting.astype(dtypes.to_numpy(name)).T
    message = AttrValue()
    write_attr(array, "tensor", message)
    assert value_key(read_attr(message, "tensor")) == value_key(array)


def test_one_repeated_value_is_never_expanded():
    stored = tensor("FLOAT", [20000, 20000], "float_val: 7")
    array = read_attr(stored, "tensor")
    assert (array.shape, array.strides, array[-1, -1]) == ((20000, 20000), (0, 0), 7)
    message = AttrValue()
    write_attr(array, "tensor", message)
    assert message == stored


@pytest.mark.parametrize(
    "message, type, text",
    [
        (parse("i: 1"), "float", "the value must be float, got int"),
        (parse("list { s: 'a' }"), "list(int)", r"list\(int\), got list\(string\)"),
        (parse(""), "int", "must be int, got nothing"),
        (parse("type: DT_FLOAT_REF"), "dtype", "DT_FLOAT_REF is not a dtype"),
        (parse("shape { dim { size: -2 } }"), "shape", r"\[-2\] is not a shape"),
        (tensor("FLOAT", [-1]), "tensor", "shape must be known"),
        (tensor("FLOAT", [1] * 65), "tensor", "at most 64 axes, got 65"),
        (tensor("UINT8", [2**31 + 1]), "tensor", "too large; the limit is 2 GiB"),
        (tensor("FLOAT", [0, 2**62, 2**62]), "tensor", "too large"),
        (tensor("FLOAT", [2], 'tensor_content: "abc"'), "tensor", "8 bytes, but 3"),
        (tensor("STRING", [2], 'tensor_content: "abc"'), "tensor", "not 2 strings"),
        (tensor("COMPLEX64", [1], "scomplex_val: 1"), "tensor", "parts in pairs"),
    ],
)
def test_a_bad_value_is_refused(message, type, text):
    with pytest.raises(errors.OpError, match=text):
        read_attr(message, type)


@pytest.mark.parametrize(
    "value, type, text",
    [
        (1e300, "float", "too large for a file's 32-bit floats"),
        ("seq(int64)", "dtype", r"have no dtype seq\(int64\)"),
        (dtypes.make_handle(1), "tensor", "a resource tensor can't be stored"),
    ],
)
def test_what_a_file_cannot_hold_is_refused(value, type, text):
    with pytest.raises(errors.InvalidArgumentError, match=text):
        write_attr(value, type, AttrValue())
