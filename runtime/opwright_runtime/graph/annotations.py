"""Data that tools attach to a node or a graph, keyed by its type."""

from typing import Any, TypeVar, overload

_T = TypeVar("_T")

_READ: Any = object()


class Annotated:
    """Holds at most one annotation of each type."""

    _annotations: dict[type, Any]

    @overload
    def annot(self, annotation: type[_T], /) -> _T | None: ...
    @overload
    def annot(self, annotation: type[_T], value: None, /) -> None: ...
    @overload
    def annot(self, annotation: object, /) -> Any: ...
    def annot(self, annotation: object, value: object = _READ, /) -> Any:
        """`annot(x)` attaches x, `annot(X)` reads it, `annot(X, None)` removes it."""
        if isinstance(annotation, type) and value is _READ:
            return self._annotations.get(annotation)
        if isinstance(annotation, type) and value is None:
            self._annotations.pop(annotation, None)
        elif annotation is not None and value is _READ:
            self._annotations[type(annotation)] = annotation
        else:
            raise TypeError(
                "annot takes an instance to attach, a type to read, "
                "or a type and None to remove"
            )
        return None
