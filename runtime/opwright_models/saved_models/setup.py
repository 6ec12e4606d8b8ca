"""Runs a SavedModel's restore op and then its init op, as TensorFlow's loader does.

They run in a copy of their nodes, with kernels that can change variables and read files.
"""

import math
import os
from collections.abc import Collection, Sequence

import numpy as np

import opwright_tf as ops
from opwright_graphdef import Message
from opwright_kernels.tables.hash_tables import Table, open_table
from opwright_runtime import Graph, Node, Output, Session, fresh_state
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import UnimplementedError
from opwright_runtime.execution.obstacles import Obstacles
from opwright_runtime.graph import OpaqueNode
from opwright_runtime.graph.copying import graft
from opwright_runtime.graph.functions import Library
from opwright_runtime.graph.loops import without_back_edges
from opwright_runtime.graph.traversal import postorder

from ..passes.edits import inherit_control_inputs, slots_of
from .assets import Assets
from .deferring import find_deferred
from .freezing import CARRIERS, rewritten
from .meta_graphs import node_name
from .resources import Resource, declared_type, is_variable, is_writer, resource_of
from .restoring import Checkpoints
from .setup_kernels import Variable, setup_kernels


class Setup:
    """`restore` and `init` are each op with all that it needs, in postorder."""

    def __init__(
        self,
        graph: Graph,
        meta: Message,
        assets: Assets,
        restore: Sequence[Node],
        init: Sequence[Node],
    ) -> None:
        if any(node.opcode in ("Restore", "RestoreSlice") for node in restore):
            raise UnimplementedError("its checkpoint has a format older than 2017's")
        self._graph, self._meta, self._assets = graph, meta, assets
        self._restore, self._init = restore, init
        self._checkpoints = Checkpoints(assets)
        self._variables: dict[Resource, Variable] = {}
        self._copy = Graph()
        self._copy.annot(Library(graph.functions))
        self._copy.annot(setup_kernels(self._variables, self._checkpoints, assets))
        with fresh_state():
            self._session = Session(self._copy)
        self.nodes = [*dict.fromkeys([*restore, *init])]
        prefix = os.fsencode(self._checkpoints.prefix)
        self._paths = {meta.saver_def.filename_tensor_name: prefix, **assets.paths}
        fed = {*map(node_name, self._paths)}
        self.deferred = find_deferred(self.nodes, Obstacles(self._copy), fed)
        self.computed: dict[Output, Array] = {}
        """The tensors that deferred nodes read from the nodes that ran."""

    def run(self) -> None:
        inside = set(self.nodes)
        graft(self._copy, [node for node in self._graph if node in inside], "")
        left_out = [self._copy.node(node.name) for node in self.deferred.nodes]
        for node in left_out:
            for user in self._copy.control_users(node):
                self._copy.remove_control_edge(node, user)
        self._copy.remove(*left_out)
        reads = _read_references(self._copy)

        if not self._restore:
            variables = filter(is_variable, self._graph)
            for node, value in self._checkpoints.by_name(variables, self._meta):
                self._variables[resource_of(node)] = Variable(node, value)
        self._run(self._restore, reads)
        for variable in self._variables.values():
            if variable.value is not None:
                self._checkpoints.require_fit(variable.node, variable.value)
        for node in filter(is_variable, self._init):
            if self.value_of(node) is None:
                self._assets.charge(
                    _declared_bytes(node), f"the variable {node.name!r}"
                )
        self._run(self._init, reads)

    def value_of(self, node: Node) -> Array | None:
        resource = resource_of(node)
        if resource in self.deferred.causes or resource not in self._variables:
            return None
        return self._variables[resource].value

    def table_of(self, node: Node) -> Table | None:
        """What a table node of the graph, or of one of its functions, now holds."""
        resource = resource_of(node)
        if resource in self.deferred.causes:
            return None
        if resource.container is not None:
            twin = self._copy.add(type(node), attrs=node.graph.attrs_of(node))
        elif node.graph is self._graph and node.name in self._copy:
            twin = self._copy.node(node.name)
            for before in self._copy.control_inputs(twin):  # they must not run again
                self._copy.remove_control_edge(before, twin)
        else:
            return None
        return open_table(*self._session.run([twin]))

    def _run(self, nodes: Sequence[Node], references: Collection[str]) -> None:
        deferred, copy, inside = self.deferred.nodes, self._copy, set(nodes)
        done = ops.NoOp(copy)
        for node in inside - deferred:
            if deferred.issuperset(inside.intersection(self._graph.successors(node))):
                copy.add_control_edge(copy.node(node.name), done)
        wanted = {
            slot: copy.output(slot.name)
            for node in nodes
            if node in deferred
            for slot in slots_of(node)
            if slot.node not in deferred and slot.name not in references
        }
        feeds = {
            name: np.array(path, object)
            for name, path in self._paths.items()
            if node_name(name) in copy
        }
        *values, _ = self._session.run([*wanted.values(), done], feeds)
        for slot, value in zip(wanted, values, strict=True):
            if dtypes.kind_of(dtypes.name_of(value.dtype)) != "opaque":
                self.computed[slot] = value


def _declared_bytes(variable: Node) -> int:
    declared = declared_type(variable)
    count = math.prod(size or 0 for size in declared.shape or ())
    return count * dtypes.to_numpy(declared.dtype or "uint8").itemsize


def _read_references(graph: Graph) -> set[str]:
    """Has TensorFlow 1's references pass as handles, and gives their names.

    An op that takes a reference for its value gets a node that reads it.
    """
    references: set[Output] = set()
    for node in postorder(graph, without_back_edges()):
        slots = slots_of(node)
        takes_reference = is_writer(node) or node.opcode in (
            *CARRIERS,
            "IsVariableInitialized",
        )
        for position, slot in enumerate(slots):
            if slot in references and not (takes_reference and position == 0):
                read = OpaqueNode(graph, "ReadVariableOp", [slot])
                inherit_control_inputs(read, [node])
                graph.set_arg(node, position, read)
        if node.opcode in CARRIERS:
            references.update(graph.outputs_of(rewritten(node, CARRIERS)))
        elif node.opcode in ("Variable", "VariableV2") or (
            is_writer(node) and slots[:1] and slots[0] in references
        ):
            references.update(graph.outputs_of(node))
    return {output.name for output in references}
