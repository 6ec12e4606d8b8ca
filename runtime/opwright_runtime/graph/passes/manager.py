"""Runs passes in turn until none has anything left to do."""

import functools
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import NamedTuple

from ...errors import FailedPreconditionError, InvalidArgumentError
from ..graph import Graph
from ..node import Node, Output
from ..type_checks import require_type

Keep = Iterable[Node | Output | str] | Node | Output
"""What will be fed or fetched, as a session takes it."""
Pass = Callable[[Graph, Collection[Node]], bool]
"""Edits a graph, leaves the given nodes in place, and says if it changed anything."""


class PassReport(NamedTuple):
    """One run of a pass that changed the graph."""

    name: str
    nodes_before: int
    nodes_after: int


def run_passes(
    graph: Graph, passes: Sequence[Pass], keep: Keep, *, max_rounds: int = 50
) -> list[PassReport]:
    """Repeat `passes`, in order, until a whole round changes nothing."""
    if max_rounds < 1:
        raise InvalidArgumentError(f"max_rounds must be at least 1, got {max_rounds}")
    # By name, so that a pass may put a new node in a kept one's place.
    names = [node.name for node in kept_nodes(graph, keep)]
    reports: list[PassReport] = []
    settled = 0
    for _ in range(max_rounds):
        settled = len(reports)
        for rewrite in passes:
            before = len(graph)
            changed = rewrite(graph, kept_nodes(graph, names))
            if changed is None:
                raise TypeError(
                    f"pass {_name_of(rewrite)} must return whether it changed the graph"
                )
            if changed:
                reports.append(PassReport(_name_of(rewrite), before, len(graph)))
        if len(reports) == settled:
            return reports
    busy = ", ".join(report.name for report in reports[settled:])
    raise FailedPreconditionError(
        f"the graph was still being changed after {max_rounds} rounds, by {busy}"
    )


def kept_nodes(graph: Graph, keep: Keep) -> Collection[Node]:
    """The nodes that `keep` refers to, in its order."""
    require_type(graph, Graph, "a pass needs a Graph")
    require_type(keep, Node | Output | Iterable, "keep must hold nodes or outputs")
    nodes = (
        (
            graph.node(item)
            if isinstance(item, Node) or (isinstance(item, str) and item in graph)
            else graph.output(item).node
        )
        for item in ([keep] if isinstance(keep, Node | Output | str) else keep)
    )
    return dict.fromkeys(nodes).keys()


def _name_of(rewrite: object) -> str:
    while isinstance(rewrite, functools.partial):
        rewrite = rewrite.func
    return getattr(rewrite, "__name__", type(rewrite).__name__)
