"""What a generated test asks of an op's function in `NAME.torch`."""

import copy
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import partial
from itertools import islice
from typing import Any
from unittest import SkipTest, mock

import torch
from torch import Tensor
from torch.fx.experimental.symbolic_shapes import ShapeEnv

from ..calls.op import Op
from ..calls.overrides import op_of, override_kernels
from ..calls.preference import use_backend
from ..calls.state import fresh_state
from ..frameworks.nests import leaves, replaced
from ..frameworks.outputs import UntraceableError
from ..gradients import gradient_of
from ..gradients.formulas import has_gradients
from ..sampling.calls import DrawnCall, Purpose
from ..testing.drawn import Draws
from ..testing.examples import intercepting
from ..testing.implementations import (
    Implementation,
    Refused,
    implementations_of,
    kernel_from,
)
from ..testing.runs import Run
from ..testing.scope import without_deprecations
from . import private
from .arrays import dtype_name
from .runner import Runner, to_arrays


def check(
    op: Op[Any], examples: Sequence[Callable[[], None]], draws: Draws | None
) -> None:
    """Back ends have tests of their own, so this one prefers the reference."""
    every = implementations_of(op)
    on_cpu = [each.backend for each in every if each.backend]
    on_cpu = [backend for backend in on_cpu if backend.serves("cpu")]
    if not on_cpu:
        raise SkipTest(f"{op.name} has no kernel that can run on this machine's CPU")
    runner, function = Runner(op, None), _through_torch(op)
    with without_deprecations(), use_backend(on_cpu[0].name):
        calls = [c for example in examples for c in _run_example(op, runner, example)]
        drawn = [c for c in draws.calls if c.purpose is Purpose.SMALL] if draws else []
        if draws is not None and every[0].runner is None:
            for call in filter(every[0].serves, drawn):
                with suppress(Refused):
                    Run(function, call, every, draws.tolerance).match_reference()
        calls = calls or [*islice(_taken(function, drawn), 1)]
    if not calls:
        raise SkipTest(f"no example of {op.name} has tensors that PyTorch takes")
    for backend in on_cpu:
        with without_deprecations(), use_backend(backend.name):
            if backend is on_cpu[0] or not backend.takes_numpy:
                for call in calls:
                    _opcheck(op, runner, call)


def through_torch(function: object) -> AbstractContextManager[None]:
    """In the block, an op's numpy function runs its PyTorch one. Failures print this."""
    return override_kernels({function: _through_torch(op_of(function)).kernel})


def _through_torch(op: Op[Any]) -> Implementation:
    runner, name = Runner(op, None), op.dialect.function(op.name).__name__
    module = f'__import__("{__name__}", fromlist=["through_torch"])'
    setup = f"{module}.through_torch(ops.{name})"
    kernel = kernel_from(op, runner.compute)
    return Implementation(op, "PyTorch", kernel, setup=setup, runner=runner)


def _taken(function: Implementation, calls: Sequence[DrawnCall]) -> Iterator[DrawnCall]:
    """Those that the kernel doesn't refuse, and that have elements."""
    for call in calls:
        with suppress(Refused):
            function.run(call)
            if all(array.size > 1 or not array.ndim for array in call.arrays):
                yield call


def _run_example(
    op: Op[Any], runner: Runner, example: Callable[[], None]
) -> list[DrawnCall]:
    """Runs an example's test with each call of the op going through PyTorch."""
    calls = []

    def take(context: Any, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Any:
        call = DrawnCall(op.signature, inputs, attrs)
        if not runner.takes(call):
            return op.call(call.inputs, call.attr_values)
        before = call.copy()
        result = runner.compute(context, inputs, attrs)
        calls.append(before)
        return result

    with fresh_state(), intercepting(op, take):
        inspect.unwrap(example)()
    return calls


def _opcheck(op: Op[Any], runner: Runner, call: DrawnCall) -> None:
    """With gradients for the inputs that have formulas."""
    with fresh_state():
        result = runner.call(runner.with_tensors(call))
    on_tensors = runner.with_tensors(call)
    first = next((y for y in leaves(result) if y is not None), None)
    # opcheck adds all results into the first one.
    is_pure = not op.signature.mutates  # or it would change a leaf
    if is_pure and first is not None and has_gradients(dtype_name(first.dtype)):
        runner.track(on_tensors, gradient_of(op).inputs)
    inputs = [*on_tensors.inputs]
    for at, numbers in _sizes_among(op, call):
        inputs[at] = numbers
    overload, args = runner.operator.prepare(inputs, call.attr_values)
    checks = ["test_schema", "test_autograd_registration"]
    if _can_be_traced(overload, args):
        checks += ["test_faketensor", "test_aot_dispatch_dynamic"]
    with fresh_state(), _repeatable(op, result), _nan_equals_nan():
        torch.library.opcheck(overload, tuple(args), test_utils=checks)


def _sizes_among(op: Op[Any], call: DrawnCall) -> Iterator[tuple[int, Any]]:
    """The integers that the rules read, which a model passes as Python's."""
    items = [*op.signature.items(call.inputs)]
    checked = op.check(call.inputs, call.attrs)
    for arg, position, array in (items[at] for at in checked.values_read):
        if position is None and array.dtype.kind == "i" and array.size:
            yield op.signature.inputs.index(arg), array.tolist()


def _repeatable(op: Op[Any], result: Any) -> AbstractContextManager[None]:
    """`opcheck` compares the results of several calls."""
    if not op.stateful:
        return nullcontext()
    arrays = to_arrays(result)
    return override_kernels({op.node_class: lambda *_, **__: copy.deepcopy(arrays)})


def _nan_equals_nan() -> AbstractContextManager[Any]:
    """`opcheck` has no option for this, and would fail an example that gives NaN."""
    compare = partial(torch.testing.assert_close, equal_nan=True)
    return mock.patch.object(torch.testing, "assert_close", compare)


def _can_be_traced(overload: Any, args: Sequence[Any]) -> bool:
    """Not where the spec leaves a result's rank, dtype or existence to the kernel."""
    with private.FakeTensorMode(shape_env=ShapeEnv()) as mode:
        try:
            overload(*replaced(args, Tensor, mode.from_tensor))
        except UntraceableError:
            return False
    return True
