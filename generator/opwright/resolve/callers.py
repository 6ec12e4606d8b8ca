"""Which ops' formulas give a backward op the calls that its tests draw."""

from collections import defaultdict
from collections.abc import Sequence

from ..spec.draws import draws_through
from .view import OpView

_MAX_CALLERS = 2


def callers_of(ops: Sequence[OpView]) -> dict[str, list[OpView]]:
    """By the file stem of the op that they call."""
    by_function = defaultdict(list)
    for op in ops:
        by_function[op.function_name].append(op)
    callers: dict[str, list[OpView]] = {op.file_stem: [] for op in ops}
    for caller in ops:
        versions = {*(caller.spec.versions or [None])}
        for function in dict.fromkeys(caller.spec.callees):
            for callee in by_function[function]:
                found = callers[callee.file_stem]
                if (
                    len(found) < _MAX_CALLERS
                    and not versions.isdisjoint(callee.spec.versions or [None])
                    and draws_through(callee.spec, function, caller.spec)
                ):
                    found.append(caller)
    return callers
