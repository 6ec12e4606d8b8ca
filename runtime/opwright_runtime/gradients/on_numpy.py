"""Gradients of numpy arrays."""

import copy
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NoReturn

import numpy as np

from ..arrays import dtypes, tensors
from ..arrays.dtypes import Array
from ..arrays.sizes import PLAIN_SIZES
from ..calls.op import Op
from ..calls.overrides import op_of
from ..calls.ownership import owned
from ..calls.seeds import seed_from, with_seed
from ..dialect import Dialect
from ..errors import InvalidArgumentError, OpError, UnimplementedError
from ..model.arg import Arg
from ..model.signature import OPEN, by_spec_name, flatten, group
from ..model.tensor_expressions import LibraryCall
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
    output, unless that is given among the `inputs`, as a stateful op's must be. For
    a `random` op, `rng=` is the seed that the forward call had. A mutable input is
    given with its old value, which is left as it is.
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
    attrs_given, seed = _take_seed(op, attrs_given)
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
    reads = gradient.reads(wanted)
    changed = [at for at, arg in enumerate(signature.inputs) if arg.mutable]
    missing = [
        arg
        for arg, entry in zip(signature.outputs, outputs, strict=True)
        if arg.name in reads.outputs | gradient.outputs
        and not _is_enough(entry, arg.name in reads.outputs)
    ]
    missing += [a for a in signature.inputs if a.mutable and a.name in reads.inputs]
    if op.random and seed is None and (missing or _calls_random_op(op)):
        raise InvalidArgumentError(
            "the gradient depends on the forward call's random numbers; pass its rng="
        )
    if missing:
        for at in changed:
            inputs[at] = copy.deepcopy(inputs[at])
        outputs = _run(op, inputs, values, missing, seed)
    results = [
        *zip(signature.outputs, outputs, strict=True),
        *((signature.inputs[at], inputs[at]) for at in changed),
    ]
    cotangents = [
        _checked(f"the gradient of {arg.param}", grads.get(arg.name), entry)
        for arg, entry in results
    ]
    arrays = NumpyArrays(op.dialect)
    found = backward(op, arrays, wanted, inputs, attrs, outputs, cotangents, seed)
    counts = [len(found[n]) if isinstance(found[n], list) else None for n in wanted]
    own = flatten([found.pop(name) for name in wanted])
    return _Gradients(zip(wanted.values(), group(counts, owned(own)), strict=True))


def _take_seed(
    op: Op[Any], keywords: Mapping[str, Any]
) -> tuple[Mapping[str, Any], int | None]:
    """The attrs among the keywords, and the seed. A spec's own `rng` keeps its name."""
    signature = op.signature
    taken = [a.param for a in signature.inputs] + [a.param for a in signature.passed]
    name, attrs = "rng", dict(keywords)
    while name in taken:
        name += "_"
    rng = attrs.pop(name, None) if op.random else None
    return attrs, None if rng is None else seed_from(rng, op.name)


def _calls_random_op(op: Op[Any]) -> bool:
    parts = (p for formula in op.signature.formulas.values() for p in formula.walk())
    called = {part.function for part in parts if isinstance(part, LibraryCall)}
    return any(op_of(op.dialect._function_called(name)).random for name in called)


def _named_grads(op: Op[Any], given: Mapping[str, Any]) -> dict[str, Any]:
    changed = [arg for arg in op.signature.inputs if arg.mutable]
    outputs, differentiable = [*op.signature.outputs, *changed], gradient_of(op).outputs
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
    op: Op[Any],
    inputs: Sequence[Any],
    values: Sequence[Any],
    missing: Sequence[Arg],
    seed: int | None,
) -> list[Any]:
    if op.stateful:
        names = " and ".join(arg.param for arg in missing)
        raise InvalidArgumentError(
            f"the gradient needs {names}, which another call would give differently; "
            f"pass {names} among the inputs"
        )
    result, count = with_seed(seed, op.call, inputs, values), len(op.signature.outputs)
    return [*result] if count > 1 else [result] * count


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
