"""The base of each library's generated `Visitor`."""

from typing import TYPE_CHECKING, ClassVar, Generic, TypeVar

if TYPE_CHECKING:
    from .node import Node

_Result = TypeVar("_Result")


class Visitor(Generic[_Result]):
    """What `node.accept` calls. A class may derive from several libraries' visitors."""

    _modules: ClassVar[frozenset[str]] = frozenset()

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        cls._modules = frozenset(base.__module__ for base in cls.__mro__)

    def fallback(self, node: "Node") -> _Result:
        """Visit a node whose method isn't overridden, or of another library."""
        raise NotImplementedError(
            f"{type(self).__qualname__} has no method for node {node.name!r} "
            f"({node.opcode}), and no fallback"
        )

    def _dispatch(self, node: "Node") -> _Result:
        dialect = node.dialect
        # Two libraries may use one op name, so the method's name alone proves nothing.
        if f"{dialect.name}._visitor" not in self._modules:
            return self.fallback(node)
        method = getattr(self, f"visit_{dialect._names(node.opcode).function}")
        result: _Result = method(node)
        return result
