"""The base of each library's generated `Visitor`."""

from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

from ..dialect import Dialect

if TYPE_CHECKING:
    from .node import Node

_Result = TypeVar("_Result")


class Visitor(Generic[_Result]):
    """What `node.accept` calls. A class may derive from several libraries' visitors."""

    _modules: ClassVar[frozenset[str]] = frozenset()
    _library_versions: ClassVar[frozenset[Dialect]] = frozenset()
    """Those whose own visitors the class derives from."""

    def __init_subclass__(cls, version: Dialect | None = None) -> None:
        super().__init_subclass__()
        inherited = (getattr(base, "_library_versions", ()) for base in cls.__bases__)
        cls._library_versions = frozenset([version] if version else ()).union(
            *inherited
        )
        cls._modules = frozenset(base.__module__ for base in cls.__mro__)

    def fallback(self, node: "Node") -> _Result:
        """Visit a node whose method isn't overridden, or of another library."""
        raise NotImplementedError(
            f"{type(self).__qualname__} has no method for node {node.name!r} "
            f"({node.opcode}), and no fallback"
        )

    def _dispatch(self, node: "Node") -> _Result:
        result: _Result = getattr(self, self._method_for(node))(node)
        return result

    def _method_for(self, node: "Node") -> str:
        dialect, opcode = node.dialect, node.opcode
        if any(each._shares(dialect, opcode) for each in self._library_versions):
            return f"visit_{dialect._names(opcode).function}"
        # Two libraries may use one op name, so the method's name alone proves nothing.
        if f"{dialect.name}._visitor" not in self._modules:
            return "fallback"
        function = dialect._names(opcode).function
        if dialect.version is None:
            return f"visit_{function}"
        if hasattr(self, exact := f"visit_v{dialect.version}_{function}"):
            return exact
        is_newest = dialect._newest()._shares(dialect, opcode)
        return f"visit_{function}" if is_newest else "fallback"
