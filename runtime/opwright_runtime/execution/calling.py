"""The step of a node that has `func` attrs, whose kernel may call those functions."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..arrays.tensors import TensorLike
from ..attr_types import Func
from ..calls.functions import function_caller
from ..errors import InvalidArgumentError, NotFoundError, OpError
from ..graph.functions import Function
from ..graph.graph import Graph
from .running import Plan, refuse_dead, to_feed
from .stepping import give_up_if_due, run_steps
from .steps import MutatingStep, Run


class _Planned(NamedTuple):
    function: Function
    version: int
    plan: Plan
    plain_dtypes: list[Any]
    """For each input, the dtype of the arrays that it takes without further checks."""


class CallingStep(MutatingStep):
    """Each such step plans a function for itself, at the first call."""

    def __init__(
        self,
        root: Graph,
        plan: Callable[[Function, Run], Plan],
        *arguments: Any,
    ) -> None:
        super().__init__(*arguments)
        self._root = root
        self._plan = plan
        self._planned: dict[str, _Planned] = {}

    def is_timed(self, values: list[Any]) -> bool:
        return False

    def run(self, values: list[Any], run: Run) -> None:
        token = function_caller.set(partial(self._call, run))
        try:
            super().run(values, run)
        finally:
            function_caller.reset(token)

    def _call(self, run: Run, func: Func, inputs: Sequence[TensorLike]) -> list[Array]:
        give_up_if_due(run)
        try:
            _, _, plan, plain_dtypes = planned = self._find(func.name, run)
            if len(inputs) != len(plan.feeds):
                raise InvalidArgumentError(
                    f"the function {func.name!r} takes {len(plan.feeds)} inputs, "
                    f"got {len(inputs)}"
                )
            values = plan.values.copy()
            for at, value in enumerate(inputs):  # feeds have the first registers
                if type(value) is not np.ndarray or value.dtype is not plain_dtypes[at]:
                    port, info = plan.feeds[at]
                    value = to_feed(port.output, info, value)
                values[at] = value
            run_steps(plan.steps, values, run)
            ports = plan.fetches[: len(planned.function.outputs)]
            results: list[Any] = [port and values[port.register] for port in ports]
            refuse_dead(ports, results)
        except OpError as error:
            if error.node is not None:
                error.node = f"{self.node.name}/{error.node}"
            raise
        return results

    def _find(self, name: str, run: Run) -> _Planned:
        function = self._root.functions.get(name)
        if function is None:
            raise NotFoundError(f"the graph has no function {name!r}")
        planned, version = self._planned.get(name), function.graph._version
        if planned is None or planned[:2] != (function, version):
            plan = self._plan(function, run)
            plain = [
                info.dtype and info.shape is None and dtypes.to_numpy(info.dtype)
                for _, info in plan.feeds
            ]
            planned = self._planned[name] = _Planned(function, version, plan, plain)
        return planned
