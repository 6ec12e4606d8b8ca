"""Simplifies a graph for inference."""

from collections.abc import Iterable

import opwright_tf as ops
from opwright_runtime import Graph, dtypes
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.graph import Constant
from opwright_runtime.graph.passes import PassReport, run_passes
from opwright_runtime.mixing import refuse_foreign

from .boundary import Boundary, Tensor, find_targets, likely_outputs
from .passes import PASSES
from .passes.edits import substitute


def optimize(
    graph: Graph,
    inputs: Iterable[Tensor] | Tensor = (),
    outputs: Iterable[Tensor] | Tensor | None = None,
) -> Graph:
    """A new, simpler graph that gives the same `outputs` for the same `inputs`.

    Both keep their names. `outputs` defaults to the tensors that no node reads.
    """
    return optimize_with_reports(graph, inputs, outputs)[0]


def optimize_with_reports(
    graph: Graph,
    inputs: Iterable[Tensor] | Tensor,
    outputs: Iterable[Tensor] | Tensor | None,
) -> tuple[Graph, list[PassReport]]:
    """The new graph, and each step that led to it."""
    if not isinstance(graph, Graph):
        refuse_foreign(graph)
        raise TypeError(f"optimize needs a Graph, got {type(graph).__name__}")
    fed = [graph.output(tensor).name for tensor in _listed(inputs)]
    wanted = likely_outputs(graph) if outputs is None else _listed(outputs)
    if not wanted:
        raise InvalidArgumentError("outputs must name at least one tensor")

    result = graph.copy()
    fed_outputs = [result.output(name) for name in dict.fromkeys(fed)]
    boundary = Boundary(result, fed_outputs, find_targets(result, wanted))
    # Each level of nested branches can take a round of its own.
    steps = run_passes(result, PASSES, boundary.keep, max_rounds=len(result) + 2)
    boundary.finish()
    _make_constants_standard(result)

    counts = [len(graph), *(step.nodes_after - boundary.scaffolding for step in steps)]
    reports = [PassReport(s.name, *counts[n : n + 2]) for n, s in enumerate(steps)]
    if counts[-1] != len(result):
        reports.append(PassReport("name_outputs", counts[-1], len(result)))
    return result, reports


def _listed(tensors: Iterable[Tensor] | Tensor) -> list[Tensor]:
    items = [tensors] if isinstance(tensors, Tensor) else list(tensors)
    for item in items:
        if not isinstance(item, Tensor):
            raise TypeError(
                f"expected an output, a node or a name, got {type(item).__name__}"
            )
    return items


def _make_constants_standard(graph: Graph) -> None:
    """So that the graph is the same before a save as after a load."""
    for node in graph:
        if isinstance(node, Constant):
            dtype = dtypes.name_of(node.value.dtype)
            const = ops.Const(graph, value=node.value, dtype=dtype)
            for before in graph.control_inputs(node):
                graph.add_control_edge(before, const)
            substitute(node, const)
