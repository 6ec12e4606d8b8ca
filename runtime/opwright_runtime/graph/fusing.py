"""Lets a kernel take over the steps around its own, within one plan.

A kernel offers this through an attribute `fuse(step, wiring)`, which returns a `Fusion`
or None. The fused steps' own checks still decide what is valid.
"""

from collections import Counter
from collections.abc import Callable, Container, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from ..dtypes import Array
from ..errors import OpError
from ..linking import Kernel
from ..op import Op
from .steps import Conditional, Run, Step


class Fusion(NamedTuple):
    steps: list[Step]
    """In order. Each has one output, which only the next one reads."""
    inputs: list[int]
    """The cells that the fused kernel takes."""
    prepare: Callable[..., Callable[..., Array] | None]
    """Given such inputs, a kernel for all of their dtypes and shapes, or None."""


class Wiring:
    """How the plain steps of a plan are connected."""

    def __init__(
        self,
        steps: Sequence[Step | Conditional],
        values: Sequence[Any],
        fetched: Iterable[int],
        overridden: Container[Op[Any]],
    ) -> None:
        self._values = values
        self._uses = Counter(fetched)
        self._writers: dict[int, Step] = {}
        self._readers: dict[int, Step] = {}
        self.free: set[Step] = set()
        """The steps that may still join a fusion."""
        for entry in steps:
            step = entry.step if isinstance(entry, Conditional) else entry
            self._uses.update(step.inputs)
            if entry is step and _is_plain(step) and step.op not in overridden:
                self.free.add(step)
                self._writers[step.outputs[0]] = step
                self._readers.update(dict.fromkeys(step.inputs, step))

    def constant(self, cell: int) -> Array | None:
        value: Array | None = self._values[cell]
        return value

    def writer(self, cell: int) -> Step | None:
        return self._writers.get(cell)

    def before(self, cell: int) -> Step | None:
        """The free step that fills a cell which is read just once."""
        return self._if_fusable(self._writers.get(cell), cell)

    def after(self, step: Step) -> Step | None:
        """The free step that alone reads this one's output."""
        return self._if_fusable(self._readers.get(step.outputs[0]), step.outputs[0])

    def _if_fusable(self, step: Step | None, cell: int) -> Step | None:
        return step if step in self.free and self._uses[cell] == 1 else None


def _is_plain(step: Step) -> bool:
    # A fused step runs later than it would have, which control edges could show.
    node = step.node
    return (
        type(step) is Step
        and len(step.outputs) == 1
        and not (step.op.stateful or node._control_inputs or node._control_users)
    )


class FusedStep(Step):
    """Falls back on the original steps where they would fail or the kernel declines."""

    def __init__(self, owner: Step, fusion: Fusion) -> None:
        inner = {step.outputs[0] for step in fusion.steps}
        inputs = [c for step in fusion.steps for c in step.inputs if c not in inner]
        outputs = [step.outputs[0] for step in fusion.steps]
        super().__init__(owner.node, inputs, outputs, (), None)
        self._fusion = fusion
        self._prepared: tuple[list[Any], Callable[..., Array] | None] = ([], None)

    def run(self, values: list[Any], run: Run, arrays: list[Any] | None = None) -> None:
        arrays = [values[cell] for cell in self._fusion.inputs]
        types = [None if a is None else (a.dtype, a.shape) for a in arrays]
        prepared_types, kernel = self._prepared
        if types != prepared_types:
            valid = None not in types and self._would_pass(values)
            kernel = self._fusion.prepare(*arrays) if valid else None
            self._prepared = types, kernel
        if kernel is not None:
            values[self.outputs[-1]] = kernel(*arrays)
            return
        for step in self._fusion.steps:
            try:
                step.run(values, run)
            except OpError as error:
                error.op, error.node = step.op.name, step.node.name
                raise

    def _would_pass(self, values: list[Any]) -> bool:
        stand_ins: dict[int, Array] = {}
        for step in self._fusion.steps:
            inputs = [stand_ins.get(cell, values[cell]) for cell in step.inputs]
            try:
                checked = step.op.check(inputs, step.attrs)
            except OpError:
                return False
            shape: Any = checked.types.outputs[0].shape
            if checked.unimplemented or shape is None or None in shape:
                return False
            zero = np.zeros((), checked.only_dtype)
            stand_ins[step.outputs[0]] = np.broadcast_to(zero, shape)
        return True


def fuse_steps(
    steps: Sequence[Step | Conditional],
    values: Sequence[Any],
    fetched: Iterable[int],
    overridden: Container[Op[Any]],
) -> list[Step | Conditional]:
    """`steps`, with each fusion in the place of its last step."""
    ops = {s.op for s in steps if isinstance(s, Step) and s.op not in overridden}
    offers = {op: getattr(kernel_of(op), "fuse", None) for op in ops}
    if not any(offers.values()):
        return list(steps)
    wiring = Wiring(steps, values, fetched, overridden)
    replaced: dict[object, Step | None] = {}
    for step in steps:
        if not isinstance(step, Step) or step not in wiring.free:
            continue
        fuse = offers[step.op]
        if fuse is not None and (fusion := fuse(step, wiring)) is not None:
            wiring.free.difference_update(fusion.steps)
            replaced.update(dict.fromkeys(fusion.steps))
            replaced[fusion.steps[-1]] = FusedStep(step, fusion)
    kept = (replaced.get(step, step) for step in steps)
    return [step for step in kept if step is not None]


def kernel_of(op: Op[Any]) -> Kernel | None:
    """The spec's kernel. If it can't be loaded, its step will say so in its turn."""
    try:
        return op._kernel
    except Exception:
        return None
