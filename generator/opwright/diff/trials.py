"""Calls that a version takes, drawn from its rules and judged by the runtime's own."""

import math
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any, NamedTuple

import numpy as np

from opwright_runtime import TensorInfo
from opwright_runtime.arrays.sizes import PLAIN_SIZES
from opwright_runtime.errors import OpError
from opwright_runtime.model.applied_rules import AppliedRules
from opwright_runtime.model.attr import Attr
from opwright_runtime.model.declarations import ANY_SIZE, Cases, ShapeRule, run_name
from opwright_runtime.model.evaluation import Evaluator
from opwright_runtime.model.matching import Matcher
from opwright_runtime.model.signature import Arg, Signature
from opwright_runtime.model.trees import Tree, mentions, operands
from opwright_runtime.shapes import Shape

from .version import Version

MAX_RANK = 6

_CALLS = 240
_MAX_VALUES = 64
_MAX_LIST = 16


class Call(NamedTuple):
    """Each input as a `TensorInfo`, a list of them or None, and all attrs."""

    inputs: Mapping[str, Any]
    attrs: Mapping[str, Any]


def outcome(signature: Signature, call: Call) -> dict[str, list[Shape]] | OpError:
    """The shapes of each output, or why the rules refuse the call."""
    inputs = [call.inputs[arg.name] for arg in signature.inputs]
    try:
        rules = AppliedRules(signature, inputs, call.attrs, PLAIN_SIZES)
        counts = signature.output_counts(call.attrs)
        return {
            arg.name: rules.shapes(arg, 1 if count is None else count)
            for arg, count in zip(signature.outputs, counts, strict=True)
            if 0 <= (count or 0) <= _MAX_LIST
        }
    except OpError as error:
        return error


def draw_calls(version: Version, other: Version) -> Iterator[Call]:
    """The same calls in every run. The version's rules may yet refuse some of them."""
    random = Random(0)
    edges = sorted(
        {n + step for v in (version, other) for n in _numbers(v) for step in (-1, 0, 1)}
    )
    read = {
        mention[1]
        for each in (version, other)
        for tree in each.spec.signature.rules.trees.values()
        for mention in mentions(tree)
        if isinstance(mention, tuple) and mention[0] in ("value", "flat")
    }
    for index in range(_CALLS):
        # Sizes that differ show what a rule ties, and edges show where it ends.
        numbers = (range(2, 200), range(5), [0, 1, 2, *edges])[index % 3]
        with suppress(OpError):
            yield _Drawing(version, random, numbers, read).call()


def _numbers(version: Version) -> Iterator[float]:
    signature = version.spec.signature
    trees: list[Tree] = [*signature.rules.trees.values()]
    for attr in signature.attrs.values():
        trees += (bound for _, bound in attr.bounds.given())
    for arg in version.op.inputs.values():
        trees += arg.shape if isinstance(arg.shape, list) else ()
    for tree in trees:
        trees += operands(tree)
        if type(tree) in (int, float):
            yield tree


