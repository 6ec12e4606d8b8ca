"""What a generated test asks of an op's function in `NAME.jax`.

Compiling is the cost, so it takes few calls, and one program for each.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any
from unittest import SkipTest

import jax
import numpy as np

from ..arrays.dtypes import Array
from ..calls.op import Op
from ..errors import OpError
from ..frameworks.nests import leaves
from ..frameworks.outputs import UntraceableError
from ..gradients import gradient_of
from ..sampling.calls import DrawnCall, each_array
from ..sampling.elements import is_inexact
from ..sampling.small import in_dtype
from ..testing.agreement import disagreement, epsilon_of, usual_tolerance
from ..testing.drawn import Draws
from ..testing.examples import call_in
from ..testing.implementations import Implementation, Refused, implementations_of
from ..testing.pasting import program
from ..testing.scope import without_deprecations
from .runner import Runner, inputs_of

_DRAWS_PER_CALL = 12


def check(
    op: Op[Any], examples: Sequence[Callable[[], None]], draws: Draws | None
) -> None:
    """Back ends in JAX have tests of their own, so this one takes a numpy kernel."""
    every = implementations_of(op)
    kernel = next((each for each in every if each.backend and not each.runner), None)
    if kernel is None:
        raise SkipTest(f"{op.name} has no kernel for numpy that can run here")
    runner = Runner(op, kernel.backend)
    shown = (call for test in examples if (call := call_in(op, test)))
    calls = [*islice(filter(partial(_is_taken, kernel, runner), shown), 1)]
    calls += _drawn(kernel, runner, draws) if draws else ()
    if not calls:
        raise SkipTest(f"no call of {op.name} has arrays that JAX takes")
    least = draws.tolerance.get("repeats", 0) if draws else 0
    for turn, call in enumerate(calls):
        with without_deprecations(), runner.set_up_for(call):
            try:
                check_with = partial(
                    _check_call, kernel, runner, call, least, turn != 1
                )
                try:
                    check_with(_traced_inputs(op, call))
                except (
                    UntraceableError
                ):  # data decides a shape, so nothing can be traced
                    check_with({})
            except Exception as error:
                error.add_note(program(op, call, kernel.setup, {}))
                raise


def _is_taken(kernel: Implementation, runner: Runner, call: DrawnCall) -> bool:
    try:
        kernel.run(call)
    except Refused:
        return False
    return runner.takes(call)


def _drawn(kernel: Implementation, runner: Runner, draws: Draws) -> Iterator[DrawnCall]:
    """A call in float32 and one in any dtype, both with several elements."""
    search = draws.search()
    for goal in (in_dtype(search, "float32"), {}):
        for _ in range(_DRAWS_PER_CALL):
            found = search.find(goal, search.examples)
            sizes = [array.size for array in found.call.arrays] if found else [0]
            is_large = all(sizes) and max(sizes, default=2) > 1
            if found and is_large and _is_taken(kernel, runner, found.call):
                yield found.call
                break


def _check_call(
    kernel: Implementation,
    runner: Runner,
    call: DrawnCall,
    least_tolerance: float,
    maps_all: bool,
    traced: dict[str, Any],
) -> None:
    op = kernel.op
    names = [arg.param for arg in op.signature.outputs]
    outputs = kernel.forward(call)
    expected = {"jit": dict(zip(names, outputs, strict=True))}

    mapped = [*traced] if maps_all else [*traced][-1:]
    other = _another(kernel, runner, call, mapped)
    batch = {name: _stack(traced[name], inputs_of(other)[name]) for name in mapped}
    if batch:
        stacked = _stack(outputs, kernel.forward(other))
        expected["vmap"] = dict(zip(names, stacked, strict=True))

    gradient = gradient_of(op)
    wanted = [n for n in traced if n in gradient.inputs and _has_floats(traced[n])]
    grads = [
        each_array(_cotangent, entry) if arg.name in gradient.outputs else None
        for arg, entry in zip(op.signature.outputs, outputs, strict=True)
    ]
    if wanted:
        with suppress(OpError), np.errstate(all="ignore"):  # a formula may refuse
            expected["grad"] = kernel.backward(call, wanted, outputs, grads)

    def transforms(given: dict[str, Any], batch: dict[str, Any], grads: Any) -> Any:
        def run(values: Mapping[str, Any]) -> dict[str, Any]:
            entries = runner.entries(call, {**given, **values})
            return dict(zip(names, entries, strict=True))

        found = {"jit": run({})}
        if "vmap" in expected:
            found["vmap"] = jax.vmap(run)(batch)
        if "grad" in expected:
            whole = call._replace(inputs=[*{**inputs_of(call), **given}.values()])
            found["grad"] = runner.pull_back(
                whole, {n: given[n] for n in wanted}, grads
            )
        return found

    quickly = {"xla_backend_optimization_level": 0}
    actual = jax.jit(transforms, compiler_options=quickly)(traced, batch, grads)
    epsilon = epsilon_of([*call.arrays, *leaves(outputs)])
    tolerance = max(usual_tolerance(epsilon), least_tolerance)
    for how in expected:
        got, reference = _labelled(actual[how]), _labelled(expected[how])
        fault = disagreement(got, reference, call.arrays, tolerance)
        for label in () if fault else got:
            if got[label].dtype != reference[label].dtype:
                fault = f"{label} is {got[label].dtype}, not {reference[label].dtype}"
        assert not fault, f"{op.name} under {how} differs from numpy: {fault}"


def _traced_inputs(op: Op[Any], call: DrawnCall) -> dict[str, Any]:
    """All but those that a model passes as Python numbers, for the rules to read."""
    items = [*op.signature.items(call.inputs)]
    read = {items[at].arg.name for at in op.check(call.inputs, call.attrs).values_read}
    read |= op.signature.value_inputs()
    return {
        name: each_array(np.asarray, entry)
        for name, entry in inputs_of(call).items()
        if jax.tree.leaves(entry)
        and (
            name not in read or (name in gradient_of(op).inputs and _has_floats(entry))
        )
    }


def _another(
    kernel: Implementation, runner: Runner, call: DrawnCall, mapped: Sequence[str]
) -> DrawnCall:
    """The call with those inputs reversed, or as it is if that isn't valid."""
    other = call.with_arrays(
        lambda arg, x: np.array(np.flip(x)) if arg.name in mapped else x
    )
    return other if _is_taken(kernel, runner, other._replace(is_guess=True)) else call


def _stack(first: Any, second: Any) -> Any:
    return jax.tree.map(lambda *pair: np.stack(pair), first, second)


def _has_floats(entry: Any) -> bool:
    return any(map(is_inexact, leaves(entry)))


def _cotangent(output: Array | None) -> Array | None:
    if output is None or not is_inexact(output):
        return None
    waves = np.exp(1j * (1 + np.arange(output.size))).reshape(output.shape)
    return np.asarray(waves if output.dtype.kind == "c" else waves.real, output.dtype)


def _labelled(entries: Mapping[str, Any]) -> dict[str, Array]:
    return {
        name + jax.tree_util.keystr(path): np.asarray(array)
        for name in sorted(entries)
        for path, array in jax.tree.leaves_with_path(entries[name])
    }
