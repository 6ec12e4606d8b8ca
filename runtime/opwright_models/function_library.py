"""The functions of a file, each read when it is first used.

A SavedModel may hold hundreds that no signature calls, such as those for training.
"""

import copy
import warnings
from collections.abc import Iterable, Iterator, MutableMapping, Sequence
from typing import Any, NamedTuple

from opwright_graphdef import FunctionDef, Message, NodeDef, OpDef
from opwright_runtime import Dialect, Graph, Node
from opwright_runtime.errors import OpError
from opwright_runtime.graph import Function, OpaqueNode
from opwright_runtime.graph.functions import funcs_of

from .function_reading import read_function
from .graph_reading import GraphReader
from .stored import StoredNode


class _Entry(NamedTuple):
    message: bytes | None
    """None for a function that the file didn't have."""
    function: Function | None = None
    version: int = -1
    """That of the function's graph when it was read."""

    @property
    def is_as_stored(self) -> bool:
        return self.function is None or self.function.graph._version == self.version


class StoredFunctions(MutableMapping[str, Function]):
    def __init__(
        self,
        definitions: Iterable[Message],
        libraries: Sequence[Dialect],
        op_defs: Iterable[Message],
        producer: int,
        spare_bytes: int,
    ) -> None:
        self._entries: dict[str, _Entry] = {}
        self._op_defs = {op.name: op.SerializeToString() for op in op_defs}
        for each in definitions:
            name = each.signature.name
            self._entries[name] = _Entry(each.SerializeToString())
            self._op_defs[name] = each.signature.SerializeToString()
        self._libraries, self._producer = libraries, producer
        self._spare_bytes = spare_bytes
        self._charged: dict[str, int] = {}

    def __getitem__(self, name: str) -> Function:
        return self._entries[name].function or self._read(name)

    def __setitem__(self, name: str, function: Function) -> None:
        self._entries[name] = _Entry(None, function)

    def __delitem__(self, name: str) -> None:
        del self._entries[name]

    def __contains__(self, name: object) -> bool:
        return name in self._entries

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def __getstate__(self) -> dict[str, Any]:
        """A copy reads again what hasn't been edited."""
        entries = {
            name: _Entry(e.message) if e.is_as_stored else _Entry(None, e.function)
            for name, e in self._entries.items()
        }
        return {**vars(self), "_entries": entries}

    def as_stored(self, name: str) -> bytes | None:
        """The file's FunctionDef, unless the function has been edited or replaced."""
        entry = self._entries[name]
        return entry.message if entry.is_as_stored else None

    def _read(self, name: str) -> Function:
        message = self._entries[name].message
        spare = self._spare_bytes + self._charged.get(name, 0)
        reader = GraphReader(self._libraries, self._producer, spare)
        try:
            function = read_function(
                FunctionDef.FromString(message), reader, self._op_def
            )
        except OpError as error:
            raise type(error)(f"in the function {name!r}: {error}") from None
        self._charged[name] = spare - reader.spare_bytes
        self._spare_bytes = reader.spare_bytes
        self._entries[name] = _Entry(message, function, function.graph._version)
        for warning in reader.warnings.values():
            warnings.warn(f"in the function {name!r}: {warning}", stacklevel=3)
        return function

    def _op_def(self, opcode: str) -> Message | None:
        data = self._op_defs.get(opcode)
        return None if data is None else OpDef.FromString(data)


def copy_function(function: Function) -> Function:
    return copy.deepcopy(function)


def add_function(graph: Graph, name: str, function: Function) -> str:
    """Store a function under a free name that is like `name`."""
    functions, number = graph.functions, len(graph.functions)
    while f"{name}_{number}" in functions:
        number += 1
    functions[f"{name}_{number}"] = function
    return f"{name}_{number}"


def names_used_by(node: Node) -> list[str]:
    """What may be names of functions. An old file calls one as if it were an op."""
    if not isinstance(node, OpaqueNode):
        return [func.name for func in funcs_of(node)]
    stored = node.annot(StoredNode)
    attrs = NodeDef.FromString(stored.message).attr.values() if stored else ()
    funcs = (func for value in attrs for func in (value.func, *value.list.func))
    return [node.opcode, *(func.name for func in funcs if func.name)]


def functions_used(graph: Graph, nodes: Iterable[Node]) -> dict[str, Function]:
    """The functions that the nodes name, directly or through other functions."""
    used: dict[str, Function] = {}
    pending = list(nodes) if graph.functions else []
    for node in pending:
        for name in names_used_by(node):
            if name not in used and name in graph.functions:
                used[name] = graph.functions[name]
                pending += used[name].graph
    return used


def drop_unused_functions(graph: Graph) -> None:
    try:
        used = functions_used(graph, graph)
    except OpError:  # one that can't be read may name any other
        return
    for name in graph.functions.keys() - used.keys():
        del graph.functions[name]