class _Drawing:
    def __init__(
        self, version: Version, random: Random, numbers: Sequence[float], read: set[str]
    ) -> None:
        self._version = version
        self._signature = signature = version.spec.signature
        self._random = random
        self._numbers = numbers
        self._read = read
        self._leading = self._run()
        self._attrs = {name: self._attr(attr) for name, attr in version.attrs.items()}
        self._values = dict(self._attrs)
        self._absent = {name for name, value in self._attrs.items() if value is None}
        self._absent |= {
            a.name for a in signature.inputs if a.optional and self._rarely()
        }
        self._evaluator = Evaluator(
            self._values, self._absent, signature.lets, signature.rules.trees
        )
        self._matcher = Matcher(self._evaluator, signature.tuple_attrs)

    def call(self) -> Call:
        for name in self._version.spec.meanings:
            if self._version.is_run(name):
                self._evaluator.bind(name, self._run(), "")
            elif self._version.is_size(name):
                self._evaluator.bind(name, self._size(), "")
            elif type(self._attrs.get(name)) is int:
                self._evaluator.bind(name, self._attrs[name], "")
        inputs: dict[str, Any] = {}
        # A shape that is computed from other inputs comes after them.
        for arg in sorted(self._signature.inputs, key=_is_derived):
            entry = None if arg.name in self._absent else self._input(arg)
            inputs[arg.name] = entry
            self._values[arg.name] = tuple(entry) if isinstance(entry, list) else entry
        return Call(inputs, self._attrs)

    def _rarely(self) -> bool:
        return self._random.random() < 0.25

    def _size(self) -> int:
        return abs(int(self._random.choice(self._numbers)))

    def _run(self) -> tuple[int, ...]:
        rank = self._random.choice((0, 0, 1, 1, 2, 2, 3, 4, MAX_RANK))
        return tuple(self._size() for _ in range(rank))

    def _like(self, shape: tuple[Any, ...]) -> tuple[Any, ...]:
        """The shape, or one that broadcasts to it."""
        if self._random.random() < 0.5:
            return shape
        kept = shape[self._random.randint(0, len(shape)) :] if self._rarely() else shape
        return tuple(1 if self._rarely() else size for size in kept)

    def _open_run(self) -> tuple[int, ...]:
        return self._run() if self._rarely() else self._like(self._leading)

    def _attr(self, attr: Attr) -> Any:
        is_count = any(arg.count == attr.name for arg in self._signature.inputs)
        has_default = not attr.required and attr.name not in self._signature.inferred
        if has_default and self._rarely():
            return attr.default
        for _ in range(8):
            value = self._length(attr) if is_count else self._item(attr)
            if attr.is_list:
                value = [self._item(attr) for _ in range(self._length(attr))]
            with suppress(OpError):
                return attr.check(value)
        return attr.default if has_default else None

    def _length(self, attr: Attr) -> int:
        if attr.choices and not attr.is_list:
            return int(self._random.choice(attr.choices))
        least = max(int(attr.minimum or 0), 0)
        return attr.length or least + self._random.randint(0, 3)

    def _item(self, attr: Attr) -> Any:
        random = self._random
        if attr.choices:
            return random.choice(attr.choices)
        if attr.axis_of:
            return random.randint(-2, 2)
        number = random.choice(self._numbers) * (-1 if self._rarely() else 1)
        if attr.item_type in ("float", "number"):
            return number + random.choice((0, 0, 0.5, -0.25))
        return {
            "int": int(number),
            "bool": random.random() < 0.5,
            "string": "text",
            "dtype": random.choice(("float32", "float64", "int32", "bool")),
            "shape": self._run(),
        }.get(attr.item_type)

    def _input(self, arg: Arg) -> Any:
        dtype = self._attrs.get(arg.dtype, arg.dtype)
        if not self._signature.is_list(arg):
            return self._tensor(arg, dtype, self._shape(arg))
        count = self._attrs[arg.count] if arg.count else len(dtype or ())
        count = min(count or 0, _MAX_LIST)
        dtypes = [dtype] * count if arg.count else dtype or ()
        shapes = arg.shapes and self._evaluator.evaluate(arg.shapes)
        shapes = shapes or [self._shape(arg) for _ in range(count)]
        return [self._tensor(arg, *each) for each in zip(dtypes, shapes, strict=False)]

    def _shape(self, arg: Arg) -> Shape:
        if arg.shape is not None:
            return self._matcher.shape_of(self._closed(arg.shape))
        if arg.broadcasts_to is None:
            return self._open_run()
        return self._like(self._matcher.shape_of(self._closed(arg.broadcasts_to)) or ())

    def _closed(self, rule: ShapeRule) -> ShapeRule:
        """The rule, with sizes for each run that has no name."""
        if isinstance(rule, Cases):
            return Cases(rule.by, {k: self._closed(c) for k, c in rule.cases.items()})
        if isinstance(rule, str):
            return rule
        parts = (
            self._open_run() if run_name(i) in ("", ANY_SIZE) else (i,) for i in rule
        )
        return [item for part in parts for item in part]

    def _tensor(self, arg: Arg, dtype: str | None, shape: Shape) -> TensorInfo:
        shape = self._open_run() if shape is None else shape
        sizes = tuple(self._size() if n is None else n for n in shape)
        # Bounds on values are proved, never tried, so a call has to stay clear of them.
        is_read = arg.name in self._read and arg.values is None
        if not is_read or math.prod(n + 1 for n in sizes) > _MAX_VALUES:
            return TensorInfo(dtype, sizes)
        values = [min(self._size(), 2**62) for _ in range(math.prod(sizes))]
        return TensorInfo(dtype, sizes, np.array(values, "int64").reshape(sizes))


def _is_derived(arg: Arg) -> bool:
    return isinstance(arg.shape, str) or bool(arg.shapes or arg.broadcasts_to)
