"""What an importer makes of a registry: specs to be, and what they can't say."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np

from opwright_runtime.model.bounds import RANGE_KEYS

from ..diagnostics import Diagnostic, Position, UserError, suggest
from ..spec.document import Location
from ..spec.model import ArgSpec, AttrSpec, OpSpec

_FIRST_KEYS = (
    *("python_name", "type", "dtype", "count", "choices", *RANGE_KEYS, "length"),
    *("default", "optional", "file_default", "required_in_files", "ref"),
)
_LAST_KEYS = ("doc", "metadata")
_ENTRY_KEYS = (
    *_FIRST_KEYS,
    *(
        key
        for key in ArgSpec.model_fields | AttrSpec.model_fields
        if key not in _LAST_KEYS
    ),
    *_LAST_KEYS,
)


class Note(NamedTuple):
    location: Location
    rule: str
    message: str


class Key(NamedTuple):
    """What tells a spec from all others in its library."""

    name: str
    since: int | None


@dataclass
class Draft:
    name: str
    document: dict[str, Any] = field(default_factory=dict)
    """The spec's keys and plain values."""
    notes: list[Note] = field(default_factory=list)

    @property
    def key(self) -> Key:
        return Key(self.name, self.document.get("since"))

    def note(self, location: Location, rule: str, message: str) -> None:
        self.notes.append(Note(location, rule, message))

    def in_order(self) -> dict[str, Any]:
        """The document, with its keys in the order in which the format lists them."""
        op = _sorted(self.document, list(OpSpec.model_fields))
        for section in op.keys() & {"inputs", "outputs", "attrs"}:
            entries = op[section].items()
            op[section] = {name: _sorted(entry, _ENTRY_KEYS) for name, entry in entries}
        return op


def _sorted(keys: dict[str, Any], order: Sequence[str]) -> dict[str, Any]:
    return dict(sorted(keys.items(), key=lambda item: order.index(item[0])))


class Registry(NamedTuple):
    source: str
    drafts: Sequence[Draft]
    warnings: Sequence[Diagnostic] = ()


def select(names: Collection[str], patterns: Sequence[str], source: str) -> list[str]:
    """The names that match any of the patterns, sorted; without patterns, all."""
    chosen, problems = set() if patterns else set(names), []
    for pattern in patterns:
        matches = [name for name in names if fnmatchcase(name, pattern)]
        chosen.update(matches)
        if not matches:
            hint = suggest(pattern, names) or "; * stands for any text, as in 'Conv*'"
            message = f"--only {pattern!r} matches no op{hint}"
            problems.append(Diagnostic(Position(source), "no-match", message))
    if problems:
        raise UserError(problems)
    return sorted(chosen)


def said(**keys: Any) -> dict[str, Any]:
    """The keys that say something: not those that are None, false or empty."""
    return {key: v for key, v in keys.items() if v or type(v) in (int, float)}


def short_float(value: float) -> float:
    """The number with the fewest digits that gives the same 32-bit float."""
    return float(str(np.float32(value)))


def text_or_bytes(data: bytes) -> str | bytes:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data
