"""Runs one kernel under the clock, with nothing else inside."""

from collections.abc import Sequence
from contextlib import nullcontext
from time import perf_counter
from typing import Any, NamedTuple

import numpy as np

from ..calls.backends import Backend
from ..calls.checked_call import CheckedCall
from ..calls.op import Op
from ..calls.seeds import with_seed
from ..calls.state import fresh_state
from ..errors import InternalError, OpError
from ..frameworks.nests import as_entries, leaves, replaced
from ..model.signature import group
from ..sampling.calls import DrawnCall
from ..testing.agreement import Results
from ..testing.frameworks import CannotRun
from ..testing.implementations import labelled
from .devices import device_for, overlaps


class Outcome(NamedTuple):
    seconds: float
    outputs: Sequence[Any]
    """The tensors that the kernel returned."""
    results: Results
    """On the host, with what the mutable inputs became."""


class TimedKernel:
    """A back end, ready for any call with the dtypes, shapes and attrs of one."""

    def __init__(self, op: Op[Any], backend: Backend, call: DrawnCall) -> None:
        """Raises `CannotRun`. A back end that the spec doesn't list takes every call."""
        self.op, self.backend = op, backend
        try:
            self.device = device = device_for(backend)
            inputs = self.placed(call).inputs
            checked = CheckedCall(op, inputs, call.attrs, adapter=device.adapter)
            if backend == op.reference and (why := op.kernel_refusal(checked.types)):
                raise CannotRun(why)
            if backend in op.backends and backend not in checked.backends:
                raise CannotRun(_needs(backend))
            self._checked, self._kernel = checked, device.bind(checked, backend)
        except OpError as error:
            raise CannotRun(error.message) from error

    def placed(self, call: DrawnCall) -> DrawnCall:
        """A copy of the call, in the kernel's kind of array."""
        return call.with_arrays(lambda _, array: self.device.copy_of(array))

    def results_for(self, call: DrawnCall) -> Results:
        return self.run(self.placed(call)).results

    @np.errstate(all="ignore")
    def run(self, placed: DrawnCall) -> Outcome:
        kernel, wait, find = self._kernel, self.device.wait, self._checked.find_context
        with fresh_state() if self.op.stateful else nullcontext():
            arguments = _plain([*placed.inputs])
            if find is not None and not self.backend.torch_op:
                arguments.insert(0, with_seed(placed.seed, find))
            wait()
            start = perf_counter()
            result = kernel(*arguments)
            if isinstance(result, list | tuple):
                result = _plain(result)  # a subclass may compute its items
            wait()
            seconds = perf_counter() - start
        entries, copying = self._without_views(self._entries(result), placed)
        outputs = [tensor for tensor in leaves(entries) if tensor is not None]
        inputs = zip(self.op.signature.inputs, placed.inputs, strict=True)
        entries += (entry for arg, entry in inputs if arg.mutable)
        on_host = replaced(entries, self.device.adapter.array_type, self.device.to_host)
        return Outcome(seconds + copying, outputs, dict(labelled(self.op, on_host)))

    def _without_views(
        self, entries: list[Any], placed: DrawnCall
    ) -> tuple[list[Any], float]:
        """An op's function copies a view of an input, so those seconds count too."""
        device, times = self.device, [0.0]
        inputs = [*map(device.addresses, placed.arrays)]

        def own(tensor: Any) -> Any:
            if overlaps(device.addresses(tensor), inputs):
                start = perf_counter()
                tensor = device.clone(tensor)
                device.wait()
                times.append(perf_counter() - start)
            return tensor

        return replaced(entries, device.adapter.array_type, own), sum(times)

    def _entries(self, result: Any) -> list[Any]:
        """One for each output. Raises InternalError unless they are as the spec says."""
        checked, adapter = self._checked, self.device.adapter
        for leaf in leaves(result):
            if leaf is not None and not self.device.is_computed(leaf):
                raise InternalError(
                    f"the kernel must return plain {adapter.name} arrays on "
                    f"{self.device.name}, got a {type(leaf).__name__}, "
                    "which may put its work off until it is read"
                )
        if checked.has_open_lists:
            return as_entries(result, len(self.op.signature.outputs))
        return group(checked.types.counts, checked.outputs_of(result))


def _needs(backend: Backend) -> str:
    compiled = ", ".join(backend.dtypes or ()) or "a dtype of C++"
    needs = [backend.when, backend.native and f"what it is compiled for ({compiled})"]
    return f"it needs {' and '.join(filter(None, needs))}"


def _plain(nest: Any) -> Any:
    """A copy in plain lists and tuples."""
    return replaced(nest, (), id)
