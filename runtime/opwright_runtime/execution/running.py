"""Runs a plan: feeds in, step after step, fetches out."""

import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .. import tensors
from ..calls import results
from ..dtypes import Array
from ..errors import (
    CancelledError,
    DeadlineExceededError,
    InvalidArgumentError,
    OpError,
)
from ..graph.node import Node, Output
from ..shapes import TensorInfo, compatible, format_shape
from .planning import Plan
from .steps import DEAD, Conditional, Run, raise_at

StepHook = Callable[[Node, float], object]
"""Told of each node that has run, and of the seconds that it took."""


def execute(
    plan: Plan, feeds: Iterable[object], run: Run, on_step: StepHook | None = None
) -> list[Any]:
    values = plan.values.copy()
    fed = []
    for (port, info), value in zip(plan.feeds, feeds, strict=True):
        values[port.register] = _to_feed(port.output, info, value)
        fed.append(values[port.register])
    _run_steps(plan, values, run, on_step)
    fetched = [port and values[port.register] for port in plan.fetches]
    for fetch, value in zip(plan.fetches, fetched, strict=True):
        if fetch is not None and value is DEAD:
            message = f"cannot fetch {fetch.output.name!r}: its branch was not taken"
            raise_at(fetch.output.node, InvalidArgumentError(message))
    if plan.stateful:  # a stateful kernel may have kept any array that it took or gave
        return [None if array is None else array.copy() for array in fetched]
    return results.detach(fetched, fed)


@np.errstate(all="ignore")
def _run_steps(
    plan: Plan, values: list[Any], run: Run, on_step: StepHook | None
) -> None:
    deadline, cancellation = run.deadline, run.cancellation
    # Giving up after a step has used a handle could lose what it took from a queue.
    may_give_up = True
    for number, step in enumerate(plan.steps):
        try:
            if step.uses_handle:
                may_give_up = False
            elif may_give_up and number:
                if cancellation.cancelled:
                    raise CancelledError("the session was closed")
                if deadline is not None and time.monotonic() > deadline:
                    raise DeadlineExceededError("the run's timeout has passed")
            if on_step is None or (
                isinstance(step, Conditional) and step.is_dead(values)
            ):
                step.run(values, run)
            else:
                start = time.perf_counter()
                step.run(values, run)
                on_step(step.node, time.perf_counter() - start)
        except Exception as error:
            raise_at(step.node, error)
        for register in step.frees:
            values[register] = None


def _to_feed(output: Output, info: TensorInfo, value: object) -> Array:
    label = f"the feed for {output.name!r}"
    try:
        array = tensors.to_array(value, info.dtype, label)
        if array.shape != info.shape and not compatible(array.shape, info.shape):
            raise InvalidArgumentError(
                f"{label} must have shape {format_shape(info.shape)}, "
                f"got {format_shape(array.shape)}"
            )
    except OpError as error:
        raise_at(output.node, error)
    return array
