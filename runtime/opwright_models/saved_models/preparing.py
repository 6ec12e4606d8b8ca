"""Turns a SavedModel's graph into one that holds all its state as constants."""

from collections.abc import Collection, Iterable, Sequence
from itertools import pairwise
from pathlib import Path

from opwright_graphdef import Message
from opwright_runtime import Graph, Node
from opwright_runtime.graph.builtin import Refusal

from ..function_library import drop_unused_functions
from ..passes.calls import inline_calls
from ..passes.edits import const, slots_of
from .assets import Assets
from .counters import skip_idle_counters
from .file_reads import embed_files
from .freezing import freeze
from .meta_graphs import Signatures, init_names, node_name
from .resources import is_variable, resource_of
from .setup import Setup
from .tables import fill_tables, wait_for


def prepare(graph: Graph, meta: Message, folder: Path, spare_bytes: int) -> None:
    signatures = graph.annot(Signatures) or Signatures()
    promised = {
        node_name(tensor)
        for signature in signatures.values()
        for tensor in (*signature.inputs.values(), *signature.outputs.values())
    }
    saver = meta.saver_def
    _remove(graph, _needed_by(graph, [saver.save_tensor_name]), promised)
    # So each use of a variable or a table is in plain sight.
    inline_calls(graph)

    assets = Assets(meta, folder, spare_bytes)
    restore = _needed_by(graph, [saver.restore_op_name])
    setup = Setup(graph, meta, assets, restore, _needed_by(graph, init_names(meta)))
    setup.run()
    _keep_deferred(graph, setup, set(_needed_by(graph, promised)))
    _remove(graph, setup.nodes, promised)
    fill_tables(graph, setup.table_of)

    values = {}
    for node in filter(is_variable, graph):
        if (value := setup.value_of(node)) is not None:
            values[node] = value
        else:
            node.annot(_why_unset(setup.deferred.causes.get(resource_of(node))))
    skip_idle_counters(graph, values, signatures)
    freeze(graph, values)
    embed_files(_needed_by(graph, promised), promised, assets)
    graph.remove(*(n for n in graph if _is_initializer(n) and n.name not in promised))
    drop_unused_functions(graph)


def _needed_by(graph: Graph, tensors: Iterable[str]) -> list[Node]:
    names = (name for name in map(node_name, tensors) if name in graph)
    return graph.postorder([graph.node(name) for name in names])


def _remove(graph: Graph, nodes: Sequence[Node], promised: Collection[str]) -> None:
    """Remove those of some nodes that nothing else needs, variables aside."""
    inside = set(nodes)
    spared = [
        node
        for node in nodes
        if is_variable(node)
        or node.name in promised
        or not inside.issuperset(graph.successors(node))
    ]
    graph.remove(*inside.difference(graph.postorder(spared)))


def _keep_deferred(graph: Graph, setup: Setup, served: Collection[Node]) -> None:
    """Leaves it to each run to set up the tables and the like that the loader can't."""
    deferred = setup.deferred
    for node in setup.nodes:
        if node not in deferred.nodes or node in served:
            continue
        for position, slot in enumerate(slots_of(node)):
            if slot in setup.computed:
                graph.set_arg(node, position, const(graph, setup.computed[slot]))
        for before in graph.control_inputs(node):
            if before not in deferred.nodes:
                graph.remove_control_edge(before, node)
    changes = {r: nodes for r, nodes in deferred.changes.items() if not r.is_variable}
    for nodes in changes.values():
        for before, after in pairwise(nodes):  # the init op's follow the restore op's
            if after not in graph.postorder([before]):
                graph.add_control_edge(before, after)
    wait_for(graph, changes)


def _why_unset(unknown_ops: Collection[str] | None) -> Refusal:
    if not unknown_ops:
        return Refusal(
            "neither the checkpoint nor the init op gives this variable a value"
        )
    return Refusal(
        "the restore or init op sets this variable with what can't run here: "
        + ", ".join(sorted(unknown_ops))
    )


def _is_initializer(node: Node) -> bool:
    """Whether it is a variable's own first assignment, which nothing waits for."""
    if node.annot(Refusal) is None or node.graph.successors(node):
        return False
    return any(node.name.startswith(f"{x.node.name}/") for x in slots_of(node)[:1])
