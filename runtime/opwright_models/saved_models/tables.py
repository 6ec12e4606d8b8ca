"""Puts the contents of a SavedModel's tables into its graph, as constants."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

import opwright_tf as ops
from opwright_kernels.tables.hash_tables import Table
from opwright_runtime import Graph, Node, Output
from opwright_runtime.errors import OpError
from opwright_runtime.graph.builtin import Refusal

from ..function_library import functions_used
from ..passes.edits import const, is_op, slots_of, source_of
from .resources import TABLES, Resource, may_give_handle, resource_of

_CHANGES_A_TABLE = Refusal(
    "it changes a table, but a SavedModel's tables are loaded as constants"
)


def fill_tables(graph: Graph, table_of: Callable[[Node], Table | None]) -> None:
    """Has each table's readers wait for a node that imports what the loader put in it."""
    nodes = [*graph, *_function_nodes(graph, graph)]
    tables = [node for node in nodes if is_op(node, *TABLES)]
    _refuse_changes(graph, nodes, any(is_op(n, "MutableHashTableV2") for n in tables))
    fillers: dict[Resource, list[Node]] = {}
    for node in tables:
        resource = resource_of(node)
        if resource in fillers or not node.graph.uses(node):
            continue
        table = table_of(node)
        if table is None or not table.entries:
            continue
        if resource.container is not None:  # the node may be on a branch
            node = graph.add(type(node), attrs=node.graph.attrs_of(node))
        fillers[resource] = [import_entries(graph.output(node), table)]
    wait_for(graph, fillers)


def wait_for(graph: Graph, changes: Mapping[Resource, Sequence[Node]]) -> None:
    """Has each node that uses a resource wait for the nodes that set it up."""
    if not changes:
        return
    handles = {node: resource_of(node) for node in graph if may_give_handle(node)}
    users: dict[Resource, list[Node]] = defaultdict(list)
    for node in graph:
        if is_op(node, "Identity", "IdentityN"):
            continue
        sources = (source_of(slot).node for slot in slots_of(node))
        used = {handles[source] for source in sources if source in handles}
        inner = (n for n in _function_nodes(graph, [node]) if is_op(n, *TABLES))
        used.update(each for each in map(resource_of, inner) if each.container)
        for resource in used:
            users[resource].append(node)
    for resource, nodes in changes.items():
        earlier = set(graph.postorder(nodes))
        for user in users[resource]:
            for node in () if user in earlier else nodes:
                graph.add_control_edge(node, user)


def import_entries(handle: Output, table: Table) -> Node:
    """A node that fills the table behind `handle` from constants."""
    graph = handle.node.graph
    with np.errstate(over="ignore"):  # a file's number may exceed float32
        keys, values = (const(graph, array) for array in table.to_arrays())
    name = graph.unique_name(f"{handle.node.name}/fill")
    return ops.LookupTableImportV2(graph, handle, keys, values, name=name)


def _function_nodes(graph: Graph, callers: Iterable[Node]) -> Iterator[Node]:
    for caller in callers:
        with suppress(OpError):  # a run that calls the function reports its fault
            for function in functions_used(graph, [caller]).values():
                yield from function.graph


def _refuse_changes(graph: Graph, nodes: Iterable[Node], has_mutable: bool) -> None:
    """A change wouldn't last, since the next run imports the old entries again."""
    edited = set()
    for node in nodes:
        changes = node.opcode in ("LookupTableInsertV2", "LookupTableRemoveV2")
        if has_mutable and is_op(node, "LookupTableImportV2"):
            changes = not is_op(source_of(slots_of(node)[0]).node, "HashTableV2")
        if changes:
            node.annot(_CHANGES_A_TABLE)
            edited.add(node.graph)
    if edited - {graph}:
        for name, function in functions_used(graph, graph).items():
            if function.graph in edited:  # or a copy would read it afresh from the file
                graph.functions[name] = function
