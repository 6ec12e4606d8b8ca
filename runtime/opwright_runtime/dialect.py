"""A generated library as a whole: its ops by name, each loaded when first used."""

import importlib
import sys
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from .errors import NotFoundError


class OpNames(NamedTuple):
    module: str
    node_class: str
    function: str


class Dialect:
    """The ops of one generated package. Nodes of several dialects can share a graph."""

    def __init__(self, name: str, ops: Mapping[str, tuple[str, str, str]]) -> None:
        self.name = name
        """The package's import name."""
        self._ops = ops

    @property
    def opcodes(self) -> tuple[str, ...]:
        return tuple(self._ops)

    def __contains__(self, opcode: object) -> bool:
        return opcode in self._ops

    def node_class(self, opcode: str) -> type[Any]:
        """The class of the op that specs and graph files call `opcode`."""
        names = self._names(opcode)
        node_class: type[Any] = self._load(names.module, names.node_class)
        return node_class

    def function(self, opcode: str) -> Callable[..., Any]:
        """The function of the op that specs and graph files call `opcode`."""
        names = self._names(opcode)
        function: Callable[..., Any] = self._load(names.module, names.function)
        return function

    def _names(self, opcode: str) -> OpNames:
        if opcode not in self._ops:
            raise NotFoundError(f"{self.name} has no op {opcode!r}")
        return OpNames(*self._ops[opcode])

    def _load(self, module: str, name: str) -> Any:
        return getattr(importlib.import_module(f"{self.name}.{module}"), name)

    def __repr__(self) -> str:
        return f"<dialect {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self.name,)


def _find(package: str) -> Any:
    return importlib.import_module(package).dialect


def export_ops(dialect: Dialect) -> None:
    """Make the package load each class and function when it is first touched."""
    exports = {"Visitor": ("_visitor", "Visitor")}
    for module, node_class, function in dialect._ops.values():
        exports[node_class] = (module, node_class)
        exports[function] = (module, function)
    _export(dialect.name, dialect, exports, ["dialect", "raw_ops", *exports])
    importlib.import_module(f"{dialect.name}.raw_ops")


def export_raw_ops(dialect: Dialect) -> None:
    """Make the package's `raw_ops` give each function under its op's name."""
    exports = {cls: (module, name) for module, cls, name in dialect._ops.values()}
    public = list(exports)
    exports |= {op: (module, name) for op, (module, _, name) in dialect._ops.items()}
    _export(f"{dialect.name}.raw_ops", dialect, exports, public)


def _export(
    module_name: str,
    dialect: Dialect,
    exports: Mapping[str, tuple[str, str]],
    public: list[str],
) -> None:
    namespace = vars(sys.modules[module_name])

    def load(name: str) -> Any:
        if name not in exports:
            raise AttributeError(f"module {module_name!r} has no attribute {name!r}")
        return namespace.setdefault(name, dialect._load(*exports[name]))

    namespace["__all__"] = public
    namespace["__getattr__"] = load
    namespace["__dir__"] = lambda: sorted({*namespace, *exports})
