"""Does to a SavedModel's graph what TensorFlow's loader does to a session."""

from collections.abc import Collection, Iterable
from pathlib import Path

import opwright_tf as ops
from opwright_graphdef import Message
from opwright_runtime import Graph, Node
from opwright_runtime.graph.builtin import Refusal

from ..function_library import drop_unused_functions
from ..passes.calls import inline_calls
from ..passes.edits import is_op, slots_of, source_of
from .counters import skip_idle_counters
from .freezing import freeze, is_variable
from .meta_graphs import INIT_SIGNATURE, read_signatures
from .restoring import initial_values, restored_values

_INIT_COLLECTIONS = ("saved_model_main_op", "legacy_init_op")


def prepare(graph: Graph, meta: Message, folder: Path, spare_bytes: int) -> None:
    signatures = read_signatures(meta)
    graph.annot(signatures)
    promised = {
        _node_name(tensor)
        for signature in signatures.values()
        for tensor in (*signature.inputs.values(), *signature.outputs.values())
    }
    saver = meta.saver_def
    _remove(graph, _nodes(graph, [saver.save_tensor_name]), promised)
    # So each use of a variable, and each value that one is given, is in plain sight.
    inline_calls(graph)
    restore = _nodes(graph, [saver.restore_op_name])
    values = restored_values(
        graph, restore, folder / "variables/variables", spare_bytes
    )
    _remove(graph, restore, promised)
    init = _nodes(graph, _init_names(meta))
    values = initial_values(graph, init) | values
    _fill_tables_first(graph, init)
    skip_idle_counters(graph, values, promised)
    freeze(graph, values)
    graph.remove(*(n for n in graph if _is_initializer(n) and n.name not in promised))
    drop_unused_functions(graph)


def _node_name(tensor: str) -> str:
    return tensor.rpartition(":")[0] or tensor


def _nodes(graph: Graph, tensors: Iterable[str]) -> list[Node]:
    return [graph.node(name) for name in map(_node_name, tensors) if name in graph]


def _init_names(meta: Message) -> list[str]:
    if INIT_SIGNATURE in meta.signature_def:
        return [
            info.name for info in meta.signature_def[INIT_SIGNATURE].outputs.values()
        ]
    found = (key for key in _INIT_COLLECTIONS if key in meta.collection_def)
    return [name for key in found for name in meta.collection_def[key].node_list.value]


def _remove(graph: Graph, ends: list[Node], promised: Collection[str]) -> None:
    """Remove some nodes with all that only they need, variables aside."""
    doomed: set[Node] = set()
    for node in reversed(graph.postorder(ends)):
        is_spared = is_variable(node) or node.name in promised
        if not is_spared and doomed.issuperset(graph.successors(node)):
            doomed.add(node)
    graph.remove(*doomed)


def _fill_tables_first(graph: Graph, init: list[Node]) -> None:
    """Nothing runs the init op here, so a table's readers wait for what fills it."""
    setup = dict.fromkeys(graph.postorder(init))
    fillers: dict[Node, list[Node]] = {}
    for node in setup:
        if node.opcode.startswith(("InitializeTable", "LookupTableImport")):
            for handle in slots_of(node)[:1]:
                fillers.setdefault(source_of(handle).node, []).append(node)
    for table, nodes in fillers.items():
        readers = [use for use in graph.uses(table) if use.node not in setup]
        if readers and is_op(table, "HashTableV2"):
            name = graph.unique_name(f"{table.name}/filled")
            filled = ops.Identity(graph, table, name=name)
            for node in nodes:
                graph.add_control_edge(node, filled)
            for reader, position in readers:
                graph.set_arg(reader, position, filled)


def _is_initializer(node: Node) -> bool:
    """Whether it is a variable's own first assignment, which nothing waits for."""
    if node.annot(Refusal) is None or node.graph.successors(node):
        return False
    return any(node.name.startswith(f"{x.node.name}/") for x in slots_of(node)[:1])
