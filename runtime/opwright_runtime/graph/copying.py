"""Flattens a graph into records and builds it again, for copies and pickles.

Nodes refer to each other by number, so neither depth nor cycles matter.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from ..calls.old_names import stored_value
from .editing import Counts, resize_outputs
from .node import Node
from .type_checks import require_class

if TYPE_CHECKING:
    from .graph import Graph


class Record(NamedTuple):
    node_class: type[Node]
    name: str
    attrs: dict[str, Any]
    args: list[tuple[int, int] | None]
    arg_counts: Counts
    output_counts: Counts
    declared_dtypes: list[str | None]
    control_inputs: list[int]


def flatten(nodes: Iterable[Node]) -> list[Record]:
    numbers = {node: number for number, node in enumerate(nodes)}
    return [
        Record(
            type(node),
            node._name,
            node._attrs,
            [(numbers[arg._node], arg._index) if arg else None for arg in node._args],
            node._arg_counts,
            node._output_counts,
            [output._declared_dtype for output in node._outputs],
            [numbers[before] for before in node._control_inputs],
        )
        for node in numbers
    ]


def rebuild(graph: "Graph", records: Sequence[Record]) -> list[Node]:
    """Add the nodes to a graph in which their names are free."""
    nodes = []
    for record in records:
        node = object.__new__(record.node_class)
        node._start(graph, record.name, record.attrs)
        node._args = [None] * len(record.args)
        node._arg_counts = record.arg_counts
        resize_outputs(node, record.output_counts)
        for output, dtype in zip(node._outputs, record.declared_dtypes, strict=True):
            output._declared_dtype = dtype
        graph._insert(node)
        nodes.append(node)
    for node, record in zip(nodes, records, strict=True):
        for position, arg in enumerate(record.args):
            if arg is not None:
                node._link(position, nodes[arg[0]]._outputs[arg[1]])
        for number in record.control_inputs:
            graph.add_control_edge(nodes[number], node)
    return nodes


def graft(graph: "Graph", source: Collection[Node], prefix: str) -> dict[Node, Node]:
    """Add twins of another graph's nodes, with a prefix to each name.

    `source` is that graph, or some of its nodes with all that they need.
    """
    records = flatten(source)
    start, number = prefix, 0
    while any(start + record.name in graph for record in records):
        number += 1
        start = f"{prefix}{number}/"
    nodes = rebuild(graph, [r._replace(name=start + r.name) for r in records])
    twins = dict(zip(source, nodes, strict=True))
    for node, twin in twins.items():
        twin._annotations = dict(node._annotations)
    return twins


def unpickle(graph_class: "type[Graph]", rows: Sequence[tuple[Any, ...]]) -> "Graph":
    for node_class in {row[0] for row in rows}:
        require_class(node_class, Node, "a pickled node must be of an op's class")
    graph = graph_class()
    rebuild(graph, [_revalidated(Record(*row)) for row in rows])
    return graph


def _revalidated(record: Record) -> Record:
    # This freezes tensors again, and fills in any attr that the op has since gained.
    signature = record.node_class._op.signature
    values = [stored_value(attr, record.attrs) for attr in signature.passed]
    # An input that it has gained is optional and comes last, and is left empty.
    gained = signature.inputs[len(record.arg_counts) :]
    return record._replace(
        attrs=signature.check_attrs(values),
        args=[*record.args, *(None for arg in gained if not arg.is_list)],
        arg_counts=(*record.arg_counts, *(0 if a.is_list else None for a in gained)),
    )
