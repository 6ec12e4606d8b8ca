"""The units of a plan. A step reads and writes numbered cells of a run's values."""

from collections.abc import Container, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from .. import dtypes, results
from ..errors import InvalidArgumentError
from ..linking import Kernel
from ..op import Checked, Op
from ..state import Cancellation, KernelContext, Store
from .node import Node
from .static_types import constant_value, input_entries

DEAD: Any = object()
"""The value of a switch's output that was not chosen, and of all that needs it."""

_MAX_REMEMBERED_ELEMENTS = 64


class Run(NamedTuple):
    """What all the steps of one run share."""

    overrides: Mapping[Op[Any], Kernel]
    resources: Store
    deadline: float | None
    cancellation: Cancellation


class _Verdict(NamedTuple):
    """A check's outcome, with all that it depended on."""

    types: list[Any]
    values: tuple[tuple[int, bytes], ...]
    overrides: object
    kernel: Kernel
    checked: Checked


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
        """A cell for each filled slot."""
        self.outputs = outputs
        self.frees: list[int] = []
        """The cells that no later step reads."""
        self.uses_handle = op.stateful and any(
            arg.ref or arg.dtype == "resource" for arg in op.signature.inputs
        )
        self._constants = constants
        self._state = state
        self._keywords = op.signature.keywords(node._attrs)
        self._layout = _layout(node)
        self._verdict: _Verdict | None = None

    def run(self, values: list[Any], run: Run, arrays: list[Any] | None = None) -> None:
        """Fill the output cells, from the input cells unless `arrays` stand in."""
        if arrays is None:
            arrays = [values[cell] for cell in self.inputs]
        inputs = arrays if self._layout is None else self._arrange(arrays)
        types = [None if a is None else (a.dtype, a.shape) for a in arrays]
        verdict = self._verdict
        if (
            verdict is None
            or verdict.types != types
            or verdict.overrides is not run.overrides
            or (verdict.values and not _same_values(verdict, arrays))
        ):
            verdict = self._check(arrays, inputs, types, run)
        if self._state is None:
            result = verdict.kernel(*inputs, **self._keywords)
        else:
            context = KernelContext(
                self._state, run.resources, run.deadline, run.cancellation, True
            )
            result = verdict.kernel(context, *inputs, **self._keywords)
        checked = verdict.checked
        if type(result) is np.ndarray and result.dtype is checked.only_dtype:
            values[self.outputs[0]] = result
        else:
            self._store(values, checked, result)

    def _store(self, values: list[Any], checked: Checked, result: object) -> None:
        flat = results.flatten_result(self.op.signature, checked.types, result)
        for cell, array in zip(self.outputs, flat, strict=True):
            values[cell] = array

    def _kernel(self, checked: Checked) -> Kernel:
        return self.op.kernel_for(checked)

    def _arrange(self, arrays: list[Any]) -> list[Any]:
        return [None if at is None else arrays[at] for at in self._layout or ()]

    def _check(
        self, arrays: list[Any], inputs: list[Any], types: list[Any], run: Run
    ) -> _Verdict:
        if None in types:
            self._refuse_absent(inputs)
        checked = self.op.check(inputs, self.attrs)
        positions = [at for at, array in enumerate(arrays) if array is not None]
        varying = [
            positions[index]
            for index in checked.values_read
            if self.inputs[positions[index]] not in self._constants
        ]
        verdict = _Verdict(types, (), run.overrides, self._kernel(checked), checked)
        if all(_can_remember(arrays[position]) for position in varying):
            values = tuple((at, arrays[at].tobytes()) for at in varying)
            self._verdict = verdict._replace(values=values) if values else verdict
        return verdict

    def _refuse_absent(self, inputs: Sequence[Any]) -> None:
        for arg, entry in zip(self.op.signature.inputs, inputs, strict=True):
            is_list = isinstance(entry, list)
            if any(item is None for item in (entry if is_list else [entry])) and (
                is_list or not arg.optional
            ):
                raise InvalidArgumentError(
                    f"{arg.param} is required, but comes from an absent output"
                )


class RoleStep(Step):
    """A node that the session computes itself, as its op's role describes."""

    def _kernel(self, checked: Checked) -> Kernel:
        return lambda *inputs, **attrs: inputs


class PlaceholderStep(RoleStep):
    """An unfed placeholder, which passes on its input."""

    def _store(self, values: list[Any], checked: Checked, result: Any) -> None:
        values[self.outputs[0]] = result[0]


class ConstantStep(Step):
    """A constant that has control inputs; any other needs no step."""

    def __init__(self, node: Node, *arguments: Any) -> None:
        super().__init__(node, *arguments)
        self._value = constant_value(node)

    def run(self, values: list[Any], run: Run, arrays: list[Any] | None = None) -> None:
        values[self.outputs[0]] = self._value


class SwitchStep(RoleStep):
    def _store(self, values: list[Any], checked: Checked, result: Any) -> None:
        data, predicate = result
        if predicate.size != 1:
            raise InvalidArgumentError(
                f"the predicate must hold one value, got {predicate.size}"
            )
        chosen = int(bool(predicate.item()))
        values[self.outputs[chosen]] = data
        values[self.outputs[1 - chosen]] = DEAD


class MergeStep(RoleStep):
    """Passes on the first live input. A dead control input doesn't stop it."""

    def run(self, values: list[Any], run: Run, arrays: list[Any] | None = None) -> None:
        arrays = [values[cell] for cell in self.inputs]
        # The op's checks see a live input in the place of each dead one.
        live = next((array for array in arrays if array is not DEAD), None)
        super().run(values, run, [live if a is DEAD else a for a in arrays])

    def _store(self, values: list[Any], checked: Checked, result: Any) -> None:
        live = (n for n, cell in enumerate(self.inputs) if values[cell] is not DEAD)
        index = next(live, None)
        if index is None:
            raise InvalidArgumentError("a merge needs at least one input")
        dtype = dtypes.to_numpy(checked.types.outputs[1].dtype or "int32")
        values[self.outputs[0]] = result[0][index]
        values[self.outputs[1]] = np.asarray(index, dtype)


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
        """The cell that tells the node's control users whether it is dead."""

    def is_dead(self, values: list[Any]) -> bool:
        dead = [values[cell] is DEAD for cell in self._watched]
        return bool(dead) and all(dead) if self._is_merge else any(dead)

    def run(self, values: list[Any], run: Run) -> None:
        if self.is_dead(values):
            for cell in (*self.step.outputs, self._outcome):
                values[cell] = DEAD
        else:
            self.step.run(values, run)


STEP_BY_ROLE: dict[str | None, type[Step]] = {
    None: Step,
    "constant": ConstantStep,
    "merge": MergeStep,
    "placeholder": PlaceholderStep,
    "switch": SwitchStep,
}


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


def _can_remember(array: dtypes.Array) -> bool:
    return array.size <= _MAX_REMEMBERED_ELEMENTS and not array.dtype.hasobject


def _same_values(verdict: _Verdict, arrays: Sequence[Any]) -> bool:
    return all(arrays[at].tobytes() == data for at, data in verdict.values)
