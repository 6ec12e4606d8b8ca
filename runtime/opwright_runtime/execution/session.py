"""Runs parts of a graph, and keeps the state of its stateful nodes between runs."""

import numbers
import threading
import time
from collections.abc import Hashable, Iterable, Mapping
from typing import Any, Self, cast

from ..arrays.tensors import TensorLike
from ..calls.overrides import current_overrides
from ..calls.state import Cancellation, Store, current_scope
from ..errors import CancelledError, InvalidArgumentError
from ..graph.graph import Graph
from ..graph.node import Node, Output
from ..graph.type_checks import require_type
from .planning import Site, Tensor, make_plan
from .running import Plan, execute
from .steps import Run, StepHook

_MAX_PLANS = 64


class Session:
    """Runs a graph. Several threads may call `run` at once."""

    def __init__(self, graph: Graph) -> None:
        require_type(graph, Graph, "a session needs a Graph")
        self._graph = graph
        self._plans: tuple[int, dict[Hashable, Plan]] = (graph._version, {})
        self._states = Store()
        self._resources = current_scope().resources
        self._cancellation = Cancellation()

    @property
    def graph(self) -> Graph:
        return self._graph

    def run(
        self,
        fetches: Iterable[Output | Node | str] | Output | Node,
        feeds: Mapping[Any, TensorLike] | None = None,
        *,
        timeout: float | None = None,
        on_step: StepHook | None = None,
    ) -> list[Any]:
        """Run what `fetches` need, and return a list with an array for each.

        A fetch, or a key of `feeds`, is an output, a node or a name such as "x:0". A
        node stands for its first output, and one without outputs gives None.
        `timeout` is in seconds. `on_step` is called with each node that has run and the
        seconds that it took; nodes that are fused count as one.
        """
        if self._cancellation.cancelled:
            raise CancelledError("the session is closed")
        if feeds is None:
            feeds = {}
        elif type(feeds) is not dict and not isinstance(feeds, Mapping):
            raise TypeError(f"feeds must be a mapping, got {type(feeds).__name__}")
        run = Run(
            current_overrides(),
            self._resources,
            self._states,
            None if timeout is None else _deadline(timeout),
            self._cancellation,
            on_step,
        )
        plan = self._plan(_as_tuple(fetches), tuple(feeds), run)
        return execute(plan, feeds.values(), run)

    def close(self) -> None:
        """Drop the session's state. Blocked and later runs raise `CancelledError`."""
        self._cancellation.cancel()
        self._plans = (self._graph._version, {})
        self._states = Store()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _plan(
        self, fetches: tuple[Tensor, ...], feeds: tuple[Tensor, ...], run: Run
    ) -> Plan:
        version, plans = self._plans
        if version != self._graph._version:
            plans = {}
            self._plans = (self._graph._version, plans)
        key = (fetches, feeds, *run.overrides)
        plan = plans.get(key)
        if plan is None:
            site = Site(self._graph, self._states)
            plan = make_plan(self._graph, fetches, feeds, run.overrides, site)
            if len(plans) >= _MAX_PLANS:
                plans.clear()
            plans[key] = plan
        return plan


def _as_tuple(fetches: Iterable[Tensor] | Output | Node) -> tuple[Tensor, ...]:
    if type(fetches) is dict:  # its keys would be taken for names
        raise TypeError("fetches must be a list, got dict")
    is_one = isinstance(fetches, Tensor) or not hasattr(fetches, "__iter__")
    items: tuple[Any, ...] = (fetches,) if is_one else tuple(cast(Any, fetches))
    for item in items:
        require_type(item, Tensor, "a fetch must be an output, a node or a name")
    return items


def _deadline(timeout: float) -> float | None:
    if not isinstance(timeout, numbers.Real) or not float(timeout) >= 0:
        raise InvalidArgumentError(
            f"timeout must be 0 or more seconds, got {timeout!r}"
        )
    seconds = float(timeout)
    return time.monotonic() + seconds if seconds < threading.TIMEOUT_MAX else None
