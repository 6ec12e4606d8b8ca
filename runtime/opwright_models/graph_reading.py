"""Builds a graph from NodeDefs: those of a GraphDef, or of a function."""

import re
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from opwright_graphdef import Message
from opwright_graphdef.tensor_values import MAX_TENSOR_BYTES, declared_bytes
from opwright_runtime import Dialect, Graph, Node, Output
from opwright_runtime.errors import (
    InvalidArgumentError,
    OpError,
    ResourceExhaustedError,
    UnimplementedError,
)
from opwright_runtime.graph.static_types import empty_slots
from opwright_runtime.model.inference import MAX_OUTPUTS

from .node_reading import ReadNode, read_known, read_opaque

_PORT = re.compile(r"(.*):([0-9]{1,18})", re.DOTALL)


class _Edges(NamedTuple):
    data: list[tuple[str, int]]
    """A node's name and port for each slot. An absent input has an empty name."""
    control: list[str]


class GraphReader:
    """Reads one graph. `spare_bytes` is what its tensors may take, and then have left."""

    def __init__(
        self,
        libraries: Sequence[Dialect],
        producer: int,
        spare_bytes: int = MAX_TENSOR_BYTES,
    ) -> None:
        self.warnings: dict[tuple[str, str], str] = {}
        """By op and text, so that each is given for the first such node only."""
        self.libraries = libraries
        self._producer = producer
        self.graph = Graph()
        self._read: dict[str, ReadNode] = {}
        self._used_ports: dict[str, int] = {}
        # A few bytes can declare any number of values or outputs.
        self.spare_bytes = spare_bytes
        self._spare_outputs = MAX_OUTPUTS

    def read(self, nodes: Sequence[Message], results: Iterable[str] = ()) -> Graph:
        """`results` are tensors that must exist, though no node may read them."""
        edges = [_split_inputs(node.input) for node in nodes]
        entries = (*edges, _split_inputs(results))
        for name, port in (pair for entry in entries for pair in entry.data):
            self._used_ports[name] = max(self._used_ports.get(name, 0), port + 1)
        for step in (self._charge_tensors, self._create, self._connect):
            for node, entry in zip(nodes, edges, strict=True):
                try:
                    step(node, entry)
                except OpError as error:
                    error.op, error.node = node.op, node.name
                    raise
        return self.graph

    def _charge_tensors(self, message: Message, edges: _Edges) -> None:
        for value in message.attr.values():
            tensors = [value.tensor] if value.HasField("tensor") else value.list.tensor
            size = sum(map(declared_bytes, tensors))
            self.spare_bytes -= size
            if self.spare_bytes < 0:
                raise ResourceExhaustedError(
                    f"it declares a tensor of {size:,} bytes, which is too large: "
                    "the limit for all of a graph's tensors is 2 GiB"
                )

    def _create(self, message: Message, edges: _Edges) -> None:
        read = self._create_known(message, len(edges.data))
        if read is None:
            count = self._used_ports.get(message.name, 1)
            if "_output_shapes" in message.attr:
                count = max(count, len(message.attr["_output_shapes"].list.shape))
            read = read_opaque(self.graph, message, len(edges.data), count)
        self._read[message.name] = read
        outputs = self.graph.outputs_of(read.node)
        for output, dtype in zip(outputs, read.output_dtypes, strict=True):
            self.graph.declare_dtype(output, dtype)
        self._spare_outputs -= len(outputs) - 1
        if self._spare_outputs < 0:
            raise ResourceExhaustedError(
                f"a graph may have at most {MAX_OUTPUTS:,} more outputs than nodes"
            )

    def _create_known(self, message: Message, input_count: int) -> ReadNode | None:
        library = next((each for each in self.libraries if message.op in each), None)
        if library is None:
            return None
        node_class = library.node_class(message.op)
        producer = self._producer
        try:
            read = read_known(self.graph, message, node_class, input_count, producer)
        except UnimplementedError as error:
            self._warn(message, f"{error.message}, so the node is opaque")
            return None
        known = Graph.signature_of(node_class).attrs
        for name in sorted(message.attr):
            if name not in known and not name.startswith("_"):
                self._warn(message, f"the op has no attr {name!r}; runs ignore it")
        return read

    def _warn(self, message: Message, text: str) -> None:
        warning = f"node {message.name!r} ({message.op}): {text}"
        self.warnings.setdefault((message.op, text), warning)

    def _connect(self, message: Message, edges: _Edges) -> None:
        node, wanted_dtypes, _ = self._read[message.name]
        for position, (name, port) in enumerate(edges.data):
            if name:
                output = self._output(name, port)
                self._agree_on_dtype(output, wanted_dtypes[position])
                self.graph.set_arg(node, position, output)
        for label in empty_slots(node):
            raise InvalidArgumentError(f"its input {label} is blank")
        for name in edges.control:
            self.graph.add_control_edge(self._node(name, "control input"), node)

    def _node(self, name: str, kind: str) -> Node:
        if name not in self._read:
            raise InvalidArgumentError(f"its {kind} {name!r} is not in the graph")
        return self._read[name].node

    def _output(self, name: str, port: int) -> Output:
        self._node(name, "input")
        return self.graph.output(f"{name}:{port}")

    def _agree_on_dtype(self, output: Output, wanted: str | None) -> None:
        """Only its readers tell the dtype of an opaque node's output."""
        stated = self._read[output.node.name].output_dtypes
        if wanted is None or stated[output.index] == wanted:
            return
        if stated[output.index] is not None:
            raise InvalidArgumentError(
                f"its input {output.name!r} must be {wanted}, "
                f"got {stated[output.index]}"
            )
        stated[output.index] = wanted
        self.graph.declare_dtype(output, wanted)


def _split_inputs(inputs: Iterable[str]) -> _Edges:
    edges = _Edges([], [])
    for text in inputs:
        if text.startswith("^"):
            edges.control.append(text[1:])
        elif match := _PORT.fullmatch(text):
            edges.data.append((match[1], int(match[2])))
        else:
            edges.data.append((text, 0))
    return edges
