"""Gradients of numpy arrays."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from ..arrays import dtypes, tensors
from ..arrays.dtypes import Array
from ..arrays.sizes import PLAIN_SIZES
from ..calls.op import Op
from ..calls.overrides import op_of
from ..calls.results import detach
from ..dialect import Dialect
from ..errors import InvalidArgumentError, OpError, UnimplementedError
from ..model.arg import Arg
from ..model.signature import OPEN, by_spec_name, flatten, group
from ..shapes import TensorInfo, compatible, format_shape
from .backward import backward
from .formulas import gradient_of, has_gradients


class NumpyArrays:
    sizes = PLAIN_SIZES

    def __init__(self, dialect: Dialect) -> None:
        self._dialect = dialect

    def function(self, name: str) -> Callable[..., Any]:
        return self._dialect._function_called(name)

    def describe(self, tensor: Array) -> TensorInfo:
        return TensorInfo.of(tensor)

    def conj(self, tensor: Array) -> Array:
        return np.asarray(tensor.conj())

    def cast(self, tensor: Array, dtype: str) -> Array:
        is_complex = dtypes.kind_of(dtype) == "complex"
        return np.asarray(tensor if is_complex else tensor.real, dtypes.to_numpy(dtype))

    def sum_to(self, tensor: Array, shape: tuple[int, ...]) -> Array:
        if tensor.shape == shape:
            return tensor
        padded = (1,) * (tensor.ndim - len(shape)) + shape
        axes = tuple(axis for axis, size in enumerate(padded) if size == 1)
        # Along any axis but the last, numpy adds one by one, and a narrow sum drifts.
        wide = complex if tensor.dtype.kind == "c" else float
        return np.asarray(tensor.sum(axes, wide)).reshape(shape)

    def zeros(self, shape: tuple[int, ...], dtype: str) -> Array:
        return np.zeros(shape, dtypes.to_numpy(dtype))


class _Gradients(dict[str, Any]):
    def __missing__(self, name: str) -> NoReturn:
        raise KeyError(
            f"{name} has no gradient: that takes a formula in the spec, and an input of "
            f"floats or complex numbers. These have one: {', '.join(self) or 'none'}"
        )


def vjp(
    op: object, inputs: Mapping[str, Any], grads: Mapping[str, Any], /, **attrs: Any
) -> dict[str, Any]:
    """The gradient of each input that has a formula, from those of the outputs.

    An output that `grads` leaves out counts as zeros. The op runs if a formula reads an
    output, unless that is given among the `inputs`, as a stateful op's must be.
    """
    definition = op_of(op)
    try:
        with np.errstate(all="ignore"):
            return _vjp(definition, inputs, grads, attrs)
    except OpError as error:
        error.op = error.op or definition.name
        raise


def _vjp(
    op: Op[Any],
    tensors_given: Mapping[str, Any],
    grads_given: Mapping[str, Any],
    attrs_given: Mapping[str, Any],
) -> dict[str, Any]:
    signature, gradient = op.signature, gradient_of(op)
    if not gradient.formulas:
        raise UnimplementedError("the spec has no gradient formulas")
    named = by_spec_name(tensors_given, (*signature.outputs, *signature.inputs))
    known = {
        arg.name: named.pop(arg.name)
        for arg in signature.outputs
        if arg.name in named and all(arg.name != a.name for a in signature.inputs)
    }
    given, values = signature.in_spec_order(
        named, by_spec_name(attrs_given, signature.passed)
    )
    attrs = signature.check_attrs(values)
    inputs = signature.convert_inputs(given, attrs=attrs)
    wanted = {
        item.arg.name: item.arg.param
        for item in signature.items(inputs)
        if item.arg.name in gradient.inputs
        and has_gradients(dtypes.name_of(item.tensor.dtype))
    }
    grads = _named_grads(op, grads_given)
    types = _output_types(op, inputs, attrs)
    outputs = [
        _checked(arg.param, known[arg.name], info) if arg.name in known else info
        for arg, info in zip(signature.outputs, types, strict=True)
    ]
    read = gradient.reads(wanted).outputs
    if missing := [
        arg
        for arg, entry in zip(signature.outputs, outputs, strict=True)
        if arg.name in read | gradient.outputs
        and not _is_enough(entry, arg.name in read)
    ]:
        outputs = _run(op, inputs, values, missing)
    cotangents = [
        _checked(f"the gradient of {arg.param}", grads.get(arg.name), entry)
        for arg, entry in zip(signature.outputs, outputs, strict=True)
    ]
    arrays = NumpyArrays(op.dialect)
    found = backward(op, arrays, wanted, inputs, attrs, outputs, cotangents)
    entries = [found[name] for name in wanted]
    callers = [a for a in flatten([*inputs, *outputs, *cotangents]) if _is_array(a)]
    counts = [len(entry) if isinstance(entry, list) else None for entry in entries]
    own = group(counts, detach(flatten(entries), callers))
    return _Gradients(zip(wanted.values(), own, strict=True))


def _named_grads(op: Op[Any], given: Mapping[str, Any]) -> dict[str, Any]:
    outputs, differentiable = op.signature.outputs, gradient_of(op).outputs
    grads = by_spec_name(given, outputs)
    for name in grads:
        if name not in differentiable:
            fault = f"there is no output {name!r}"
            if any(arg.name == name for arg in outputs):
                fault = f"{name} isn't differentiable"
            known = ", ".join(a.param for a in outputs if a.name in differentiable)
            raise InvalidArgumentError(
                f"{fault}; the op takes gradients for {known or 'no output'}"
            )
    return grads


def _output_types(
    op: Op[Any], inputs: Sequence[Any], attrs: Mapping[str, Any]
) -> list[Any]:
    """An entry for each output. It is `OPEN` where only the kernel knows what there is."""
    types = op.check(inputs, attrs).types
    entries = group(types.counts, types.outputs)
    found: list[Any] = []
    for arg, count, entry in zip(
        op.signature.outputs, types.counts, entries, strict=True
    ):
        exists = types.rules.exists(arg) if arg.optional else True
        found.append(
            OPEN if count == OPEN or exists is None else entry if exists else None
        )
    return found


def _is_array(entry: Any) -> bool:
    return isinstance(entry, np.ndarray)


def _is_enough(entry: Any, is_read: bool) -> bool:
    if isinstance(entry, list):
        return all(_is_enough(item, is_read) for item in entry)
    if isinstance(entry, TensorInfo):
        return not is_read and entry.shape is not None and None not in entry.shape
    return entry is not OPEN


def _run(
    op: Op[Any], inputs: Sequence[Any], values: Sequence[Any], missing: Sequence[Arg]
) -> list[Any]:
    if op.stateful:
        names = " and ".join(arg.param for arg in missing)
        raise InvalidArgumentError(
            f"the gradient needs {names}, which another call would give differently; "
            f"pass {names} among the inputs"
        )
    result = op.call(inputs, values)
    return [*result] if len(op.signature.outputs) > 1 else [result]


def _checked(label: str, value: Any, output: Any) -> Any:
    """`value` as arrays with the dtypes and shapes of an output."""
    if value is None:
        return None
    if output is None:
        raise InvalidArgumentError(f"{label} is given, but the call has no such output")
    if output is OPEN:
        is_list = isinstance(value, list)
        return [*map(np.asarray, value)] if is_list else np.asarray(value)
    if isinstance(output, list):
        if not isinstance(value, list | tuple) or len(value) != len(output):
            raise InvalidArgumentError(
                f"{label} must be a list of {len(output)} tensors"
            )
        return [
            _checked(f"{label}[{index}]", *pair)
            for index, pair in enumerate(zip(value, output, strict=True))
        ]
    info = TensorInfo.of(output) if _is_array(output) else output
    array = tensors.read(value, label)
    if isinstance(array, tensors.Literal):
        array = array.to_array(str(info.dtype), label)
    found = TensorInfo.of(array)
    if found.dtype != info.dtype or not compatible(found.shape, info.shape):
        raise InvalidArgumentError(
            f"{label} must be {info.dtype}{format_shape(info.shape)}, got {found}"
        )
    return array
