"""Replaces the nodes of a signature that read one of the model's files on every run."""

from collections.abc import Collection, Iterable

import numpy as np

import opwright_tf as ops
from opwright_graphdef import MalformedFileError
from opwright_kernels.tables.hash_tables import Table
from opwright_runtime import Node, Output
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.graph import OpaqueNode
from opwright_runtime.graph.builtin import Refusal
from opwright_runtime.graph.traversal import postorder, producers

from ..passes.edits import const, constant_of, on_branches, slots_of, source_of
from .assets import Assets
from .freezing import replace
from .tables import import_entries
from .vocabularies import TEXT_INITIALIZER, read_vocabulary


def embed_files(
    needed: Iterable[Node], promised: Collection[str], assets: Assets
) -> None:
    """A file that can't be read fails only the runs that need it."""
    for node in needed:
        is_reader = node.opcode in ("ReadFile", TEXT_INITIALIZER)
        if not (is_reader and isinstance(node, OpaqueNode) and node.arity):
            continue
        filename = slots_of(node)[-1]
        if any(each.name in promised for each in postorder([filename.node], producers)):
            continue  # a caller may feed another path
        if (path := _path_in(source_of(filename), assets)) is not None:
            try:
                _embed(node, path, assets)
            except (MalformedFileError, OSError) as error:
                node.annot(Refusal(error))


def _path_in(filename: Output, assets: Assets) -> Array | None:
    if filename.name in assets.paths:
        return np.array(assets.paths[filename.name], object)
    return constant_of(filename)


def _embed(node: Node, path: Array, assets: Assets) -> None:
    graph, first = node.graph, slots_of(node)[0]
    if node.opcode == "ReadFile":
        content = const(graph, np.array(assets.read(assets.locate(path)), object))
        if first.node in on_branches(graph):
            graph.add_control_edge(first.node, content)
        replace(node, content)
    elif isinstance(table := source_of(first).node, ops.HashTableV2):
        types = table.key_dtype, table.value_dtype
        entries = read_vocabulary(node, path, assets, *types)
        replace(node, import_entries(first, Table(*types, False, entries)))
