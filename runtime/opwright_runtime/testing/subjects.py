"""The kernels that an op's generated tests hold to its spec, and one run of each."""

import importlib
import os
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from ..calls.backends import Backend
from ..calls.op import Op
from ..calls.overrides import current_overrides, op_of
from ..calls.preference import REFERENCE
from ..calls.state import fresh_state
from ..errors import InternalError, OpError, UnimplementedError
from ..model.linking import Kernel, lacks_dependency
from ..model.signature import group
from ..sampling.calls import DrawnCall
from .agreement import Results
from .calls import InputChanged, run_checked
from .scope import without_deprecations

KERNELS_VARIABLE = "OPWRIGHT_TEST_KERNELS"
_KERNEL = "the kernel"


class Refused(Exception):
    """The kernel doesn't take a drawn call, which is its right."""


class Subject(NamedTuple):
    op: Op[Any]
    title: str
    kernel: Kernel
    backend: Backend | None = None
    setup: str = ""
    """What a program puts after `with` to get this kernel."""

    def serves(self, call: DrawnCall) -> bool:
        try:
            checked = self.op.check(call.inputs, call.attrs)
        except OpError:
            return False
        if self.backend is not None:
            return self.backend in checked.backends
        return self.title != _KERNEL or not self.op.kernel_refusal(checked.types)

    def run(self, call: DrawnCall) -> Results:
        """Runs it on the call's own arrays, from a fresh state."""
        op, inputs, attrs = self.op, call.inputs, call.attrs
        if not self.serves(call):
            raise Refused
        try:
            with fresh_state(), without_deprecations():
                find = op.check(inputs, attrs).find_context
                made, _ = run_checked(op, inputs, attrs, find and find(), self.kernel)
        except Exception as error:
            is_refusal = isinstance(error, OpError) and type(error) is not InternalError
            if is_refusal or (call.is_guess and not isinstance(error, InputChanged)):
                raise Refused(repr(error)) from error
            raise
        results = dict(_labelled(op, made.outputs, made.counts))
        for item in op.signature.items(call.inputs):
            if item.arg.mutable:
                results[f"the input {item.label}"] = item.tensor
        return results


def subjects_of(op: Op[Any]) -> list[Subject]:
    """The reference first. One that needs a package that isn't here is left out."""
    subjects = []
    if op.kernel_reference is not None:
        setup = f'runtime.use_backend("{REFERENCE}")' if op.backends else ""
        subjects.append(Subject(op, _KERNEL, op.kernel, setup=setup))
    for backend in usable_backends(op):
        setup = f'runtime.use_backend("{backend.name}")'
        subjects.append(
            Subject(
                op, f"the back end {backend.name!r}", backend.load(), backend, setup
            )
        )
    swapped = {op_of(key, "a key"): k for key, k in kernels_under_test().items()}
    if (kernel := {**current_overrides(), **swapped}.get(op)) is not None:
        module, _, name = os.environ.get(KERNELS_VARIABLE, "").partition(":")
        mapping = f'__import__("{module}", fromlist=["{name}"]).{name}'
        setup = f"runtime.override_kernels({mapping})" * (op in swapped)
        subjects.append(Subject(op, "the swapped kernel", kernel, setup=setup))
    return subjects


def usable_backends(op: Op[Any]) -> Iterator[Backend]:
    for backend in op.backends:
        if not backend.takes_numpy:
            continue
        try:
            backend.load()
        except UnimplementedError as error:
            if not lacks_dependency(backend.kernel or "", error):
                raise
            warnings.warn(f"{op.name} is not tested on it, as {error}", stacklevel=2)
        else:
            yield backend


def kernels_under_test() -> Mapping[Any, Kernel]:
    reference = os.environ.get(KERNELS_VARIABLE)
    if not reference:
        return {}
    module, _, name = reference.partition(":")
    if not name:
        raise ValueError(f"{KERNELS_VARIABLE} must be module:NAME, got {reference!r}")
    kernels: Mapping[Any, Kernel] = getattr(importlib.import_module(module), name)
    return kernels


def _labelled(op: Op[Any], outputs: Any, counts: Any) -> Iterator[tuple[str, Any]]:
    for arg, entry in zip(op.signature.outputs, group(counts, outputs), strict=True):
        if isinstance(entry, list):
            yield from ((f"{arg.param}[{at}]", item) for at, item in enumerate(entry))
        else:
            yield arg.param, entry
