"""Keeps an attr's old names working, and warns of them and of deprecated attrs."""

import warnings
from collections.abc import Container, Mapping, Sequence
from typing import Any

from ..errors import InvalidArgumentError
from ..model.attr import Attr


def has_old_names(attrs: Sequence[Attr]) -> bool:
    return any(attr.aliases or attr.deprecated is not None for attr in attrs)


def warn_of_alias(op: str, old: str, new: str, stacklevel: int) -> None:
    """`stacklevel` counts from the caller, as in `warnings.warn`."""
    message = f"{op}: {old} is deprecated. Use {new}."
    warnings.warn(message, DeprecationWarning, stacklevel=stacklevel + 1)


def warn_if_deprecated(op: str, attr: Attr, stacklevel: int) -> None:
    if attr.deprecated is not None:
        message = f"{op}: {attr.param} is deprecated. {attr.deprecated}".strip()
        warnings.warn(message, DeprecationWarning, stacklevel=stacklevel + 1)


def renamed(
    op: str,
    attrs: Mapping[str, Attr],
    given: Mapping[str, Any],
    by_position: Container[str] = (),
) -> dict[str, Any]:
    """`given` under today's keywords, by which `attrs` is keyed too.

    The warnings point at the line that called the caller.
    """
    result = dict(given)
    for keyword, attr in attrs.items():
        for alias in attr.aliases:
            if alias not in result:
                continue
            if keyword in result or keyword in by_position:
                message = f"{alias} is an old name of {keyword}, so give only one"
                raise InvalidArgumentError(message, op=op)
            warn_of_alias(op, alias, keyword, stacklevel=3)
            result[keyword] = result.pop(alias)
        if keyword in result or keyword in by_position:
            warn_if_deprecated(op, attr, stacklevel=3)
    return result


def stored_value(attr: Attr, values: Mapping[str, Any]) -> Any:
    """By name, so that a pickle still loads after its op has gained or renamed an attr."""
    names = (name for name in (attr.name, *attr.aliases) if name in values)
    return next((values[name] for name in names), attr.default)


class OldMember:
    """A field or setter under the name that it had before its attr was renamed."""

    def __init__(self, op: str, old: str, new: str) -> None:
        self._names = op, old, new

    def __get__(self, owner: object, kind: type) -> Any:
        if owner is None:
            return self
        warn_of_alias(*self._names, stacklevel=2)
        return getattr(owner, self._names[2])

    def __set__(self, owner: object, value: object) -> None:
        warn_of_alias(*self._names, stacklevel=3)
        setattr(owner, self._names[2], value)


def add_old_members(cls: type, op: str, attrs: Sequence[Attr]) -> None:
    """Gives a generated class a member for each alias of its fields and setters."""
    by_name = {attr.name: attr for attr in attrs}
    for field, member in list(vars(cls).items()):
        attr = by_name.get(getattr(member, "attr_name", ""))
        for alias in attr.aliases if attr else ():
            pairs = ((_camel_case(alias), _camel_case(field)), (alias, field))
            for old, new in pairs:
                if new in vars(cls) and not hasattr(cls, old):
                    setattr(cls, old, OldMember(op, old, new))


def _camel_case(name: str) -> str:
    return "".join(word[:1].upper() + word[1:] for word in name.split("_"))
