"""One call of an imported op, as the ONNX node that onnxruntime or the reference runs."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import cache, lru_cache
from typing import Any, NamedTuple

import numpy as np
from onnx import (
    ModelProto,
    NodeProto,
    TypeProto,
    checker,
    defs,
    helper,
    numpy_helper,
    shape_inference,
)

from opwright_runtime.errors import InvalidArgumentError, UnimplementedError

OUTPUT_COUNT = "output_count"
"""The attr that the importer adds where only a node tells how many outputs it has."""
OWN_OUTPUT_COUNT = "num_outputs"

_PLAIN_ATTRS = ("FLOAT", "INT", "STRING", "TENSOR")
_MAX_CACHED_NODE_BYTES = 2**18
_MISSING_FEATURE = re.compile(
    r"not[ _](yet |currently )?(support|implement|defined for)|unsupported|only support",
    re.IGNORECASE,
)

Schema = Any  # onnx's stubs lack some members of OpSchema


class Unsupported(Exception):
    """Why onnxruntime or the reference can't run a call, which may well be valid."""


class InputType(NamedTuple):
    name: str
    dtype: np.dtype[Any]
    shape: tuple[int | None, ...] | None

    def as_proto(self) -> TypeProto:
        code = helper.np_dtype_to_tensor_dtype(self.dtype)
        return helper.make_tensor_type_proto(code, self.shape)


class Form(NamedTuple):
    """All of a call but its inputs' values. It serves as a cache key."""

    schema: Schema
    serialized_node: bytes
    inputs: tuple[InputType, ...]

    @property
    def is_small(self) -> bool:
        """Whether a cache may keep it. Attrs can hold tensors of any size."""
        return len(self.serialized_node) <= _MAX_CACHED_NODE_BYTES

    def node(self) -> NodeProto:
        return NodeProto.FromString(self.serialized_node)

    def model(self, node: NodeProto, opset: int) -> ModelProto:
        inputs = [helper.make_value_info(x.name, x.as_proto()) for x in self.inputs]
        outputs = [helper.make_empty_tensor_value_info(y) for y in node.output if y]
        graph = helper.make_graph([node], node.op_type, inputs, outputs)
        opsets = [helper.make_opsetid(node.domain, opset)]
        # The default, onnx's newest, may be newer than onnxruntime reads.
        ir_version = helper.find_min_ir_version_for(opsets, ignore_unknown=True)
        return helper.make_model(graph, opset_imports=opsets, ir_version=ir_version)


class Call(NamedTuple):
    form: Form
    inputs: dict[str, Any]
    """The arrays, by their names in the node."""
    outputs: list[str]
    """Their names in the node. That of one that isn't asked for is empty."""
    attrs: dict[str, Any]
    """The values that the node states."""

    @property
    def version(self) -> int:
        return int(self.form.schema.since_version)

    @property
    def pads_to_same(self) -> bool:
        return self.attrs.get("auto_pad") in ("SAME_UPPER", "SAME_LOWER")

    def input(self, position: int) -> Any:
        """None for one that was left out."""
        return self.inputs.get(f"x{position}")


class Fault(NamedTuple):
    """A kind of call that onnxruntime or the reference gets wrong."""

    what: str
    applies: Callable[[Call], Any]


def refuse_if_faulty(call: Call, faults: Mapping[str, Fault]) -> None:
    fault = faults.get(call.form.schema.name)
    if fault is not None and fault.applies(call):
        raise Unsupported(f"it is wrong for {fault.what}")


def make_call(
    schema: Schema, entries: Sequence[Any], keywords: Mapping[str, Any]
) -> Call:
    """Raises InvalidArgumentError if ONNX's own shape inference refuses the call."""
    if schema.deprecated:
        schema = _last_in_force(schema)
    lists = (entry if isinstance(entry, list) else [entry] for entry in entries)
    arrays = [_to_onnx(array) for arrays in lists for array in arrays]
    while arrays and arrays[-1] is None:
        arrays.pop()
    declared = _declared_attrs(schema)
    attrs = _own_attrs(schema, keywords)
    if schema.since_version < 7 and not schema.domain:
        _align_for_broadcasting(schema.name, arrays, attrs)
    names = ["" if array is None else f"x{i}" for i, array in enumerate(arrays)]
    outputs = _output_names(schema, arrays, keywords)
    node = helper.make_node(schema.name, names, outputs, domain=schema.domain)
    for name, value in attrs.items():
        if declared[name].name == "TENSOR":
            value = numpy_helper.from_array(_to_onnx(value))
        kind = int(declared[name])
        node.attribute.append(helper.make_attribute(name, value, attr_type=kind))
    inputs = {name: array for name, array in zip(names, arrays, strict=True) if name}
    types = tuple(InputType(name, x.dtype, x.shape) for name, x in inputs.items())
    form = Form(schema, node.SerializeToString(), types)
    (_check if form.is_small else _check.__wrapped__)(form)
    return Call(form, inputs, outputs, attrs)


def as_result(call: Call, arrays: Mapping[str, Any]) -> Any:
    """The node's outputs, which come by name, as a kernel returns them."""
    schema = call.form.schema
    results = [_from_onnx(arrays[y]) if y in arrays else None for y in call.outputs]
    outputs = schema.outputs
    if outputs[-1].option.name == "Variadic":
        results = [*results[: len(outputs) - 1], results[len(outputs) - 1 :]]
    results += [None] * (len(outputs) - len(results))
    return results[0] if len(outputs) == 1 else tuple(results[: len(outputs)])


