"""Finds a valid call for each thing that an op's tests should cover."""

import math
import zlib
from collections.abc import Iterator, Sequence
from random import Random

import numpy as np

from ..arrays import dtypes
from ..attr_types import value_key
from ..calls.backends import Backend
from ..calls.input_checks import check_values
from ..errors import OpError
from ..model import inference
from ..model.inference import Inference
from ..model.linking import Kernel
from ..model.operations import RuleError
from ..model.signature import Signature
from ..shapes import describe
from .attr_values import options_of
from .calls import DrawnCall, Narrowing
from .sketch import BROADCASTS, MAX_ELEMENTS, Choices, Key, Sketch, Source
from .survey import Survey, can_fill

_FIRST_TRIES = 1500
_TRIES = 24
_FREE_DRAWS = 16
_EDGES = (0, 1, 67)  # the last is past any vector or block, and no multiple of one


def can_draw(signature: Signature, stateful: bool) -> bool:
    """False where a call needs a handle or a function, or where made-up text could name a file."""
    args = (*signature.inputs, *signature.outputs)
    if any(attr.item_type == "func" for attr in signature.passed):
        return False
    if any(not (a.dtype in signature.attrs or can_fill(a.dtype)) for a in args):
        return False
    return not (stateful and any(arg.dtype == "string" for arg in signature.inputs))


