"""Small calls that between them take each attr value, rank, edge size and case."""

from collections.abc import Callable, Iterator

from ..arrays import dtypes
from ..model.expressions import Expr
from .attempt import BROADCASTS, SMALL, Choices, Key, Scale
from .search import MANY_TRIES, TRIES, Found, Search

_FREE_DRAWS = 16
_EDGES = (0, 1, 67)  # the last is past any vector, and no multiple of one


def small_calls(search: Search, condition: Expr | None) -> list[Found]:
    return [*cover(search, condition, lambda key: usual_goals(search, key), SMALL)]


def cover(
    search: Search,
    condition: Expr | None,
    goals_for: Callable[[Key], list[Choices]],
    scale: Scale,
) -> Iterator[Found]:
    """Some free calls, a call for each case, and one for each goal of each choice.

    Which choices there are shows only as calls are built, so the goals grow meanwhile.
    """
    search.renew_budget()
    bases = [*search.examples]
    first = search.find({}, bases, condition, tries=MANY_TRIES)
    if first is None:
        return
    calls = [first]
    bases.append(first)
    for _ in range(_FREE_DRAWS - 1):
        if free := search.find({}, bases, condition):
            calls.append(free)
            bases.append(free)
    yield from calls
    seen = dict.fromkeys(key for each in calls for key in each.choices)
    goals = [goal for key in seen for goal in goals_for(key)]
    steps = goals + [
        {key: number}
        for kind, name in seen
        for key in [("rank" if kind == "axes" else kind, name)]
        if kind in ("axes", "size")
        for number in _near(search.survey.numbers)
    ]
    for path in search.survey.cases():
        path = path if condition is None else [condition, *path]
        case = search.reach(path, calls, steps, scale._replace(is_compact=True))
        if case and not any(case is each for each in calls):
            calls.append(case)
            bases.append(case)
            yield case
    search.renew_budget()
    for goal in goals:
        # Most made-up lists break a rule whatever else is drawn, so they get less time.
        tries = TRIES // 3 if type(next(iter(goal.values()))) is tuple else TRIES
        if found := search.find(goal, bases, condition, scale, tries):
            yield found
            goals += (g for k in found.choices if k not in seen for g in goals_for(k))
            seen.update(dict.fromkeys(found.choices))


def usual_goals(search: Search, key: Key) -> list[Choices]:
    kind, name = key
    if kind == "attr":
        usual, guesses = search.options[name]
        goals = [{key: value} for value in (*usual, *guesses)]
        if search.signature.attrs[name].type == "dtype":
            floats = [dtype for dtype in usual if dtypes.kind_of(dtype) == "float"]
            goals += [{key: d, **spreads(search, "hundreds")} for d in floats] * 2
        return goals
    if kind == "axes":
        ranks: list[Choices] = [{("rank", name): rank} for rank in range(5)]
        return ranks + [{("edge", name): size} for size in _EDGES]
    if kind == "spread":
        others = {k: v for k, v in spreads(search, "small").items() if k != key}
        alone = {key: "hundreds", **others, **in_dtype(search, "float16")}
        # A masked load that pads with 0 spoils a maximum only if all values are below.
        low = {key: "minus hundreds", **others, **in_dtype(search, "float32")}
        return [alone, low, {key: "positive"}, {key: "negative"}]
    if kind == "size":
        overflow = {**spreads(search, "hundreds"), **in_dtype(search, "float16")}
        large = [{key: size, **overflow} for size in (16, _EDGES[-1])]
        return [{key: size} for size in _EDGES] + large
    if kind == "broadcast":
        return [{key: way, ("rank", "..."): 3} for way in BROADCASTS]
    return [{key: True}, {key: False}] if kind == "present" else []


def spreads(search: Search, spread: str) -> Choices:
    """The choices that draw the values of all inputs from one range."""
    return {("spread", arg.name): spread for arg in search.signature.inputs}


def in_dtype(search: Search, dtype: str) -> Choices:
    """The choices that give this dtype to each input that can have it."""
    return {
        ("attr", name): dtype
        for name, options in search.options.items()
        if search.signature.attrs[name].type == "dtype"
        and name in search.signature.inferred
        and dtype in options.usual
    }


def _near(numbers: list[int]) -> list[int]:
    """A run's length is a rank, less the few other axes in its pattern."""
    return [*dict.fromkeys(n - k for k in range(4) for n in numbers if n >= k)]
