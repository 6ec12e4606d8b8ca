"""Holds one call of a kernel to what its spec promises."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from .. import shapes
from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..attr_types import value_key
from ..calls import results
from ..calls.op import Op
from ..calls.state import KernelContext
from ..errors import InvalidArgumentError, UnimplementedError
from ..model.inference import Inference
from ..model.linking import Kernel
from ..model.signature import flatten, group
from ..sampling.calls import DrawnCall, each_array
from ..shapes import TensorInfo
from . import crashes


class InputChanged(AssertionError):
    """A kernel wrote to an input that isn't `mutable`."""


class Call(NamedTuple):
    op: Op[Any]
    inputs: Sequence[Any]
    attrs: Mapping[str, Any]
    decided: Mapping[str, Any]
    """The lengths of list outputs that the caller left to the kernel, by attr."""
    outputs: Sequence[Any]
    counts: Sequence[int | None]
    override: Kernel | None


def run_checked(
    op: Op[Any],
    inputs: Sequence[Any],
    attrs: Mapping[str, Any],
    context: KernelContext | None,
    override: Kernel | None,
) -> tuple[Call, Any]:
    """Run the kernel. It must keep its inputs, and give the spec's dtypes and shapes."""
    call = op.check(inputs, attrs)
    noted = crashes.noting(op, DrawnCall(op.signature, inputs, attrs), "", {})
    with noted, keeping_inputs(op, inputs):
        types, outputs = call.run_and_infer(inputs, context, override)
    result = _as_result(types, outputs)
    decided = results.decided_attrs(op.signature, call.types, result)
    return Call(op, inputs, attrs, decided, outputs, types.counts, override), result


@contextmanager
def keeping_inputs(op: Op[Any], inputs: Sequence[Any]) -> Iterator[None]:
    pairs = zip(op.signature.inputs, inputs, strict=True)
    fixed = flatten([entry for arg, entry in pairs if not arg.mutable])
    before = value_key(fixed)
    yield
    if value_key(fixed) != before:
        raise InputChanged("the kernel changed an input")


def _as_result(types: Inference, outputs: Sequence[Any]) -> Any:
    """The outputs as a kernel returns them."""
    entries = [
        None if isinstance(entry, list) and entry and entry[0] is None else entry
        for entry in group(types.counts, outputs)
    ]
    return entries[0] if len(entries) == 1 else tuple(entries)


def check_inference(call: Call) -> None:
    """The rules fit the call's results, however little is known of its inputs."""
    for label, hide in _HIDINGS.items():
        for hidden in (None, *range(len(call.inputs))):
            infos = [
                each_array(hide if hidden in (None, index) else TensorInfo.of, entry)
                for index, entry in enumerate(call.inputs)
            ]
            types = call.op.infer(infos, call.attrs, call.decided)
            _assert_fit(call.outputs, types.outputs, label)


def check_other_dtypes(call: Call) -> None:
    """The kernel takes the call in each other dtype that it claims."""
    if call.op.takes_context:
        return
    for inputs, attrs in _in_other_dtypes(call):
        try:
            run_checked(call.op, inputs, attrs, None, call.override)
        except InvalidArgumentError:
            continue  # such as a negative power of an integer
        except UnimplementedError:
            if call.override is None:
                raise


_HIDINGS: dict[str, Callable[[Array], TensorInfo]] = {
    "unknown values": lambda x: TensorInfo(dtypes.name_of(x.dtype), x.shape),
    "unknown sizes": lambda x: TensorInfo(dtypes.name_of(x.dtype), (None,) * x.ndim),
    "unknown ranks": lambda x: TensorInfo(dtypes.name_of(x.dtype)),
    "nothing known": lambda x: TensorInfo(),
}


def _assert_fit(
    outputs: Sequence[Any], infos: Sequence[TensorInfo], given: str
) -> None:
    for index, (array, info) in enumerate(zip(outputs, infos, strict=True)):
        assert array is None or shapes.compatible(array.shape, info.shape), (
            f"output {index} has shape {shapes.format_shape(array.shape)}, but for "
            f"{given} the spec's rule gives {shapes.format_shape(info.shape)}"
        )


def _in_other_dtypes(call: Call) -> Iterator[tuple[list[Any], Mapping[str, Any]]]:
    """The inputs in each numeric dtype that the kernel claims and that holds them."""
    signature = call.op.signature
    for name in sorted(signature.inferred):
        attr = signature.attrs[name]
        if attr.type != "dtype":
            continue
        arrays = [i.tensor for i in signature.items(call.inputs) if i.arg.dtype == name]
        attrs = {**call.attrs, name: None} if attr.passable else call.attrs
        for dtype in attr.kernel_dtypes or attr.choices or ():
            if arrays and all(_holds(dtype, array) for array in arrays):
                yield [
                    each_array(_cast_to(dtype), entry) if arg.dtype == name else entry
                    for arg, entry in zip(signature.inputs, call.inputs, strict=True)
                ], attrs


def _cast_to(dtype: str) -> Callable[[Array], Array]:
    return lambda array: array.astype(dtypes.to_numpy(dtype))


def _holds(dtype: str, array: Array) -> bool:
    target = dtypes.to_numpy(dtype)
    if target == array.dtype or target.hasobject or target.names:
        return False
    if (
        dtypes.kind_of(dtypes.name_of(array.dtype)) not in ("int", "float")
        or array.dtype.names
    ):
        return False
    if dtypes.kind_of(dtype) in ("float", "complex"):
        return True
    with np.errstate(all="ignore"):
        return bool((array.astype(target).astype(float) == array.astype(float)).all())
