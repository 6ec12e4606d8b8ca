"""An op as the runtime sees it: a signature, a shape rule and a kernel."""

import warnings
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, NamedTuple, TypeVar

import numpy as np

from . import dtypes, inference, results
from .attr_types import Attr
from .calling import Caller
from .errors import UnimplementedError
from .inference import Inference
from .linking import Kernel, current_overrides, load_function
from .shapes import TensorInfo
from .signature import Arg, Signature

if TYPE_CHECKING:
    from .dialect import Dialect

_Result = TypeVar("_Result")


class Checked(NamedTuple):
    """The outcome of checking arrays against an op."""

    types: Inference
    values_read: tuple[int, ...]
    """The input tensors, counted flat, whose values the check depended on."""
    unimplemented: str | None
    """Why the spec's kernel can't take these dtypes, if it can't."""
    only_dtype: np.dtype[Any] | None
    """The output's dtype, when there is one plain output."""


class Op(Generic[_Result]):
    """Everything in a spec that running the op needs. `_Result` is what a call gives."""

    node_class: Any
    """The op's generated class, which sets this when it is defined."""

    def __init__(
        self,
        name: str,
        dialect: "Dialect",
        *,
        inputs: Sequence[Arg] = (),
        outputs: Sequence[Arg] = (),
        attrs: Sequence[Attr] = (),
        kernel: str | None = None,
        shape_function: str | None = None,
        stateful: bool = False,
        role: str | None = None,
        deprecated: str | None = None,
    ) -> None:
        self.name = name
        self.dialect = dialect
        self.signature = Signature(inputs, outputs, attrs)
        self.kernel_reference = kernel
        self.shape_reference = shape_function
        self.stateful = stateful
        self.role = role
        if role == "switch":  # the output that is not chosen is None
            for arg in outputs:
                arg.optional = True
        self.deprecated = deprecated
        self.call: Callable[..., _Result] = Caller(self).call
        """Runs the op on its function's inputs and attrs, both in spec order."""

    def __repr__(self) -> str:
        return f"<op {self.name}>"

    def warn_if_deprecated(self, stacklevel: int) -> None:
        """`stacklevel` counts from the caller, as in `warnings.warn`."""
        if self.deprecated is not None:
            message = f"{self.name} is deprecated. {self.deprecated}".strip()
            warnings.warn(message, DeprecationWarning, stacklevel=stacklevel + 1)

    def infer(self, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Inference:
        """The output types for `TensorInfo` inputs, however little those know."""
        return inference.infer(self.signature, inputs, attrs, self._shape_function)

    def check(self, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Checked:
        """Refuse arrays that the op doesn't take. A kernel runs only after this."""
        infos = [_info(entry) for entry in inputs]
        types = self.infer(infos, attrs)
        results.require_possible(types.outputs)
        values_read = tuple(
            index
            for index, item in enumerate(self.signature.items(infos))
            if item.tensor.value_was_read
        )
        # This also teaches numpy any name, such as bfloat16, that the kernel will need.
        known = [dtypes.to_numpy(info.dtype) for info in types.outputs if info.dtype]
        only_dtype = known[0] if known and types.counts == (None,) else None
        return Checked(types, values_read, self._missing_dtype(types.attrs), only_dtype)

    def kernel_for(self, checked: Checked) -> Kernel:
        """The kernel to run: the override in scope, else the spec's."""
        overrides = current_overrides()
        if self in overrides:
            return overrides[self]
        return self.own_kernel(checked)

    def own_kernel(self, checked: Checked) -> Kernel:
        """The spec's kernel, if it takes the checked dtypes."""
        if checked.unimplemented is not None:
            raise UnimplementedError(checked.unimplemented)
        return self._kernel

    def _missing_dtype(self, attrs: Mapping[str, Any]) -> str | None:
        for attr in self.signature.attrs.values():
            value = attrs[attr.name]
            if attr.kernel_dtypes is None or value is None:
                continue
            for dtype in value if attr.is_list else (value,):
                if dtype not in attr.kernel_dtypes:
                    return (
                        f"there is no kernel for {attr.name} = {dtype}, "
                        f"only for {', '.join(attr.kernel_dtypes)}"
                    )
        return None

    @cached_property
    def _kernel(self) -> Kernel:
        if self.kernel_reference is None:
            raise UnimplementedError("the op has no kernel")
        return load_function(self.kernel_reference)

    @cached_property
    def _shape_function(self) -> Kernel | None:
        reference = self.shape_reference
        return None if reference is None else load_function(reference)


def _info(entry: Any) -> Any:
    if isinstance(entry, list | tuple):
        return [TensorInfo.of(array) for array in entry]
    return None if entry is None else TensorInfo.of(entry)
