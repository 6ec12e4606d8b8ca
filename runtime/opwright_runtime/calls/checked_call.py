"""The one way in which a kernel is run: check, call the kernel, check its results."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np

from ..arrays import dtypes
from ..arrays.sizes import PLAIN_SIZES, Sizes
from ..attr_types import value_key
from ..errors import UnimplementedError
from ..mixing import refuse_foreign_error
from ..model.bounds import Bounds
from ..model.inference import Inference
from ..model.linking import Kernel, named_keywords, quiet
from ..model.signature import OPEN, flatten
from ..shapes import describe
from . import results
from .backends import Dispatcher
from .input_checks import check_values, check_writable
from .overrides import without_override
from .state import ContextFinder, KernelContext

if TYPE_CHECKING:
    from .op import Op


class CheckedCall:
    """A call that has passed its op's checks, apart from its arrays. See `Op.check`.

    It serves any arrays of the same dtypes and shapes that agree in `values_read`.
    """

    def __init__(
        self,
        op: "Op[Any]",
        inputs: Sequence[Any],
        attrs: Mapping[str, Any],
        sizes: Sizes = PLAIN_SIZES,
    ) -> None:
        infos = describe(inputs)
        with np.errstate(all="ignore"):
            self.types = types = op.infer(infos, attrs, sizes=sizes)
            self.value_bounds = types.rules.value_bounds()
            self.backends = [
                backend
                for backend in op.backends
                if backend.takes_numpy and types.rules.admits(backend.when)
            ]
            """Those that fit the call, in the spec's order."""
        self.checks_inputs = bool(self.value_bounds) or op.signature.mutates
        """Whether each run must look into its arrays first."""
        results.require_possible(types.outputs)
        self.op = op
        self.attrs = attrs
        """As they were given. `types.attrs` has them as inference left them."""
        self.has_open_lists = OPEN in types.counts
        """If so, only the kernel knows how many outputs there are."""
        self.values_read = tuple(
            index for index, info in enumerate(flatten(infos)) if info.value_was_read
        )
        """The input tensors, counted flat, whose values the check depended on."""
        types.rules.forget_arrays()
        # This also teaches numpy any name, such as bfloat16, that the kernel will need.
        known = [dtypes.to_numpy(info.dtype) for info in types.outputs if info.dtype]
        is_simple = types.counts == (None,) and not types.rules.judges_results
        self._only_dtype = known[0] if known and is_simple else None
        self._only_shape = types.outputs[0].shape if types.counts == (None,) else None

    @cached_property
    def kernel(self) -> Kernel:
        """What computes this call. An override works where there is nothing."""
        refusal = self.op.kernel_refusal(self.types)
        if self.backends:
            reference = None if refusal else partial(getattr, self.op, "kernel")
            return Dispatcher(self.backends, reference, self._keywords_for)
        if refusal:
            raise UnimplementedError(refusal)
        return self.op.kernel

    @cached_property
    def keywords(self) -> dict[str, Any]:
        """The attrs as `kernel` takes them."""
        return {} if self.backends else self._keywords_for(self.kernel)

    @cached_property
    def find_context(self) -> Callable[[], KernelContext] | None:
        """Gives a stateful op's context outside a graph."""
        if not self.op.stateful:
            return None
        return ContextFinder((self.op, value_key([*self.attrs.values()]))).find

    def run(
        self,
        inputs: Sequence[Any],
        context: KernelContext | None = None,
        override: Kernel | None = None,
        silence_numpy: bool = True,
        outputs_of: Callable[[object], list[Any]] | None = None,
    ) -> list[Any]:
        """An array for each output tensor. They may share memory with the inputs."""
        if self.checks_inputs:
            self.check_inputs(inputs, self.value_bounds)
        if override is None:
            kernel, keywords = self.kernel, self.keywords
        else:
            kernel = partial(without_override, self.op, override)
            keywords = self._keywords_for(override)
        if silence_numpy:
            kernel = quiet(kernel)
        try:
            if context is not None:
                result = kernel(context, *inputs, **keywords)
            else:
                result = kernel(*inputs, **keywords) if keywords else kernel(*inputs)
        except Exception as error:
            refuse_foreign_error(error)
            raise
        return (outputs_of or self.outputs_of)(result)

    def run_and_infer(
        self,
        inputs: Sequence[Any],
        context: KernelContext | None = None,
        override: Kernel | None = None,
    ) -> tuple[Inference, list[Any]]:
        """As `run`, but lists may be open. The types have the kernel's own lengths."""
        if not self.has_open_lists:
            return self.types, self.run(inputs, context, override)
        signature = self.op.signature
        infos = describe(inputs)  # the kernel may change its lists
        (result,) = self.run(inputs, context, override, outputs_of=lambda raw: [raw])
        decided = results.decided_attrs(signature, self.types, result)
        with np.errstate(all="ignore"):
            types = self.op.infer(infos, self.attrs, decided)
        return types, results.flatten_result(signature, types, result)

    def check_inputs(self, inputs: Sequence[Any], bounds: Mapping[str, Bounds]) -> None:
        check_values(self.op.signature, bounds, inputs)
        if self.op.signature.mutates:
            check_writable(self.op.signature, inputs)

    def outputs_of(self, result: object) -> list[Any]:
        """The arrays in a kernel's result, which must have the inferred types."""
        if (
            type(result) is np.ndarray
            and result.dtype is self._only_dtype
            and (result.shape == self._only_shape or self._only_shape is None)
        ):
            return [result]
        return results.flatten_result(self.op.signature, self.types, result)

    def _keywords_for(self, kernel: Kernel) -> dict[str, Any]:
        signature = self.op.signature
        named = named_keywords(kernel, self.op.stateful + len(signature.inputs))
        return signature.keywords({**self.types.attrs, **self.types.rules.axes}, named)
