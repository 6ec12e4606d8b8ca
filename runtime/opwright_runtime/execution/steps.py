"""The units of a plan. A step reads and writes numbered registers of a run's values."""

from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from ..arrays import dtypes
from ..calls.cache import Guard
from ..calls.checked_call import CheckedCall
from ..calls.overrides import Overrides
from ..calls.seeds import fresh_seed
from ..calls.state import Cancellation, KernelContext, Store
from ..errors import (
    InternalError,
    InvalidArgumentError,
    OpError,
    ResourceExhaustedError,
    UnimplementedError,
)
from ..graph.builtin import OpaqueKernel, Refusal
from ..graph.node import Node
from ..graph.static_types import constant_value, input_entries
from ..model.signature import flatten

DEAD: Any = object()
"""The value of a switch's output that was not chosen, and of all that needs it."""

StepHook = Callable[[Node, float], object]
"""Told of each node that has run, and of the seconds that it took."""


class Run(NamedTuple):
    """What all the steps of one run share."""

    overrides: Overrides
    resources: Store
    session_state: Store
    deadline: float | None
    cancellation: Cancellation
    on_step: StepHook | None


class Step:
    """Runs one node's kernel. It keeps all it needs, so later edits don't reach it."""

    def __init__(
        self,
        node: Node,
        inputs: list[int],
        outputs: list[int],
        constants: Container[int],
        state: Store | None,
    ) -> None:
        self.node = node
        self.op = op = node._op
        self.attrs = node._attrs
        self.inputs = inputs
        """A register for each filled slot."""
        self.outputs = outputs
        self.frees: list[int] = []
        """The registers that no later step reads."""
        self.uses_handle = op.stateful and any(
            arg.ref or arg.dtype == "resource" for arg in op.signature.inputs
        )
        self.constant_inputs = {at for at, r in enumerate(inputs) if r in constants}
        """The places among `inputs` whose values never change."""
        self._state = state
        self._layout = _layout(node)
        self._guard: Guard | None = None

    @property
    def keywords(self) -> dict[str, Any]:
        """The attrs that aren't inferred, by the names under which a kernel gets them."""
        return self.op.signature.keywords(self.attrs)

    @property
    def takes_plain_inputs(self) -> bool:
        """Whether each of the op's inputs is one tensor, and is present."""
        return self._layout is None

    def is_timed(self, values: list[Any]) -> bool:
        """False if the step will do nothing, or holds steps that are timed instead."""
        return True

    def run(self, values: list[Any], run: Run) -> None:
        """Fill the output registers from the input registers."""
        arrays = [values[register] for register in self.inputs]
        guard = self._guard
        if guard is None or not guard.admits(arrays):
            guard = self._check(arrays)
        context = None
        if self._state is not None:
            seed = fresh_seed() if self.op.random else None
            context = KernelContext(
                self._state,
                run.resources,
                run.deadline,
                run.cancellation,
                True,
                run.session_state,
                seed,
            )
        outputs = guard.call.run(
            arrays if self._layout is None else self._arrange(arrays),
            context,
            run.overrides.get(self.op) if run.overrides else None,
            False,  # numpy is silenced once for the whole run
        )
        if len(outputs) == 1:
            values[self.outputs[0]] = outputs[0]
            return
        for register, array in zip(self.outputs, outputs, strict=True):
            values[register] = array

    def check(self, arrays: list[Any]) -> CheckedCall:
        """The node's call on an array for each of `inputs`."""
        guard = self._guard
        if guard is None or not guard.admits(arrays):
            guard = self._check(arrays)
        return guard.call

    def _check(self, arrays: list[Any]) -> Guard:
        inputs = self._arrange(arrays)
        if any(array is None for array in arrays):
            self._refuse_absent(inputs)
        call = self.op.check(inputs, self.attrs)
        self._guard = guard = Guard(call, arrays, self.constant_inputs)
        return guard

    def _arrange(self, arrays: list[Any]) -> list[Any]:
        if self._layout is None:
            return arrays
        return [None if at is None else arrays[at] for at in self._layout]

    def _refuse_absent(self, inputs: Sequence[Any]) -> None:
        for arg, entry in zip(self.op.signature.inputs, inputs, strict=True):
            is_list = isinstance(entry, list)
            if any(item is None for item in (entry if is_list else [entry])) and (
                is_list or not arg.optional
            ):
                raise InvalidArgumentError(
                    f"{arg.param} is required, but comes from an absent output"
                )


class MutatingStep(Step):
    """Changes a copy, which later steps then read in place of the original.

    The original may be a constant or a feed, or share its memory with any other tensor.
    """

    def run(self, values: list[Any], run: Run) -> None:
        entries = self._arrange([*self.inputs])
        pairs = zip(self.op.signature.inputs, entries, strict=True)
        for register in {*flatten([entry for arg, entry in pairs if arg.mutable])}:
            if values[register] is not None:
                values[register] = values[register].copy()
        super().run(values, run)


