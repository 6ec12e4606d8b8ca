"""The kernels that an op's generated tests run: its own, its back ends and a swapped one."""

import importlib
import os
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import dataclass
from inspect import Parameter, Signature
from typing import Any

from ..calls.backends import Backend
from ..calls.op import Op
from ..calls.overrides import current_overrides, op_of, override_kernels
from ..calls.preference import REFERENCE, use_backend
from ..calls.seeds import with_seed
from ..calls.state import fresh_state
from ..errors import InternalError, OpError, UnimplementedError
from ..gradients import backward
from ..gradients.on_numpy import NumpyArrays
from ..model.linking import Kernel, lacks_dependency
from ..model.signature import group
from ..sampling.calls import DrawnCall, each_array
from ..sampling.layouts import Layouts
from ..sampling.variants import laid_out
from . import crashes
from .agreement import Results
from .calls import InputChanged, keeping_inputs
from .frameworks import CannotRun, Runner, runner_class
from .scope import without_deprecations

KERNELS_VARIABLE = "OPWRIGHT_TEST_KERNELS"


class Refused(Exception):
    """The kernel doesn't take a drawn call, which it is allowed to do."""


@dataclass(frozen=True, eq=False)
class Implementation:
    """One kernel of an op, made to take numpy arrays whatever it takes itself."""

    op: Op[Any]
    title: str
    kernel: Kernel
    backend: Backend | None = None
    """It is named "reference" for the spec's `kernel`. None for one that is swapped in."""
    setup: str = ""
    """What a program puts after `with` to get this kernel."""
    runner: Runner | None = None
    """For a back end that takes a framework's tensors."""
    scope: Callable[[], AbstractContextManager[None]] = nullcontext
    """Surrounds each run."""

    @property
    def is_reference(self) -> bool:
        return self.backend is not None and self.backend.name == REFERENCE

    def serves(self, call: DrawnCall) -> bool:
        """Whether the spec lets it have the call."""
        try:
            types = self.op.check(call.inputs, call.attrs).types
            if self.is_reference:
                return not self.op.kernel_refusal(types)
            fits = self.backend is None or (
                self.backend.takes_dtypes(self.op.signature, types.attrs)
                and types.rules.admits(self.backend.when)
            )
        except OpError:
            return False
        return bool(fits) and (self.runner is None or self.runner.takes(call))

    def run(self, call: DrawnCall, layouts: Layouts | None = None) -> Results:
        """Runs it on a copy of the call, from a fresh state. Raises `Refused`."""
        if not self.serves(call):
            raise Refused
        own = laid_out(call, layouts or {})
        try:
            with (
                crashes.noting(self.op, call, self.setup, layouts or {}),
                without_deprecations(),
                keeping_inputs(self.op, own.inputs),
            ):
                entries = self._entries(own)
        except Exception as error:
            is_refusal = isinstance(error, OpError) and type(error) is not InternalError
            if is_refusal or (call.is_guess and not isinstance(error, InputChanged)):
                raise Refused(repr(error)) from error
            raise
        return dict(labelled(self.op, entries))

    def forward(self, call: DrawnCall) -> list[Any]:
        """An entry for each output, and then the new value of each mutable input."""
        if not self.serves(call):
            raise Refused
        with crashes.noting(self.op, call, self.setup, {}):
            entries = self._entries(call.copy() if call.signature.mutates else call)
        return [each_array(_copy, entry) for entry in entries]

    def backward(
        self,
        call: DrawnCall,
        wanted: Collection[str],
        entries: Sequence[Any],
        grads: Sequence[Any],
    ) -> dict[str, Any]:
        """The formulas' results. Ops that they call use their back end of the same name."""
        with (
            crashes.noting(self.op, call, self.setup, {}, "the gradient of "),
            use_backend(self.backend.name) if self.backend else nullcontext(),
            self.scope(),
        ):
            if self.runner is not None:
                return self.runner.gradients(call, wanted, grads)
            return backward_on_numpy(self.op, call, wanted, entries, grads)

    def _entries(self, call: DrawnCall) -> list[Any]:
        op = self.op
        checked = op.check(call.inputs, call.attrs)
        with fresh_state() if op.stateful else nullcontext(), self.scope():
            find = checked.find_context
            context = find and with_seed(call.seed, find)
            types, outputs = checked.run_and_infer(call.inputs, context, self.kernel)
        inputs = zip(op.signature.inputs, call.inputs, strict=True)
        changed = [entry for arg, entry in inputs if arg.mutable]
        return [*group(types.counts, outputs), *changed]


