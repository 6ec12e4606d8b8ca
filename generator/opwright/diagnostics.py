"""A user's mistakes, each with a position, a rule id and a message."""

import difflib
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

_MAX_COMPARED_LENGTH = 200
_OPPOSITES = (
    ("min", "max"),
    ("input", "output"),
    ("before", "after"),
    ("true", "false"),
    ("all", "any"),
    ("inclusive", "exclusive"),
)


class Position(NamedTuple):
    file: str
    line: int = 1
    column: int = 1

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}"


@dataclass(frozen=True, order=True)
class Diagnostic:
    position: Position
    rule: str
    message: str
    severity: Literal["error", "warning", "breaking", "compatible", "allowed"] = "error"

    def __str__(self) -> str:
        prefix = "" if self.severity == "error" else f"{self.severity}: "
        return printable(f"{self.position}: {self.rule} {prefix}{self.message}")


def printable(text: str) -> str:
    """Users' text must not break the line or drive the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


class UserError(Exception):
    """Mistakes that stop a command. The command line prints them and exits with 1."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = sorted(set(diagnostics))
        super().__init__("\n".join(map(str, self.diagnostics)))

    @classmethod
    def at(cls, where: object, rule: str, message: str) -> "UserError":
        """One mistake, at a position or at the start of a file."""
        position = where if isinstance(where, Position) else Position(str(where))
        return cls([Diagnostic(position, rule, message)])

    @classmethod
    def from_os_error(cls, error: OSError) -> "UserError":
        where = error.filename2 or error.filename or "opwright"
        return cls.at(where, "io", error.strerror or str(error))


def closest(word: object, candidates: Iterable[object]) -> str | None:
    """The candidate that `word` is likely a misspelling of."""
    by_folded = {str(name).casefold(): str(name) for name in candidates}
    folded = str(word)[:_MAX_COMPARED_LENGTH].casefold()
    matches = difflib.get_close_matches(folded, by_folded, n=5, cutoff=0.6)
    return next((by_folded[m] for m in matches if not _are_opposites(folded, m)), None)


def _are_opposites(first: str, second: str) -> bool:
    """Such words look alike, but to take one for the other would invert a rule."""
    return any(
        a in first and b not in first and b in second and a not in second
        for pair in _OPPOSITES
        for a, b in (pair, pair[::-1])
    )


def suggest(word: object, candidates: Iterable[object]) -> str:
    """A did-you-mean to end a message with, or nothing."""
    match = closest(word, candidates)
    return "" if match is None else f"; did you mean {match!r}?"