class Drawer:
    """The same op always gives the same calls."""

    def __init__(
        self,
        name: str,
        signature: Signature,
        examples: Sequence[DrawnCall],
        narrowing: Narrowing,
        backends: Sequence[Backend] = (),
        shape_function: Kernel | None = None,
    ) -> None:
        self._signature = signature
        read = signature.reader.expression
        values = {name: bounds.map(read) for name, bounds in narrowing.values.items()}
        self._narrowing = narrowing = narrowing._replace(values=values)
        self._shape_function = shape_function
        self._conditions = [b.when for b in backends if b.when and b.takes_numpy]
        self._survey = survey = Survey(signature, bool(shape_function), bool(backends))
        checked = ((call, self._check(call)) for call in examples)
        self._examples = [(call, types) for call, types in checked if types]
        seed = zlib.crc32(name.encode(errors="replace"))
        self._rng = rng = Random(seed)
        options = {
            key: options_of(
                attr, survey, [t.attrs[key] for _, t in self._examples], rng
            )
            for key, attr in signature.attrs.items()
        }
        self._source = Source(
            survey,
            survey.in_building_order(),
            options,
            narrowing,
            rng,
            np.random.RandomState(seed),
        )
        # Where only the kernel knows which shapes go together, examples must tell.
        is_untold = shape_function is None and len(signature.inputs) > 1
        is_untold &= any(map(survey.is_silent_on, signature.inputs))
        self._keeps_shapes = bool(narrowing.keep or (is_untold and self._examples))
        self._start = 0
        """The try to begin with. For an op with strict rules, the first are wasted."""
        self._shown = [self._choices_in(*example) for example in self._examples]

    def finds_any(self) -> bool:
        return bool(self._examples or self._find({}, None, [], _FIRST_TRIES))

    def plain_calls(self) -> list[DrawnCall]:
        """The examples, and a call with each optional input that they all lack."""
        calls = [call for call, _ in self._examples]
        shown = {i.arg for call in calls for i in self._signature.items(call.inputs)}
        if not calls or not shown.issuperset(self._signature.inputs):
            wish: Choices = {
                ("present", a.name): True for a in self._signature.inputs if a.optional
            }
            for name, (usual, _) in self._source.options.items():
                if usual and self._signature.attrs[name].type == "dtype":
                    wish["attr", name] = "float32" if "float32" in usual else usual[0]
            found = self._find(wish, None, [*self._shown], 4 * _TRIES)
            calls += found[:1] if found else ()
        return calls

    def near_misses(self, count: int) -> Iterator[DrawnCall]:
        """Calls that fit the patterns, and may break any other rule."""
        sizes = [key for shown in self._shown for key in shown if key[0] == "size"]
        edges: list[Choices] = [{key: 0} for key in dict.fromkeys(sizes)]
        for turn in range(count):
            given = self._borrow(self._shown, self._rng.random() * (turn < count / 2))
            given.update(edges[turn] if turn < len(edges) else {})
            if call := _built(Sketch(self._source, given, is_loose=turn % 2 == 1)):
                yield call

    def all(self) -> list[DrawnCall]:
        """The calls, smallest first."""
        calls = [call for call, _ in self._examples]
        for condition in (None, *self._conditions):
            calls += self._cover(condition)
        distinct = {value_key([c.inputs, [*c.attrs.values()]]): c for c in calls[::-1]}
        return sorted(
            distinct.values(),
            key=lambda call: sum(a.size + a.ndim for a in call.arrays),
        )

    def _cover(self, condition: str | None) -> Iterator[DrawnCall]:
        """Calls that meet the condition, and between them make each choice."""
        bases = [*self._shown]
        goals: list[Choices] = [{} for _ in range(_FREE_DRAWS)]
        seen: set[Key] = set()
        for index, goal in enumerate(goals):
            found = self._find(
                goal, condition, bases, _TRIES if index else _FIRST_TRIES
            )
            if found is None and not index:
                return
            if found is None:
                continue
            call, choices = found
            yield call
            if not goal:
                bases.append(choices)
            goals += (g for key in choices if key not in seen for g in self._goals(key))
            seen.update(choices)

    def _goals(self, key: Key) -> list[Choices]:
        kind, name = key
        inputs = self._signature.inputs
        hundreds: Choices = {("spread", arg.name): "hundreds" for arg in inputs}
        half: Choices = {
            ("attr", attr): "float16"
            for attr, options in self._source.options.items()
            if attr in self._signature.inferred and "float16" in options.usual
        }
        if kind == "attr":
            usual, guesses = self._source.options[name]
            goals = [{key: value} for value in (*usual, *guesses)]
            if self._signature.attrs[name].type == "dtype":
                goals += [{key: d, **hundreds} for d in usual if _is_float(d)] * 2
            return goals
        if kind == "axes":
            ranks: list[Choices] = [{("rank", name): rank} for rank in range(5)]
            return ranks + [{("edge", name): size} for size in _EDGES]
        if kind == "spread":
            others = {other: "small" for other in hundreds if other != key}
            alone = {key: "hundreds", **others, **half}
            return [alone, {key: "positive"}, {key: "negative"}]
        if kind == "size":
            large = [{key: size, **hundreds, **half} for size in (16, _EDGES[-1])]
            return [{key: size} for size in _EDGES] + large
        if kind == "broadcast":
            return [{key: way, ("rank", "..."): 3} for way in BROADCASTS]
        return [{key: True}, {key: False}] if kind == "present" else []

    def _find(
        self, goal: Choices, condition: str | None, bases: list[Choices], tries: int
    ) -> tuple[DrawnCall, Choices] | None:
        if self._keeps_shapes and not self._shown:
            return None
        start = self._start
        for turn in range(start, tries):
            # The later the try, the more of it comes from a call that was valid.
            share = max(turn % _TRIES - 5, 0) / (_TRIES - 6)
            given = {**self._borrow(bases, share), **goal}
            sketch = Sketch(self._source, given, is_loose=turn % 3 == 2)
            if (call := _built(sketch)) is None:
                continue
            is_reached = not goal or next(iter(goal)) in sketch.choices
            if is_reached and self._check(call, condition):
                self._start = max((start + turn % _TRIES) // 2 - 2, 0)
                return call, sketch.choices
        return None

    def _borrow(self, bases: list[Choices], share: float) -> Choices:
        rng = self._rng
        if self._keeps_shapes:
            bases = self._shown
        if not bases:
            return {}
        share = share and 0.6 + 0.4 * share
        kinds = ("shape", "present") if self._keeps_shapes else ()
        taken = {
            key: value
            for key, value in rng.choice(bases).items()
            if key[0] in kinds or self._is_kept(key) or rng.random() < share
        }
        if not self._keeps_shapes and rng.random() < 0.5:
            return _resized(taken, rng.randint(1, 4), rng.randint(2, 7))
        return taken

    def _is_kept(self, key: Key) -> bool:
        """Whether the choice must come from an example, since its shapes do."""
        kind, name = key
        return self._keeps_shapes and (
            kind == "values" or any(name == arg.count for arg in self._signature.inputs)
        )

    def _choices_in(self, call: DrawnCall, types: Inference) -> Choices:
        choices: Choices = {("attr", k): value for k, value in types.attrs.items()}
        for arg, entry in zip(self._signature.inputs, call.inputs, strict=True):
            choices["present", arg.name] = entry is not None
        for name, (size, _) in types.rules.evaluator.bound.items():
            choices["axes" if isinstance(size, tuple) else "size", name] = size
        for item in self._signature.items(call.inputs):
            kind = "shape" if self._keeps_shapes else "axes"
            choices[kind, item.label] = item.tensor.shape
            for at, size in enumerate(item.tensor.shape):  # for a pattern's `_`
                choices["size", f"{item.label}:{at}"] = size
            if item.arg.name in self._narrowing.keep or self._survey.holds_indices(
                item.arg
            ):
                choices["values", item.label] = item.tensor
        return choices

    @np.errstate(all="ignore")
    def _check(self, call: DrawnCall, condition: str | None = None) -> Inference | None:
        """None unless the call is valid, wanted, and small enough."""
        signature, narrowing = self._signature, self._narrowing
        try:
            types = inference.infer(
                signature, describe(call.inputs), call.attrs, self._shape_function
            )
            rules = types.rules
            narrowed = {
                name: bounds.map(rules.evaluator.evaluate)
                for name, bounds in narrowing.values.items()
            }
            for bounds in (rules.value_bounds(), narrowed):
                check_values(signature, bounds, call.inputs)
            if not rules.admits(condition) or False in map(
                rules.admits, narrowing.requires
            ):
                return None
        except Exception:  # a shape function may fail in any way on a call it never met
            return None
        sizes = (math.prod(filter(None, out.shape or ())) for out in types.outputs)
        return types if max(sizes, default=0) <= 4 * MAX_ELEMENTS else None


@np.errstate(all="ignore")
def _built(sketch: Sketch) -> DrawnCall | None:
    try:
        return sketch.build()
    except (OpError, RuleError, ArithmeticError, LookupError, TypeError, ValueError):
        return None  # an expression met values that no valid call has


def _is_float(dtype: str) -> bool:
    return dtypes.kind_of(dtype) == "float"


def _resized(choices: Choices, old: int, new: int) -> Choices:
    """With one size changed wherever it stands, as a call then often stays valid."""
    sizes = {k: new for k, size in choices.items() if k[0] == "size" and size == old}
    runs = {
        key: tuple(new if size == old else size for size in axes)
        for key, axes in choices.items()
        if key[0] == "axes"
    }
    values = {
        key: np.where(array == old, new, array)
        for key, array in choices.items()
        if key[0] == "values" and array.dtype.kind == "i" and old > 1
    }
    return {**choices, **sizes, **runs, **values}
