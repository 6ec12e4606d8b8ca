"""Names the ops that inherit a mistake, which is reported where it was written."""

from collections.abc import Iterable
from dataclasses import replace

from ..diagnostics import Diagnostic

MAX_NAMED = 10


class Findings:
    """Mistakes, each kept once however many ops inherit it."""

    def __init__(self) -> None:
        self._heirs: dict[Diagnostic, set[str]] = {}

    def add(self, problems: Iterable[Diagnostic], op: str = "", file: str = "") -> None:
        """`op` and `file` tell whose check found them, if an op's did."""
        for problem in problems:
            heirs = self._heirs.setdefault(problem, set())
            if op and problem.position.file != file:
                heirs.add(f"{op} in {file}")

    def report(self) -> list[Diagnostic]:
        return sorted(_naming(p, sorted(heirs)) for p, heirs in self._heirs.items())


def _naming(problem: Diagnostic, heirs: list[str]) -> Diagnostic:
    if not heirs:
        return problem
    named = ", ".join(heirs[:MAX_NAMED])
    if len(heirs) > MAX_NAMED:
        named += f" and {len(heirs) - MAX_NAMED:,} more"
    return replace(problem, message=f"{problem.message} (inherited by {named})")
