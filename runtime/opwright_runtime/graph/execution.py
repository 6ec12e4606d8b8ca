"""Runs a plan: feeds in, step after step, fetches out."""

import time
from collections.abc import Callable, Iterable
from typing import Any, NoReturn

import numpy as np

from .. import results, tensors
from ..dtypes import Array
from ..errors import (
    CancelledError,
    DeadlineExceededError,
    InternalError,
    InvalidArgumentError,
    OpError,
    ResourceExhaustedError,
)
from ..shapes import TensorInfo, compatible, format_shape
from .node import Node, Output
from .planning import Plan
from .steps import DEAD, Conditional, Run

StepHook = Callable[[Node, float], object]
"""Told of each node that has run, and of the seconds that it took."""


def execute(
    plan: Plan, feeds: Iterable[object], run: Run, on_step: StepHook | None = None
) -> list[Any]:
    values = plan.values.copy()
    fed = []
    for (port, info), value in zip(plan.feeds, feeds, strict=True):
        values[port.cell] = _to_feed(port.output, info, value)
        fed.append(values[port.cell])
    _run_steps(plan, values, run, on_step)
    fetched = [port and values[port.cell] for port in plan.fetches]
    for fetch, value in zip(plan.fetches, fetched, strict=True):
        if fetch is not None and value is DEAD:
            message = f"cannot fetch {fetch.output.name!r}: its branch was not taken"
            _raise_at(fetch.output.node, InvalidArgumentError(message))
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
            _raise_at(step.node, error)
        for cell in step.frees:
            values[cell] = None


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
        _raise_at(output.node, error)
    return array


def _raise_at(node: Node, error: Exception) -> NoReturn:
    if isinstance(error, OpError):
        if error.node is None:  # a fused step names the node itself
            error.op, error.node = node.opcode, node.name
        raise error
    kind = ResourceExhaustedError if isinstance(error, MemoryError) else InternalError
    message = f"{type(error).__name__}: {error}"
    raise kind(message, op=node.opcode, node=node.name) from error
