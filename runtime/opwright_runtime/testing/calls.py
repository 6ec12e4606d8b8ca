"""Holds one call of a kernel to what its spec promises."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import dtypes, results, shapes
from ..attr_types import value_key
from ..dtypes import Array
from ..errors import InvalidArgumentError, UnimplementedError
from ..linking import Kernel
from ..op import Op
from ..shapes import TensorInfo


class Call(NamedTuple):
    op: Op[Any]
    inputs: Sequence[Any]
    attrs: Mapping[str, Any]
    outputs: Sequence[Any]
    override: Kernel | None


def run_checked(
    op: Op[Any],
    inputs: Sequence[Any],
    attrs: Mapping[str, Any],
    context: Sequence[Any],
    override: Kernel | None,
) -> tuple[Call, Any]:
    """Run the kernel. It must keep its inputs, and give the spec's dtypes and shapes."""
    checked = op.check(inputs, attrs)
    kernel = override or op.own_kernel(checked)
    before = _fingerprint(op, inputs)
    with np.errstate(all="ignore"):
        result = kernel(*context, *inputs, **op.signature.keywords(attrs))
    assert _fingerprint(op, inputs) == before, "the kernel changed an input"
    outputs = results.flatten_result(op.signature, checked.types, result)
    _assert_fit(outputs, checked.types.outputs, "the inputs")
    return Call(op, inputs, attrs, outputs, override), result


def check_call(call: Call) -> None:
    """Check the shape rule on partial knowledge, and the kernel on other dtypes."""
    for label, hide in _HIDINGS.items():
        for hidden in (None, *range(len(call.inputs))):
            infos = [
                _each(hide if hidden in (None, index) else TensorInfo.of, entry)
                for index, entry in enumerate(call.inputs)
            ]
            _assert_fit(call.outputs, call.op.infer(infos, call.attrs).outputs, label)
    if call.op.stateful:
        return
    for inputs in _in_other_dtypes(call):
        try:
            run_checked(call.op, inputs, call.attrs, (), call.override)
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


def _each(function: Callable[[Array], Any], entry: Any) -> Any:
    if isinstance(entry, list):
        return [function(array) for array in entry]
    return None if entry is None else function(entry)


def _fingerprint(op: Op[Any], inputs: Sequence[Any]) -> object:
    return value_key([item.tensor for item in op.signature.items(inputs)])


def _assert_fit(
    outputs: Sequence[Any], infos: Sequence[TensorInfo], given: str
) -> None:
    for index, (array, info) in enumerate(zip(outputs, infos, strict=True)):
        assert array is None or shapes.compatible(array.shape, info.shape), (
            f"output {index} has shape {shapes.format_shape(array.shape)}, but for "
            f"{given} the spec's rule gives {shapes.format_shape(info.shape)}"
        )


def _in_other_dtypes(call: Call) -> Iterator[list[Any]]:
    """The inputs in each numeric dtype that the kernel claims and that holds them."""
    signature = call.op.signature
    for name in sorted(signature.inferred):
        attr = signature.attrs[name]
        if attr.type != "dtype":
            continue
        arrays = [i.tensor for i in signature.items(call.inputs) if i.arg.dtype == name]
        for dtype in attr.kernel_dtypes or attr.choices or ():
            if all(_holds(dtype, array) for array in arrays):
                yield [
                    _each(_cast_to(dtype), entry) if arg.dtype == name else entry
                    for arg, entry in zip(signature.inputs, call.inputs, strict=True)
                ]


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
