"""Turns a graph, fetches and feeds into a list of steps over numbered registers."""

from collections.abc import Callable, Container, Sequence
from typing import Any, NamedTuple

from ..calls.op import Op
from ..errors import InvalidArgumentError, OpError
from ..graph.graph import Graph
from ..graph.mutation import around_changes, is_changed
from ..graph.node import Node, Output
from ..graph.static_types import constant_value, types_of
from ..shapes import TensorInfo
from ..state import Store
from .fusing import fuse_steps
from .scheduling import schedule
from .steps import STEP_BY_ROLE, Conditional, MutatingStep, Step

Tensor = Output | Node | str


class Port(NamedTuple):
    """A tensor that goes into or comes out of a run."""

    output: Output
    register: int


class Plan(NamedTuple):
    values: list[Any]
    """The registers at the start of a run: the constants, and None for the rest."""
    feeds: list[tuple[Port, TensorInfo]]
    steps: list[Step | Conditional]
    fetches: list[Port | None]
    """None stands for a node without outputs."""
    stateful: bool


def make_plan(
    graph: Graph,
    fetches: Sequence[Tensor],
    feeds: Sequence[Tensor],
    overridden: Container[Op[Any]],
    state_of: Callable[[Node], Store],
) -> Plan:
    fed: dict[Output, int] = {}
    for output in map(graph.output, feeds):
        if output in fed:
            raise InvalidArgumentError(f"{output.name!r} is fed twice")
        fed[output] = len(fed)
    targets = [_target(graph, fetch) for fetch in fetches]
    roots = [t if isinstance(t, Node) else t._node for t in targets if t not in fed]
    order = schedule(roots, fed, overridden)

    builder = _Builder(fed, state_of)
    for node in order:
        builder.add(node)
    ports = [
        None if isinstance(t, Node) else Port(t, builder.registers[t]) for t in targets
    ]
    fetched = [port.register for port in ports if port]
    unfusable = around_changes(order).union(n for n in order if n._op in overridden)
    steps = fuse_steps(builder.steps, builder.values, fetched, unfusable)
    _free_after_last_use(steps, fetched)
    return Plan(
        builder.values,
        [
            (Port(output, register), graph.infer(output))
            for output, register in fed.items()
        ],
        steps,
        ports,
        any(node._op.stateful for node in order),
    )


def _target(graph: Graph, fetch: Tensor) -> Output | Node:
    if isinstance(fetch, Node) or (isinstance(fetch, str) and fetch in graph):
        node = graph.node(fetch)
        if not node._outputs:
            return node
    return graph.output(fetch)


class _Builder:
    def __init__(
        self, fed: dict[Output, int], state_of: Callable[[Node], Store]
    ) -> None:
        self.values: list[Any] = [None] * len(fed)
        self.registers = dict(fed)
        self.steps: list[Step | Conditional] = []
        self._state_of = state_of
        self._constants: set[int] = set()
        self._maybe_dead: set[int] = set()
        """The registers that may be dead."""
        self._outcomes: dict[Node, int] = {}

    def add(self, node: Node) -> None:
        op = node._op
        outputs = [self._new_register() for _ in node._outputs]
        for output, register in zip(node._outputs, outputs, strict=True):
            self.registers.setdefault(
                output, register
            )  # readers of a fed output get the feed
        if op.role == "constant":
            _check_constant(node)
            if not is_changed(node._outputs[0]):
                self._constants.update(outputs)
            if outputs[0] in self._constants and not node._control_inputs:
                self.values[outputs[0]] = constant_value(node)
                return
        inputs = [self.registers[arg] for arg in node._args if arg is not None]
        state = self._state_of(node) if op.stateful and not op.role else None
        kind = MutatingStep if op.signature.mutates else STEP_BY_ROLE[op.role]
        step = kind(node, inputs, outputs, self._constants, state)
        controls = [
            self._outcomes[n] for n in node._control_inputs if n in self._outcomes
        ]
        conditional = bool(controls) or not self._maybe_dead.isdisjoint(inputs)
        if conditional or op.role == "switch":
            self._maybe_dead.update(outputs)
        if conditional:
            self._outcomes[node] = self._new_register()
            self.steps.append(Conditional(step, controls, self._outcomes[node]))
        else:
            self.steps.append(step)

    def _new_register(self) -> int:
        self.values.append(None)
        return len(self.values) - 1


def _check_constant(node: Node) -> None:
    error: OpError | None = types_of(node).error
    if error is not None:
        raise type(error)(error.message, op=node.opcode, node=node.name)


def _free_after_last_use(steps: Sequence[Step | Conditional], kept: list[int]) -> None:
    needed_later = set(kept)
    for entry in reversed(steps):
        step = entry.step if isinstance(entry, Conditional) else entry
        for register in (*step.outputs, *step.inputs):
            if register not in needed_later:
                needed_later.add(register)
                step.frees.append(register)
