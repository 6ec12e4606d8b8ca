"""Simplifies a graph for inference."""

from collections.abc import Iterable, Sequence

from opwright_runtime import Graph
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.execution.obstacles import Obstacles
from opwright_runtime.graph import Constant
from opwright_runtime.graph.builtin import Refusal
from opwright_runtime.graph.passes import Pass, PassReport, fold_constants, run_passes
from opwright_runtime.graph.passes.manager import kept_nodes
from opwright_runtime.graph.type_checks import require_type

from .bodies import simplify_bodies
from .boundary import Boundary, Tensor, find_targets, likely_outputs, signature_targets
from .function_library import drop_unused_functions
from .passes.batch_norms import fold_batch_norms
from .passes.branches import resolve_branches
from .passes.calls import MAX_NODES, inline_calls
from .passes.control_edges import drop_idle_control_edges
from .passes.edits import const, inherit_control_inputs, substitute
from .passes.identities import remove_identities
from .passes.known_shapes import fold_known_shapes
from .passes.pruning import prune
from .saved_models.meta_graphs import Signatures

# Dead readers would block a fold, so pruning comes before it as well as first.
PASSES: tuple[Pass, ...] = (
    prune,
    inline_calls,
    drop_idle_control_edges,
    remove_identities,
    resolve_branches,
    fold_known_shapes,
    fold_constants,
    prune,
    fold_batch_norms,
)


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
    wanted: Sequence[Tensor]
    if outputs is None:
        wanted = signature_targets(graph) or likely_outputs(graph)
    else:
        wanted = _listed(outputs)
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
    obstacles = Obstacles(graph)
    blocked = obstacles.within(graph)
    if any(node.annot(Refusal) for node in blocked):
        raise obstacles.error(blocked)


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
            standard = const(graph, node.value)
            inherit_control_inputs(standard, [node])
            substitute(node, standard)
