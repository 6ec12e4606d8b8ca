"""Keeps the work on each sound spec for the next load, as `--watch` does."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar, cast

from ..diagnostics import Diagnostic

_T = TypeVar("_T")


class Memory:
    """Holds one result for each job, so it doesn't grow as a spec is edited."""

    def __init__(self) -> None:
        self._results: dict[Hashable, tuple[Hashable, Any]] = {}

    def recall(
        self,
        job: Hashable,
        given: Hashable,
        work: Callable[[], _T],
        problems: list[Diagnostic],
    ) -> _T:
        """What `work` makes of what it is `given`. It runs again if it added a problem."""
        if job in self._results and self._results[job][0] == given:
            return cast(_T, self._results[job][1])
        count = len(problems)
        result = work()
        if len(problems) == count:
            self._results[job] = given, result
        return result
