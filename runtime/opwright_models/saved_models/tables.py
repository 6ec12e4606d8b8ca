"""Puts the contents of a SavedModel's tables and files into its graph, as constants."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress

import numpy as np

import opwright_tf as ops
from opwright_kernels.tables.hash_tables import Table
from opwright_runtime import Graph, Node, Output
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import OpError
from opwright_runtime.graph import OpaqueNode
from opwright_runtime.graph.builtin import Refusal

from ..function_library import functions_used
from ..passes.edits import const, constant_of, is_op, slots_of, source_of
from .assets import Assets
from .freezing import replace
from .resources import TABLES, Resource, may_give_handle, resource_of
from .vocabularies import TEXT_INITIALIZER, read_vocabulary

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
        fillers[resource] = [_import(node, table)]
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


def embed_files(graph: Graph, needed: Collection[Node], assets: Assets) -> None:
    """Replaces the nodes that read a constant path on every run of a signature."""
    for node in needed:
        if not isinstance(node, OpaqueNode) or not slots_of(node):
            continue
        sources = [*map(source_of, slots_of(node))]
        table, path = sources[0].node, _path_in(sources[-1], assets)
        if path is None:
            continue
        if node.opcode == "ReadFile":
            content = assets.read(assets.locate(path))
            replace(node, const(graph, np.array(content, object)))
        elif node.opcode == TEXT_INITIALIZER and isinstance(table, ops.HashTableV2):
            types = table.key_dtype, table.value_dtype
            entries = read_vocabulary(node, path, assets, *types)
            replace(node, _import(slots_of(node)[0], Table(*types, False, entries)))


def _path_in(filename: Output, assets: Assets) -> Array | None:
    if filename.name in assets.paths:
        return np.array(assets.paths[filename.name], object)
    return constant_of(filename)


def _import(handle: Node | Output, table: Table) -> Node:
    node = handle if isinstance(handle, Node) else handle.node
    graph = node.graph
    with np.errstate(over="ignore"):  # a file's number may exceed float32
        keys, values = (const(graph, array) for array in table.to_arrays())
    name = graph.unique_name(f"{node.name}/fill")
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
