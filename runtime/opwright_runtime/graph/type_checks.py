"""The type check of what callers pass to the graph API."""

from types import UnionType

from ..mixing import refuse_foreign


def require_type(value: object, kind: type | UnionType, wanted: str) -> None:
    """Raise a TypeError that starts with `wanted`, unless `value` is of this kind."""
    if not isinstance(value, kind):
        refuse_foreign(value)
        got = value if isinstance(value, type) else type(value).__name__
        raise TypeError(f"{wanted}, got {got}")


def require_class(value: object, base: type, wanted: str) -> None:
    """Likewise, unless `value` is a subclass of `base`."""
    if not (isinstance(value, type) and issubclass(value, base)):
        refuse_foreign(value)
        raise TypeError(f"{wanted}, got {value!r}")