class ConstantStep(Step):
    """A constant that has control inputs or is changed; any other needs no step."""

    def __init__(self, node: Node, *arguments: Any) -> None:
        super().__init__(node, *arguments)
        self._value = constant_value(node)

    def run(self, values: list[Any], run: Run) -> None:
        values[self.outputs[0]] = self._value


class PassingStep(Step):
    """Passes on its input: a placeholder's default, or a tensor at a loop's edge."""

    def run(self, values: list[Any], run: Run) -> None:
        arrays = [values[register] for register in self.inputs]
        self.check(arrays)
        values[self.outputs[0]] = arrays[0]


class SwitchStep(Step):
    """Passes its data to the output that the predicate chooses."""

    def run(self, values: list[Any], run: Run) -> None:
        arrays = [values[register] for register in self.inputs]
        self.check(arrays)
        data, predicate = self._arrange(arrays)
        if predicate.size != 1:
            raise InvalidArgumentError(
                f"the predicate must hold one value, got {predicate.size}"
            )
        chosen = int(bool(predicate.item()))
        values[self.outputs[chosen]] = data
        values[self.outputs[1 - chosen]] = DEAD


class MergeStep(Step):
    """Passes on the first live input. A dead control input doesn't stop it."""

    def run(self, values: list[Any], run: Run) -> None:
        arrays = [values[register] for register in self.inputs]
        index = next((at for at, a in enumerate(arrays) if a is not DEAD), None)
        live = None if index is None else arrays[index]
        # The op's checks see a live input in the place of each dead one.
        call = self.check([live if array is DEAD else array for array in arrays])
        if index is None:
            raise InvalidArgumentError("a merge needs at least one input")
        dtype = dtypes.to_numpy(call.types.outputs[1].dtype or "int32")
        values[self.outputs[0]] = live
        values[self.outputs[1]] = np.asarray(index, dtype)


class OpaqueStep(Step):
    """Runs an opaque node with a kernel that its graph supplies."""

    def __init__(self, kernel: OpaqueKernel, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._kernel = kernel

    def run(self, values: list[Any], run: Run) -> None:
        results = self._kernel(self.node, [values[at] for at in self.inputs])
        # An opaque node only knows of the outputs that something reads.
        for register, array in zip(self.outputs, results, strict=False):
            values[register] = array


class RefusingStep(Step):
    """Stands for a node that can't run, on a branch that may not be taken."""

    def run(self, values: list[Any], run: Run) -> None:
        raise UnimplementedError(str(self.node.annot(Refusal)))


class Conditional:
    """A step downstream of a switch, which is skipped when its branch is dead."""

    def __init__(self, step: Step, controls: Sequence[int], outcome: int) -> None:
        self.step = step
        self.node = step.node
        self.frees = step.frees
        self.uses_handle = step.uses_handle
        self._is_merge = isinstance(step, MergeStep)
        self._watched = step.inputs if self._is_merge else [*step.inputs, *controls]
        self._outcome = outcome
        """The register that tells the node's control users whether it is dead."""

    def is_dead(self, values: list[Any]) -> bool:
        dead = [values[register] is DEAD for register in self._watched]
        return bool(dead) and all(dead) if self._is_merge else any(dead)

    def is_timed(self, values: list[Any]) -> bool:
        return not self.is_dead(values) and self.step.is_timed(values)

    def run(self, values: list[Any], run: Run) -> None:
        if self.is_dead(values):
            for register in (*self.step.outputs, self._outcome):
                values[register] = DEAD
        else:
            values[self._outcome] = None  # it may have been dead in the last iteration
            self.step.run(values, run)


STEP_BY_ROLE: dict[str | None, type[Step]] = {
    None: Step,
    "constant": ConstantStep,
    "enter": PassingStep,
    "exit": PassingStep,
    "merge": MergeStep,
    "next_iteration": PassingStep,
    "placeholder": PassingStep,
    "switch": SwitchStep,
}


def raise_at(node: Node, error: Exception) -> NoReturn:
    """Raise any failure as an `OpError` that names the node."""
    if isinstance(error, OpError):
        if error.node is None:  # a fused step names the node itself
            error.op, error.node = node.opcode, node.name
        raise error
    kind = ResourceExhaustedError if isinstance(error, MemoryError) else InternalError
    message = f"{type(error).__name__}: {error}"
    raise kind(message, op=node.opcode, node=node.name) from error


def _layout(node: Node) -> list[int | slice | None] | None:
    """Where each input lies among the filled slots; None if each is the next one."""
    if all(node._args) and all(count is None for count in node._arg_counts):
        return None
    layout: list[int | slice | None] = []
    start = 0
    for entry in input_entries(node, node._args):
        if isinstance(entry, list):
            layout.append(slice(start, start + len(entry)))
            start += len(entry)
        else:
            layout.append(None if entry is None else start)
            start += entry is not None
    return layout
