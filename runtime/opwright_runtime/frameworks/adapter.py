"""The base of a framework's adapter: checks of tensors whose sizes may be symbols."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial, wraps
from typing import Any

import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..arrays.sizes import Sizes
from ..calls.adapter import Adapter, Values, values_at
from ..calls.op import Op
from ..errors import InternalError, InvalidArgumentError, OpError
from ..model import inference
from ..model.attr import Attr
from ..model.inference import Inference
from ..model.linking import Kernel
from ..model.signature import Signature
from ..shapes import TensorInfo
from .nests import leaves, replaced


class TensorType(TensorInfo):
    """A framework's tensor. Its value is fetched only for a rule that reads it."""

    __slots__ = ("_adapter", "tensor")

    def __init__(self, adapter: "FrameworkAdapter", tensor: Any) -> None:
        super().__init__(adapter.dtype_name(tensor.dtype), tuple(tensor.shape))
        self._adapter, self.tensor = adapter, tensor

    @property
    def value(self) -> Array | None:
        self.value_was_read = True
        return self._adapter.value_of(self.tensor)


class FrameworkAdapter(Adapter, ABC):
    """Its inputs may also be Python numbers, and its attrs are not yet checked.

    Beside the abstract methods, a framework defines `name`, `array_type`, `sizes`,
    `cache_key`, `device_of`, `check_inputs` and `dtype_name`.
    """

    native_dtypes: Mapping[str, Any]
    """The framework's dtypes, by our names."""
    symbol_types: tuple[type, ...]
    """The classes of its symbolic numbers."""

    @abstractmethod
    def example_of(self, symbol: Any) -> Any:
        """A symbol's value in the call being traced, or None. It adds no guard."""

    @abstractmethod
    def value_of(self, tensor: Any) -> Array | None:
        """A tensor's elements on the host; None while it is only traced."""

    @abstractmethod
    def from_array(self, array: Array) -> Any:
        """A tensor, on the array's memory if it can be."""

    def dtype(self, name: str) -> Any:
        dtypes.to_numpy(name)  # teaches numpy the name, for a numpy kernel
        return self.native_dtypes.get(name, name)

    def values_key(
        self, signature: Signature, inputs: Sequence[Any], positions: Iterable[int]
    ) -> Values | None:
        items = [item.tensor for item in signature.items(inputs)]
        # Python numbers are in the cache key already.
        read = [at for at in positions if isinstance(items[at], self.array_type)]
        for at in read:
            items[at] = self.value_of(items[at])
        is_known = all(items[at] is not None for at in read)
        return values_at(read, items) if is_known else None

    def describe_call(
        self, signature: Signature, inputs: Sequence[Any], attrs: Mapping[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        stored = {a.name: self._check_attr(a, attrs[a.name]) for a in signature.passed}
        given = replaced([*inputs], self.array_type, partial(TensorType, self))
        stand_ins = replaced(given, self.symbol_types, lambda _: 0)
        converted = signature.convert_inputs(stand_ins, TensorInfo, stored)
        return [*map(self._describe, converted, given)], stored

    def _check_attr(self, attr: Attr, value: Any) -> Any:
        """The real kernel checks the value of a symbol."""
        if not self._has_symbols(value):
            return attr.check(value)
        if not isinstance(value, list | tuple):
            return value
        if attr.wanted_length(len(value)):
            attr.check([size or 0 for size in self.in_numbers(value)])
        is_shape = attr.type == "shape"
        return tuple(
            None if is_shape and type(n) is int and n < 0 else n for n in value
        )

    def _describe(self, entry: Any, given: Any) -> Any:
        if type(entry) is list:
            return [*map(self._describe, entry, given)]
        if not isinstance(entry, np.ndarray):
            return entry
        info = TensorInfo.of(entry)
        if not self._has_symbols(given):
            return info
        return TensorInfo(info.dtype, info.shape, np.array(given, object))

    def _has_symbols(self, value: Any) -> bool:
        return any(isinstance(leaf, self.symbol_types) for leaf in leaves(value))

    def in_numbers(self, nest: Any) -> Any:
        """With each symbol's example in its place."""
        return replaced(nest, self.symbol_types, self.example_of)

    def infer(
        self, op: Op[Any], infos: list[Any], attrs: Mapping[str, Any], sizes: Sizes
    ) -> Inference:
        shapes = op.shape_function and self._with_fallback(op.shape_function)
        try:
            return inference.infer(op.signature, infos, attrs, shapes, sizes=sizes)
        except InvalidArgumentError:
            # The same error, with the traced call's sizes in place of `s0` and `s1`.
            numbers = {name: self.in_numbers(value) for name, value in attrs.items()}
            examples = self._without_symbols(infos, self.example_of)
            try:
                inference.infer(op.signature, examples, numbers, shapes, sizes=sizes)
            except InvalidArgumentError as error:
                raise error from None
            raise

    def _with_fallback(self, function: Kernel) -> Kernel:
        """A shape function that fails on symbols is asked again, with them unknown."""

        @wraps(function)  # so that it names the same keywords
        def shapes(*inputs: Any, **attrs: Any) -> Any:
            try:
                return function(*inputs, **attrs)
            except OpError:
                raise
            except Exception as first:
                try:
                    unknown = self._without_symbols(inputs, lambda _: None)
                    fixed = replaced([*attrs.values()], self.symbol_types, int)
                    return function(*unknown, **dict(zip(attrs, fixed, strict=True)))
                except Exception as second:
                    first.add_note(f"With None for each symbol, it raised {second!r}")
                raise

        return shapes

    def _without_symbols(
        self, infos: Sequence[Any], replace: Callable[[Any], Any]
    ) -> list[Any]:
        def plain(info: TensorInfo) -> TensorInfo:
            value = None if isinstance(info, TensorType) else info.value
            if value is not None and value.dtype == object:
                value = np.array(replaced(value.tolist(), self.symbol_types, replace))
                value = None if value.dtype == object else value
            elif not self._has_symbols(info.shape):
                return info
            shape = replaced(info.shape, self.symbol_types, replace)
            return TensorInfo(info.dtype, shape, value)

        result: list[Any] = replaced([*infos], TensorInfo, plain)
        return result

    def kernel_attrs(
        self, signature: Signature, attrs: Mapping[str, Any]
    ) -> dict[str, Any]:
        return {
            name: self._native_attr(attr, attrs[name])
            for name, attr in signature.attrs.items()
        }

    def _native_attr(self, attr: Attr, value: Any) -> Any:
        if attr.item_type == "dtype":
            return replaced(value, str, self.dtype)
        return replaced(value, np.ndarray, self.from_array)

    def as_result(self, value: object) -> Any:
        if not isinstance(value, self.array_type):
            raise InternalError(
                f"the kernel must return tensors, got {type(value).__name__}"
            )
        return value

    def on_numpy(self, op: Op[Any], kernel: Kernel) -> Kernel:
        signature, skipped = op.signature, int(op.takes_context)
        by_param = {attr.param: attr for attr in signature.attrs.values()}

        @wraps(kernel)
        def converted(*arguments: Any, **attrs: Any) -> Any:
            context, inputs = arguments[:skipped], arguments[skipped:]
            tensors = replaced(inputs, np.ndarray, self.from_array)
            native = {k: self._native_attr(by_param[k], v) for k, v in attrs.items()}
            pairs = [
                *zip(signature.items(inputs), signature.items(tensors), strict=True)
            ]
            result = self.call_plainly(kernel, *context, *tensors, **native)
            for old, new in pairs:
                if old.arg.mutable:  # numpy skips this if both have the same memory
                    old.tensor[...] = self.value_of(new.tensor)
            return replaced(result, self.array_type, self.value_of)

        return converted

    def call_plainly(self, kernel: Kernel, /, *inputs: Any, **attrs: Any) -> Any:
        """Calls a kernel outside any mode of the framework that would change its dtypes."""
        return kernel(*inputs, **attrs)
