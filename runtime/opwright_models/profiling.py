"""Measures the time that each op of a graph takes."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from opwright_runtime import Graph, Node, Output, Session, fresh_state
from opwright_runtime.arrays.dtypes import Array


class OpTime(NamedTuple):
    opcode: str
    nodes: int
    seconds: float


def profile(
    graph: Graph, fetches: Sequence[Output | Node], feeds: Mapping[Output, Array]
) -> list[OpTime]:
    """The ops of one run, slowest first.

    Run the graph once before, or the times include importing and compiling kernels.
    """
    times: dict[str, dict[Node, float]] = defaultdict(lambda: defaultdict(float))

    def record(node: Node, seconds: float) -> None:
        times[node.opcode][node] += seconds

    with fresh_state(), Session(graph) as session:
        # A session's first run packs the filters. With state, a second might block.
        if not any(map(graph.is_stateful, graph)):
            session.run(fetches, feeds)
        session.run(fetches, feeds, on_step=record)
    totals = (OpTime(opcode, len(t), sum(t.values())) for opcode, t in times.items())
    return sorted(totals, key=lambda total: -total.seconds)
