"""A graph's inputs and outputs, and the scaffolding that holds them during passes."""

from collections.abc import Iterable, Sequence
from typing import TypeAlias

import opwright_tf as ops
from opwright_runtime import Graph, Node, Output
from opwright_runtime.errors import OpError
from opwright_runtime.graph import OpaqueNode

from .passes.edits import has_role, redirect, substitute, to_identity
from .saved_models.meta_graphs import Signatures

Tensor: TypeAlias = Output | Node | str


def placeholders(graph: Graph) -> list[Output]:
    """What a run can be fed, with or without a default."""
    return [graph.output(node) for node in graph if has_role(node, "placeholder")]


def likely_outputs(graph: Graph) -> list[Output]:
    """Those of a SavedModel, else the first of each computed node that nothing needs."""
    if promised := [t for t in signature_targets(graph) if isinstance(t, Output)]:
        return promised
    ends = [n for n in graph if graph.outputs_of(n) and not graph.successors(n)]
    computed = [n for n in ends if not has_role(n, "placeholder", "constant")]
    found: list[Output] = []
    for node in computed or ends:
        first = node.outputs[0]
        found += first if isinstance(first, list) else [first]
    return found


def signature_targets(graph: Graph) -> list[Output | Node]:
    """What the default signature fetches, or else all signatures."""
    signatures = graph.annot(Signatures) or Signatures()
    names = [signatures.default] if signatures.default else signatures
    tensors = (tensor for name in names for tensor in signatures[name].outputs.values())
    try:
        return find_targets(graph, tensors)
    except OpError:  # the graph has been edited
        return []


def find_targets(graph: Graph, tensors: Iterable[Tensor]) -> list[Output | Node]:
    """Each tensor, or node without outputs, as a session would read a fetch."""
    found: list[Output | Node] = []
    for tensor in tensors:
        name = tensor if isinstance(tensor, str) else tensor.name
        is_action = name in graph and not graph.outputs_of(graph.node(name))
        found.append(graph.node(name) if is_action else graph.output(name))
    return list(dict.fromkeys(found))


class Boundary:
    """Cuts a graph at its inputs, and pins its outputs, so passes needn't know them.

    To a pass, an output is a tensor with one more reader, and an input is a tensor
    whose value can't be known.
    """

    def __init__(
        self, graph: Graph, inputs: Sequence[Output], outputs: Sequence[Output | Node]
    ) -> None:
        self._graph = graph
        tensors = [output for output in outputs if isinstance(output, Output)]
        self._output_names = [(output.node.name, output.index) for output in tensors]
        self._sink = OpaqueNode(graph, "Outputs", tensors, output_count=0)
        self._stand_ins: dict[Node, str] = {}
        """For each, its input by name, since a pass may replace that node."""

        # A node stays itself where no other could answer to the name.
        kept = [output for output in outputs if isinstance(output, Node)]
        kept += [t.node for t in tensors if t.index or isinstance(t.node, ops.Identity)]
        self._kept = [node.name for node in (self._sink, *kept)]
        self._kept += [output.node.name for output in inputs]
        self._cut(inputs, actions=[n for n in outputs if isinstance(n, Node)])

    @property
    def keep(self) -> list[str]:
        """The nodes that passes must leave in place."""
        return [*self._kept, *(node.name for node in self._stand_ins)]

    @property
    def scaffolding(self) -> int:
        """How many of the graph's nodes are only there until `finish`."""
        return 1 + len(self._stand_ins)

    def finish(self) -> None:
        """Take the scaffolding down, and give each output its name back."""
        graph = self._graph
        for stand_in, name in self._stand_ins.items():
            redirect(graph.output(stand_in), graph.output(name))
        sources = self._sink.inputs
        graph.remove(self._sink, *self._stand_ins)
        for (name, index), source in zip(self._output_names, sources, strict=True):
            if source is not None and source.name != f"{name}:{index}":
                if name in graph:
                    graph.node(name).name = graph.unique_name(name)
                ops.Identity(graph, source, name=name)

    def _cut(self, inputs: Sequence[Output], actions: Sequence[Node]) -> None:
        graph = self._graph
        fed = set(inputs)
        types = {output: graph.infer(output) for output in inputs}
        for output in inputs:
            if not has_role(output.node, "placeholder"):
                stand_in: Node = OpaqueNode(graph, "Input")
                graph.declare_dtype(stand_in, types[output].dtype)
                redirect(output, graph.output(stand_in))
                self._stand_ins[stand_in] = output.name
        cuts = [(node, graph.output(name)) for node, name in self._stand_ins.items()]
        needed = set(graph.postorder([self._sink, *actions]))
        for stand_in, output in cuts:
            node, info = output.node, types[output]
            outputs = graph.outputs_of(node)
            # A feed stands for the whole of such a node, even as a control input.
            is_covered = len(outputs) == 1 and not graph.is_stateful(node)
            if info.dtype is None or fed.intersection(outputs) != {outputs[0]}:
                continue
            if node in needed and not is_covered:
                continue
            placeholder = ops.Placeholder(graph, dtype=info.dtype, shape=info.shape)
            redirect(graph.output(stand_in), graph.output(placeholder))
            graph.remove(stand_in)
            del self._stand_ins[stand_in]
            if any(graph.uses(other) for other in outputs):
                # Its other outputs have readers, which only pruning will remove.
                name, node.name = node.name, graph.unique_name(node.name)
                placeholder.name = name
            else:
                substitute(node, placeholder)
        for output in placeholders(graph):
            node = output.node
            if output not in fed and node.arity and (default := node.arg(0)):
                to_identity(node, default)
