"""The one way in which a kernel is run: check, call the kernel, check its results."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import dtypes
from ..attr_types import value_key
from ..linking import Kernel, quiet
from ..mixing import refuse_foreign_error
from ..shapes import TensorInfo
from ..signature import flatten
from ..state import KernelContext, context_finder
from . import results

if TYPE_CHECKING:
    from .op import Op


class CheckedCall:
    """A call that has passed its op's checks, apart from its arrays. See `Op.check`.

    It serves any arrays of the same dtypes and shapes that agree in `values_read`.
    """

    def __init__(
        self, op: "Op[Any]", inputs: Sequence[Any], attrs: Mapping[str, Any]
    ) -> None:
        infos = [_info(entry) for entry in inputs]
        with np.errstate(all="ignore"):
            self.types = types = op.infer(infos, attrs)
        results.require_possible(types.outputs)
        self.op = op
        self.attrs = attrs
        """As they were given. `types.attrs` has them as inference left them."""
        self.keywords = op.signature.keywords(types.attrs)
        self.values_read = tuple(
            index for index, info in enumerate(flatten(infos)) if info.value_was_read
        )
        """The input tensors, counted flat, whose values the check depended on."""
        # This also teaches numpy any name, such as bfloat16, that the kernel will need.
        known = [dtypes.to_numpy(info.dtype) for info in types.outputs if info.dtype]
        self._only_dtype = known[0] if known and types.counts == (None,) else None

    @cached_property
    def kernel(self) -> Kernel:
        """The spec's kernel for this call. An override works where there is none."""
        return self.op.choose_kernel(self.types)

    @cached_property
    def find_context(self) -> Callable[[], KernelContext] | None:
        """Gives a stateful op's context outside a graph."""
        if not self.op.stateful:
            return None
        return context_finder((self.op, value_key([*self.attrs.values()])))

    def run(
        self,
        inputs: Sequence[Any],
        context: KernelContext | None = None,
        override: Kernel | None = None,
        silence_numpy: bool = True,
    ) -> list[Any]:
        """An array for each output tensor. They may share memory with the inputs."""
        kernel = self.kernel if override is None else override
        if silence_numpy:
            kernel = quiet(kernel)
        try:
            if context is None:
                result = kernel(*inputs, **self.keywords)
            else:
                result = kernel(context, *inputs, **self.keywords)
        except Exception as error:
            refuse_foreign_error(error)
            raise
        if type(result) is np.ndarray and result.dtype is self._only_dtype:
            return [result]
        return self.outputs_of(result)

    def outputs_of(self, result: object) -> list[Any]:
        """The arrays in a kernel's result, which must be as the spec says."""
        return results.flatten_result(self.op.signature, self.types, result)


def _info(entry: Any) -> Any:
    if isinstance(entry, list | tuple):
        return [TensorInfo.of(array) for array in entry]
    return None if entry is None else TensorInfo.of(entry)
