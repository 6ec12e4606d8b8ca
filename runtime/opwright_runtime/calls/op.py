"""An op as the runtime sees it: a signature, a shape rule and a kernel."""

import warnings
from collections import namedtuple
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Any, Generic, TypeVar, cast

from ..arrays.sizes import PLAIN_SIZES, Sizes
from ..dialect import Dialect
from ..errors import UnimplementedError
from ..mixing import RUNTIME
from ..model import inference
from ..model.arg import DeclaredArg
from ..model.attr import Attr
from ..model.declarations import NO_RULES, Rules
from ..model.inference import Inference
from ..model.linking import Kernel, load_function
from ..model.records import replace
from ..model.signature import Signature
from .adapter import adapter_for
from .backends import Backend
from .cache import CallCache
from .direct import Caller
from .preference import REFERENCE, declared_names
from .seeds import RngLike, seed_from, with_seed

_Result = TypeVar("_Result")


class Op(Generic[_Result]):
    """Everything in a spec that running the op needs. `_Result` is what a call gives."""

    node_class: Any
    """The op's generated class, which sets this when it is defined."""

    def __init__(
        self,
        name: str,
        dialect: Dialect,
        *,
        inputs: Sequence[DeclaredArg] = (),
        outputs: Sequence[DeclaredArg] = (),
        attrs: Sequence[Attr] = (),
        rules: Rules = NO_RULES,
        kernel: str | None = None,
        arrays: str = "numpy",
        backends: Sequence[Backend] = (),
        shape_function: str | None = None,
        stateful: bool = False,
        role: str | None = None,
        deprecated: str | None = None,
        since: int | None = None,
    ) -> None:
        self.name = name
        self.dialect = dialect if since is None else dialect.at(since)
        if role == "switch":  # the output that is not chosen is None
            outputs = [replace(arg, optional=True) for arg in outputs]
        self.signature = Signature(inputs, outputs, attrs, rules)
        self.kernel_reference = kernel
        self.arrays = arrays
        """The framework whose arrays the spec's `kernel` takes and returns."""
        self.reference = Backend(REFERENCE, kernel, arrays=arrays) if kernel else None
        self.backends = tuple(map(self._linked, backends))
        declared_names.update(backend.name for backend in backends)
        self.has_kernel = bool(kernel) or any(each.takes_numpy for each in backends)
        """Whether anything can compute the op on numpy arrays."""
        self.shape_reference = shape_function
        self.stateful = stateful
        self.random = self.signature.random
        self.takes_context = stateful or self.random
        """Whether its kernels get a `KernelContext` first."""
        self.has_effects = self.takes_context or self.signature.mutates
        """Whether it matters how often a node runs, and when."""
        self.role = role
        self.deprecated = deprecated
        self.check = CallCache(self).check
        """Refuses arrays that the op doesn't take. A kernel runs only after this."""
        caller = Caller(self)
        self.call_quietly = caller.call_quietly
        """As `call`, without the warning of a deprecated op."""
        self.call: Callable[..., _Result] = caller.call
        """Runs the op on its function's inputs and attrs, both in spec order."""

    def __repr__(self) -> str:
        return f"<op {self.name}>"

    def _linked(self, backend: Backend) -> Backend:
        """Gives a native back end a link like any other's, to `native_kernel`."""
        if backend.native is None:
            return backend
        module = self.dialect.module_of(self.name)
        return backend._replace(kernel=f"{module}:_OP.native_kernel")

    def call_with_rng(
        self, rng: RngLike, inputs: Sequence[Any], attr_values: Sequence[Any] = ()
    ) -> _Result:
        """As `call`, for the function of a `random` op."""
        self.warn_if_deprecated(stacklevel=4)
        call: Callable[..., _Result]
        call = self.call if self.deprecated is None else self.call_quietly
        if rng is None:
            return call(inputs, attr_values)
        return with_seed(seed_from(rng, self.name), call, inputs, attr_values)

    def warn_if_deprecated(self, stacklevel: int) -> None:
        """`stacklevel` counts from the caller, as in `warnings.warn`."""
        if self.deprecated is not None:
            message = f"{self.name} is deprecated. {self.deprecated}".strip()
            warnings.warn(message, DeprecationWarning, stacklevel=stacklevel + 1)

    @cached_property
    def result_class(self) -> Any:
        """The named tuple in which `call` gives several outputs, saved ones included."""
        outputs = self.signature.outputs
        if len(self.signature.returned) == len(outputs):
            return self.node_class.Outputs
        return namedtuple("Outputs", [arg.param for arg in outputs])

    def without_saved(self, result: Any) -> _Result:
        """What the op's function returns of a call's result."""
        kept = [result[at] for at in self.signature.returned] or [None]
        return cast(_Result, self.node_class.Outputs(*kept) if kept[1:] else kept[0])

    def infer(
        self,
        inputs: Sequence[Any],
        attrs: Mapping[str, Any],
        decided: Mapping[str, Any] | None = None,
        sizes: Sizes = PLAIN_SIZES,
    ) -> Inference:
        """The output types for `TensorInfo` inputs, however little those know."""
        return inference.infer(
            self.signature, inputs, attrs, self.shape_function, decided, sizes
        )

    def kernel_refusal(self, types: Inference) -> str | None:
        """Why the spec's `kernel` can't serve a call of these types; None if it can."""
        for attr in self.signature.attrs.values():
            value = types.attrs[attr.name]
            if attr.kernel_dtypes is None or value is None:
                continue
            for dtype in value if attr.is_list else (value,):
                if dtype not in attr.kernel_dtypes:
                    return (
                        f"there is no kernel for {attr.name} = {dtype}, "
                        f"only for {', '.join(attr.kernel_dtypes)}"
                    )
        if self.kernel_reference is not None:
            return None
        if not self.backends:
            return "the op has no kernel"
        names = ", ".join(backend.name for backend in self.backends)
        if self.has_kernel:
            return f"the op has no kernel, and none of its back ends fits: {names}"
        return f"the op has no kernel, and its back ends take no numpy arrays: {names}"

    @cached_property
    def kernel(self) -> Kernel:
        """The function that the spec names, made to take numpy arrays if it doesn't."""
        if self.reference is None:
            raise UnimplementedError("the op has no kernel")
        return adapter_for(self.arrays).on_numpy(self, self.reference.load())

    @cached_property
    def native_kernel(self) -> Any:
        return load_function(f"{RUNTIME}.native:NativeKernel")(self)

    @cached_property
    def shape_function(self) -> Kernel | None:
        reference = self.shape_reference
        return None if reference is None else load_function(reference)
