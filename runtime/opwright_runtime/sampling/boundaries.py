"""Valid calls at the edges of an op's rules, where two versions are likely to differ."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial

from ..errors import InvalidArgumentError
from ..model.expressions import Expr
from ..model.linking import Kernel
from ..model.signature import Signature
from .attempt import SMALL, Choices, Key
from .calls import DrawnCall
from .combinations import combined_calls
from .search import Search
from .small import cover, usual_goals
from .survey import stated_numbers

_ANY_SIZE = SMALL._replace(uses_views=True)
_MAX_RANK = 32
_MAX_NUMBERS = 120


def boundary_calls(
    signature: Signature,
    other: Signature | None = None,
    *,
    examples: Sequence[DrawnCall] = (),
    conditions: Sequence[Expr | str] = (),
    shape_function: Kernel | None = None,
) -> Iterator[DrawnCall]:
    """Calls of `signature` for each case and option, and beside each number in either.

    Some also meet each of the `conditions`. A large tensor is a view of one element.
    """
    search = Search("", signature, examples, shape_function=shape_function, other=other)
    search.keeps_shapes = False  # no kernel runs, so any valid shape will do
    stated = [n for each in (signature, other) if each for n in stated_numbers(each)]
    edges = (e for n in (*search.survey.limits, *stated) for e in _beside(n))
    goals_for = partial(_goals, search, [*dict.fromkeys(edges)][:_MAX_NUMBERS])
    read = signature.reader.expression
    yield from (each.call for each in search.examples)
    for condition in (
        None,
        *(read(c) if isinstance(c, str) else c for c in conditions),
    ):
        valid = []
        for found in cover(search, condition, goals_for, _ANY_SIZE):
            valid.append(found)
            yield found.call
        yield from (each.call for each in combined_calls(search, condition, valid))


def _beside(number: float) -> list[float]:
    if isinstance(number, int):
        near = (number, number + 1, number - 1, -number, -number - 1)
        return [n for n in near if abs(n) < 2**63]
    return [number, *(math.nextafter(number, way) for way in (math.inf, -math.inf))]


def _goals(search: Search, numbers: Sequence[float], key: Key) -> list[Choices]:
    (kind, name), goals = key, usual_goals(search, key)
    sizes = [n for n in numbers if isinstance(n, int) and n >= 0]
    if kind == "size":
        goals += ({key: size} for size in sizes)
    elif kind == "axes":
        ranks = {n - k for n in sizes for k in range(4) if 4 < n - k <= _MAX_RANK}
        goals += ({("rank", name): rank} for rank in sorted(ranks))
        goals += ({("edge", name): size} for size in sizes)
    elif kind == "spread":
        arg = next(arg for arg in search.signature.inputs if arg.name == name)
        if arg.values is not None:
            goals += ({("element", name): number} for number in numbers)
    elif kind == "attr" and (attr := search.signature.attrs[name]).choices is None:
        lengths = [size for size in sizes if size <= 2 * _MAX_RANK]
        values: list[object] = [*(lengths if search.survey.is_count(attr) else numbers)]
        if attr.is_list:
            item = next((each[0] for each in search.options[name].usual if each), 1)
            values = [(number,) * (attr.length or 1) for number in numbers]
            values += ((item,) * length for length in lengths)
        for value in values:
            with suppress(InvalidArgumentError):
                goals.append({key: attr.check(value)})
    return goals
