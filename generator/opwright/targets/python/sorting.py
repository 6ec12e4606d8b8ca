"""The orders in which ruff wants imports and `__all__`."""

import re
from collections.abc import Iterable

_DIGITS = re.compile(r"[0-9]+")


def module_key(name: str) -> tuple[str, str]:
    return _natural(name.lower()), _natural(name)


def sort_members(names: Iterable[str]) -> list[str]:
    """The names of one `from ... import`."""
    return sorted(names, key=lambda name: (_kind(name), module_key(name)))


def sort_exports(names: Iterable[str]) -> list[str]:
    return sorted(names, key=lambda name: (_kind(name), _natural(name)))


def _kind(name: str) -> int:
    """What looks like a constant comes first, then what looks like a class."""
    if len(name.encode()) > 1 and name.isupper():
        return 0
    return 1 if name[0].isupper() else 2


def _natural(name: str) -> str:
    """Numbers compare by value, but digit by digit if they start with a zero."""
    return _DIGITS.sub(lambda found: _number(found[0]), name)


def _number(digits: str) -> str:
    return f"0{chr(0 if digits[0] == '0' else len(digits))}{digits}\0"