def first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]


def names_missing_feature(error: BaseException) -> bool:
    """Neither engine has one class of error for this, so only the message tells."""
    return _MISSING_FEATURE.search(str(error)) is not None


@cache
def _last_in_force(deprecated: Schema) -> Schema:
    """The version that deprecates an op restates the one before, and nothing runs it."""
    try:
        opset = deprecated.since_version - 1
        return defs.get_schema(deprecated.name, opset, deprecated.domain)
    except defs.SchemaError:
        return deprecated


@cache
def _declared_attrs(schema: Schema) -> dict[str, Any]:
    return {name: attr.type for name, attr in schema.attributes.items()}


def _own_attrs(schema: Schema, keywords: Mapping[str, Any]) -> dict[str, Any]:
    """The attrs that were given, without those that the importer added."""
    declared, attrs = _declared_attrs(schema), {}
    for keyword, value in keywords.items():
        name = keyword.rstrip("_")  # which it gained if an input has its name
        if value is None:
            continue
        if name in declared:
            kind = declared[name].name
            if kind.removesuffix("S") not in _PLAIN_ATTRS:
                raise UnimplementedError(f"{name} is a {kind}, which can't be run")
            attrs[name] = value
        elif not _is_added(schema, name):
            raise UnimplementedError(f"ONNX's {schema.name} has no attr {keyword}")
    return attrs


def _is_added(schema: Schema, name: str) -> bool:
    is_dtype = any(name == each.type_param_str for each in schema.type_constraints)
    return is_dtype or name == OUTPUT_COUNT or name.endswith("_types")


def _output_names(
    schema: Schema, inputs: Sequence[Any], keywords: Mapping[str, Any]
) -> list[str]:
    """A call can't choose among optional outputs, so it asks for all that exist."""
    # The others exist only in training, and to ask for them can turn training on.
    if schema.name == "BatchNormalization" and not keywords.get("training_mode"):
        return ["y0"]
    if schema.name == "Dropout" and schema.since_version < 12:
        return ["y0"]
    if schema.name == "Attention" and len(inputs) > 6:  # the caller keeps the cache
        return ["y0", "", "", "y3"]
    count = keywords.get(OUTPUT_COUNT) or keywords.get(OWN_OUTPUT_COUNT)
    if schema.name == "Split" and not count:
        lengths = inputs[1] if len(inputs) > 1 else keywords.get("split")
        count = lengths is not None and np.size(lengths)
    return [f"y{i}" for i in range(count or len(schema.outputs))]


def _align_for_broadcasting(op: str, arrays: list[Any], attrs: dict[str, Any]) -> None:
    """Before opset 7, the second input lines up with the first from `axis` on.

    Trailing axes of size 1 say the same by today's rule. onnx's version converter can't
    be left to add them, as it adds too many for an `axis` in the middle.
    """
    if op == "PRelu":
        x, slope = arrays
        if x.ndim > 2 and slope.shape == x.shape[1:2]:  # one slope for each channel
            arrays[1] = slope.reshape(-1, *[1] * (x.ndim - 2))
    elif "broadcast" in attrs and op != "Gemm":
        a, b = arrays
        spare = a.ndim - b.ndim
        axis = attrs.pop("axis", spare)
        if not attrs["broadcast"]:
            if a.shape != b.shape:
                message = f"shapes {a.shape} and {b.shape} differ, and broadcast is 0"
                raise InvalidArgumentError(message)
            return
        sizes = zip(b.shape, a.shape[axis:], strict=False)
        if not 0 <= axis <= spare or any(m not in (1, n) for m, n in sizes):
            message = f"shape {b.shape} doesn't fit in {a.shape} from axis {axis} on"
            raise InvalidArgumentError(message)
        arrays[1] = b.reshape(b.shape + (1,) * (spare - axis))


@lru_cache(maxsize=256)
def _check(form: Form) -> None:
    if form.schema.deprecated:  # which is all that the checker would say
        return
    types = {each.name: each.as_proto() for each in form.inputs}
    try:
        shape_inference.infer_node_outputs(form.schema, form.node(), types)
    except (shape_inference.InferenceError, checker.ValidationError) as error:
        raise InvalidArgumentError(f"ONNX refuses it: {first_line(error)}") from None


def _to_onnx(array: Any) -> Any:
    if array is not None and array.dtype.names:
        raise UnimplementedError(f"only tensors can be run, not {array.dtype.names[0]}")
    if array is None or array.dtype != object:
        return array
    return _each(array, lambda text: text.decode(errors="surrogateescape"))


def _from_onnx(result: Any) -> Any:
    if not isinstance(result, np.ndarray):
        raise UnimplementedError("only tensors can be run, not sequences or maps")
    if result.dtype.kind not in "OU":
        return result
    return _each(result, lambda text: text.encode(errors="surrogateescape"))


def _each(texts: Any, convert: Callable[[Any], Any]) -> Any:
    return np.array([*map(convert, texts.flat)], object).reshape(texts.shape)
