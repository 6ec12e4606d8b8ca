"""Applies an op's rules to tensors, whether they are real, fake or on the meta device."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch._subclasses.fake_tensor import is_fake
from torch.utils._pytree import tree_any, tree_map, tree_map_only

from ..arrays.dtypes import Array
from ..calls.op import Op
from ..errors import InvalidArgumentError, OpError
from ..model import inference
from ..model.attr import Attr
from ..model.inference import Inference
from ..model.linking import Kernel, load_function
from ..model.signature import Signature, flatten
from ..shapes import TensorInfo
from .arrays import TORCH_DTYPES, dtype_name, to_array
from .symbols import SYMBOLIC_SIZES, example_of

CPU = torch.device("cpu")


class TensorType(TensorInfo):
    """Fetches its tensor's value only for a rule that reads it."""

    __slots__ = ("tensor",)

    def __init__(self, tensor: Tensor) -> None:
        super().__init__(dtype_name(tensor.dtype), tuple(tensor.shape))
        self.tensor = tensor

    @property
    def value(self) -> Array | None:
        self.value_was_read = True
        return to_array(self.tensor.cpu()) if has_data(self.tensor) else None


def has_data(tensor: Tensor) -> bool:
    return not (tensor.is_meta or is_fake(tensor))


def device_of(inputs: Sequence[Any]) -> torch.device:
    """As in PyTorch's own ops, sizes and scalars may stay on the CPU."""
    tensors = (x for x in flatten(inputs) if isinstance(x, Tensor) and not x.is_cpu)
    return next((tensor.device for tensor in tensors), CPU)


def to_literal_tensor(literal: TensorInfo, device: torch.device) -> Tensor:
    array: Any = literal.value
    dtype = TORCH_DTYPES[literal.dtype or ""]
    return torch.tensor(array.tolist(), dtype=dtype, device=device).reshape(array.shape)


def check(
    op: Op[Any], inputs: Sequence[Any], attr_values: Sequence[Any]
) -> tuple[list[Any], Inference]:
    """A `TensorInfo` for each tensor and literal, and what the rules make of them."""
    infos, attrs = describe_call(op.signature, inputs, attr_values)
    try:
        return infos, _infer(op, infos, attrs)
    except InvalidArgumentError as error:
        raise _in_numbers(op, infos, attrs) or error from None


def describe_call(
    signature: Signature, inputs: Sequence[Any], attr_values: Sequence[Any]
) -> tuple[list[Any], dict[str, Any]]:
    """The inputs as `TensorInfo`s, and the attrs in their stored form."""
    attrs = {
        attr.name: _check_attr(attr, value)
        for attr, value in zip(signature.passed, attr_values, strict=True)
    }
    given = tree_map_only(Tensor, TensorType, [*inputs])
    stand_ins = tree_map_only(torch.SymInt, lambda _: 0, given)
    converted = signature.convert_inputs(stand_ins, TensorInfo, attrs)
    return [*map(_describe, converted, given)], attrs


def _check_attr(attr: Attr, value: Any) -> Any:
    """The real kernel checks the value of a symbol."""
    if not _has_symbols(value):
        return attr.check(value)
    if type(value) is not list:
        return value
    if attr.wanted_length(len(value)):
        attr.check([example_of(size) or 0 for size in value])
    is_shape = attr.type == "shape"
    return tuple(None if is_shape and type(n) is int and n < 0 else n for n in value)


def _has_symbols(value: Any) -> bool:
    return tree_any(lambda leaf: isinstance(leaf, torch.SymInt | torch.SymFloat), value)


def _describe(entry: Any, given: Any) -> Any:
    if type(entry) is list:
        return [*map(_describe, entry, given)]
    if not isinstance(entry, np.ndarray):
        return entry
    info = TensorInfo.of(entry)
    if not _has_symbols(given):
        return info
    return TensorInfo(info.dtype, info.shape, np.array(given, object))


def _infer(op: Op[Any], infos: Sequence[Any], attrs: Mapping[str, Any]) -> Inference:
    reference = op.shape_reference
    shape_function = _with_fallback(reference) if reference else None
    with np.errstate(all="ignore"):
        return inference.infer(
            op.signature, infos, attrs, shape_function, sizes=SYMBOLIC_SIZES
        )


def _with_fallback(reference: str) -> Kernel:
    """A shape function that fails on symbols is asked again, with them unknown."""
    function = load_function(reference)

    def shapes(*inputs: Any, **attrs: Any) -> Any:
        try:
            return function(*inputs, **attrs)
        except OpError:
            raise
        except Exception:
            unknown = _replace_symbols(inputs, lambda size: None)
            return function(*unknown, **tree_map_only(torch.SymInt, int, attrs))

    vars(shapes)["__wrapped__"] = function  # so that it names the same keywords
    return shapes


def _replace_symbols(infos: Sequence[Any], replace: Callable[[Any], Any]) -> list[Any]:
    numbers = partial(tree_map_only, torch.SymInt, replace)

    def replaced(info: TensorInfo) -> TensorInfo:
        value = info.value
        if value is not None and value.dtype == object:
            value = np.array(numbers(value.tolist()))
            value = None if value.dtype == object else value
        return TensorInfo(info.dtype, numbers(info.shape), value)

    result: list[Any] = tree_map_only(TensorInfo, replaced, [*infos])
    return result


def _in_numbers(
    op: Op[Any], infos: Sequence[Any], attrs: Mapping[str, Any]
) -> InvalidArgumentError | None:
    """The error of the call being traced, with its sizes in place of `s0` and `s1`."""
    try:
        _infer(op, _replace_symbols(infos, example_of), tree_map(example_of, attrs))
    except InvalidArgumentError as error:
        return error
    return None
