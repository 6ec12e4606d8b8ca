"""Takes a list of steps in turn: those of a run, of a function or of a loop's body."""

import time
from collections.abc import Sequence
from typing import Any

from ..errors import CancelledError, DeadlineExceededError
from .steps import DEAD, Conditional, Run, Step, raise_at


def run_steps(steps: Sequence[Step | Conditional], values: list[Any], run: Run) -> None:
    deadline, cancellation, on_step = run.deadline, run.cancellation, run.on_step
    # Giving up after a step has used a handle could lose what it took from a queue.
    may_give_up = True
    for number, step in enumerate(steps):
        try:
            if step.uses_handle:
                may_give_up = False
            elif may_give_up and number and (deadline or cancellation.cancelled):
                give_up_if_due(run)
            if on_step is None or not step.is_timed(values):
                step.run(values, run)
            else:
                start = time.perf_counter()
                step.run(values, run)
                on_step(step.node, time.perf_counter() - start)
        except Exception as error:
            raise_at(step.node, error)
        for register in step.frees:
            values[register] = None


def give_up_if_due(run: Run) -> None:
    if run.cancellation.cancelled:
        raise CancelledError("the session was closed")
    if run.deadline is not None and time.monotonic() > run.deadline:
        raise DeadlineExceededError("the run's timeout has passed")


class LoopStep(Step):
    """Repeats its steps for as long as a live tensor goes on to the next iteration."""

    def __init__(
        self,
        steps: list[Step | Conditional],
        first_only: list[int],
        carried: dict[int, int],
        exits: list[int],
    ) -> None:
        """`carried` maps each register that a merge reads to the one that refills it."""
        inner = [s.step if isinstance(s, Conditional) else s for s in steps]
        written = {r for step in inner for r in step.outputs}.union(carried)
        read = {r: None for step in inner for r in step.inputs if r not in written}
        super().__init__(inner[0].node, [*read], exits, (), None)
        self.uses_handle = any(step.uses_handle for step in steps)
        self.steps = steps
        self.kept = [*read, *exits, *carried.values()]
        """The registers that outlive an iteration."""
        self._first_only = first_only
        self._carried = carried

    def is_timed(self, values: list[Any]) -> bool:
        return False

    def run(self, values: list[Any], run: Run) -> None:
        for register in self._carried:
            values[register] = DEAD
        while True:
            run_steps(self.steps, values, run)
            goes_on = False
            for register, source in self._carried.items():
                values[register] = value = values[source]
                goes_on |= value is not DEAD
            if not goes_on:
                return
            for register in self._first_only:
                values[register] = DEAD
            give_up_if_due(run)
