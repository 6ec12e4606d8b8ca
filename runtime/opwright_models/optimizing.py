"""Simplifies a graph for inference."""

import itertools
from collections.abc import Iterable, Sequence

import opwright_tf as ops
from opwright_runtime import Graph
from opwright_runtime.arrays import dtypes
from opwright_runtime.errors import InvalidArgumentError, UnimplementedError
from opwright_runtime.graph import Constant
from opwright_runtime.graph.builtin import Refusal
from opwright_runtime.graph.passes import PassReport, run_passes
from opwright_runtime.graph.passes.manager import kept_nodes
from opwright_runtime.graph.type_checks import require_type

from .bodies import simplify_bodies
from .boundary import Boundary, Tensor, find_targets, likely_outputs
from .function_library import drop_unused_functions, functions_used
from .passes import PASSES
from .passes.calls import MAX_NODES
from .passes.edits import substitute
from .saved_models.meta_graphs import Signatures


def optimize(
    graph: Graph,
    inputs: Iterable[Tensor] | Tensor = (),
    outputs: Iterable[Tensor] | Tensor | None = None,
) -> Graph:
    """A new, simpler graph that gives the same `outputs` for the same `inputs`.

    Both keep their names. `outputs` defaults to the tensors that no node reads. For a
    SavedModel, both default to those of its default signature.
    """
    return optimize_with_reports(graph, inputs, outputs)[0]


def optimize_with_reports(
    graph: Graph,
    inputs: Iterable[Tensor] | Tensor,
    outputs: Iterable[Tensor] | Tensor | None,
) -> tuple[Graph, list[PassReport]]:
    """The new graph, and each step that led to it."""
    require_type(graph, Graph, "optimize needs a Graph")
    fed = [graph.output(tensor).name for tensor in _listed(inputs)]
    wanted = likely_outputs(graph) if outputs is None else _listed(outputs)
    signatures = graph.annot(Signatures)
    if outputs is None and not fed and signatures and signatures.default:
        fed = [*signatures[signatures.default].inputs.values()]
        fed = [name for name in fed if name.partition(":")[0] in graph]
    if not wanted:
        raise InvalidArgumentError("outputs must name at least one tensor")

    result = graph.copy()
    fed_outputs = [result.output(name) for name in dict.fromkeys(fed)]
    boundary = Boundary(result, fed_outputs, find_targets(result, wanted))
    steps = _simplify(result, boundary.keep)
    boundary.finish()
    drop_unused_functions(result)
    _refuse_training(result)

    counts = [len(graph), *(step.nodes_after - boundary.scaffolding for step in steps)]
    reports = [PassReport(s.name, *counts[n : n + 2]) for n, s in enumerate(steps)]
    if counts[-1] != len(result):
        reports.append(PassReport("name_outputs", counts[-1], len(result)))
    return result, reports


def _simplify(graph: Graph, keep: Sequence[str]) -> list[PassReport]:
    # Each level of nested branches or calls can take a round of its own.
    rounds = len(graph) + MAX_NODES
    steps = run_passes(graph, PASSES, keep, max_rounds=rounds)
    before = len(graph)
    if simplify_bodies(graph, kept_nodes(graph, keep), _simplify):
        steps.append(PassReport(simplify_bodies.__name__, before, len(graph)))
        steps += run_passes(graph, PASSES, keep, max_rounds=rounds)
    _make_constants_standard(graph)
    return steps


def _refuse_training(graph: Graph) -> None:
    """What is left of a SavedModel must not need its variables to be variables."""
    if graph.annot(Signatures) is None:
        return
    bodies = (function.graph for function in functions_used(graph, graph).values())
    for node in itertools.chain(graph, *bodies):
        if refusal := node.annot(Refusal):
            raise UnimplementedError(refusal, op=node.opcode, node=node.name)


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