def backward_on_numpy(
    op: Op[Any],
    call: DrawnCall,
    wanted: Collection[str],
    entries: Sequence[Any],
    grads: Sequence[Any],
) -> dict[str, Any]:
    """`entries` are what `Implementation.forward` gave, and `grads` match them."""
    count = len(op.signature.outputs)
    new = iter(entries[count:])
    pairs = zip(op.signature.inputs, call.inputs, strict=True)
    inputs = [next(new) if arg.mutable else entry for arg, entry in pairs]
    arrays, seed = NumpyArrays(op.dialect), call.seed if op.random else None
    return backward(
        op, arrays, wanted, inputs, call.attrs, entries[:count], grads, seed
    )


def implementations_of(op: Op[Any]) -> list[Implementation]:
    """Those that can run here. The reference is first, and a swapped kernel is last."""
    found = []
    for backend in filter(None, (op.reference, *op.backends)):
        with suppress(CannotRun):  # its own test says so
            found.append(implementation_of(op, backend))
    swapped = {op_of(key, "a key"): k for key, k in kernels_under_test().items()}
    if (kernel := {**current_overrides(), **swapped}.get(op)) is not None:
        module, _, name = os.environ.get(KERNELS_VARIABLE, "").partition(":")
        mapping = f'__import__("{module}", fromlist=["{name}"]).{name}'
        setup = f"runtime.override_kernels({mapping})" if op in swapped else ""
        found.append(Implementation(op, "the swapped kernel", kernel, setup=setup))
    return found


def implementation_of(op: Op[Any], backend: Backend) -> Implementation:
    """Raises `CannotRun` if this machine lacks the back end's device or a dependency."""
    name = backend.name
    title = "the kernel" if name == REFERENCE else f"the back end {name!r}"
    setup = f'runtime.use_backend("{name}")' if op.backends else ""
    runner = None
    scope: Callable[[], AbstractContextManager[None]] = nullcontext
    try:
        if not backend.takes_numpy:
            runner_type = runner_class(backend.array_kind)
            scope = runner_type.watched_memory
            runner = None if name == REFERENCE else runner_type(op, backend)
        kernel = op.kernel if name == REFERENCE else _load(backend)
    except CannotRun as reason:
        raise CannotRun(f"{op.name} is not tested with {title}: {reason}") from None
    if runner is not None:
        kernel = kernel_from(op, runner.compute)
        function = op.dialect.function(op.name).__name__
        setup = f'testing.running_on(ops.{function}, "{name}")'
    assert kernel is not None
    return Implementation(op, title, kernel, backend, setup, runner, scope)


def running_on(function: object, backend: str) -> AbstractContextManager[None]:
    """In the block, an op's numpy function runs this back end, even one for tensors."""
    op = op_of(function)
    kernel = implementation_of(op, backend_named(op, backend)).kernel
    return override_kernels({function: kernel})


def backend_named(op: Op[Any], name: str) -> Backend:
    for backend in filter(None, (op.reference, *op.backends)):
        if backend.name == name:
            return backend
    raise ValueError(f"{op.name} has no back end {name!r}")


def kernels_under_test() -> Mapping[Any, Kernel]:
    reference = os.environ.get(KERNELS_VARIABLE)
    if not reference:
        return {}
    module, _, name = reference.partition(":")
    if not name:
        raise ValueError(f"{KERNELS_VARIABLE} must be module:NAME, got {reference!r}")
    kernels: Mapping[Any, Kernel] = getattr(importlib.import_module(module), name)
    return kernels


def kernel_from(op: Op[Any], take: Callable[..., Any]) -> Kernel:
    """A kernel that passes its context, its inputs and its attrs by spec name to `take`."""

    def kernel(*arguments: Any, **keywords: Any) -> Any:
        attrs = {attr.name: keywords[attr.param] for attr in op.signature.passed}
        context = arguments[0] if op.takes_context else None
        return take(context, arguments[op.takes_context :], attrs)

    # Only a kernel that names an inferred attr gets it.
    vars(kernel)["__signature__"] = Signature(
        [Parameter(attr.param, Parameter.KEYWORD_ONLY) for attr in op.signature.passed]
    )
    return kernel


def _load(backend: Backend) -> Kernel | None:
    try:
        return None if backend.kernel is None else backend.load()
    except UnimplementedError as error:
        if lacks_dependency(backend.kernel or "", error):
            raise CannotRun(str(error)) from None
        raise


def _copy(array: Any) -> Any:
    return None if array is None else array.copy()


def labelled(op: Op[Any], entries: Sequence[Any]) -> Iterator[tuple[str, Any]]:
    signature = op.signature
    labels = [arg.param for arg in signature.outputs]
    labels += (f"the input {arg.param}" for arg in signature.inputs if arg.mutable)
    for at, (label, entry) in enumerate(zip(labels, entries, strict=True)):
        if isinstance(entry, list):
            yield from ((f"{label}[{n}]", item) for n, item in enumerate(entry))
        elif entry is not None or at < len(signature.outputs):
            yield label, entry
