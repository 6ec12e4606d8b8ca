"""The shapes that an op's patterns accept and promise."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import zip_longest
from typing import NamedTuple

from opwright_runtime.rules.declarations import ANY_SIZE, LEADING_AXES
from opwright_runtime.shapes import format_shape

from ..diagnostics import Diagnostic
from ..spec.model import ArgSpec
from .pairing import Pair, Version


class _Axes(NamedTuple):
    """One tensor's pattern. Terms are equal where the sizes must be."""

    leading: Hashable | None
    sizes: list[Hashable]


class _Name(NamedTuple):
    key: Hashable


def compare_shapes(pair: Pair) -> Iterator[Diagnostic]:
    old = _Patterns(pair.old, pair.inputs, pair.attrs)
    new = _Patterns(pair.new, {name: name for name in pair.inputs.values()}, {})
    before = {after: pair.old.op.inputs[name] for name, after in pair.inputs.items()}
    narrowed = new.refuses(old)
    names = narrowed or old.refuses(new)
    if names:
        rule, verb = (
            ("shape-narrowed", "fewer") if narrowed else ("shape-widened", "more")
        )
        changes = "; ".join(
            f"{name} was {_show(arg)} and is {_show(pair.new.op.inputs[name])}"
            for name, arg in before.items()
            if name in names or arg.shape != pair.new.op.inputs[name].shape
        )
        message = f"the inputs take {verb} shapes: {changes}"
        yield pair.change(("inputs", names[0], "shape"), rule, message)
    sizes = new.bind(old)
    for name, after in pair.outputs.items():
        was, now = pair.old.op.outputs[name], pair.new.op.outputs[after]
        message = f"the shape of output {after} was {_show(was)} and is {_show(now)}"
        at = ("outputs", after, "shape")
        if _conflict(old.promise(was, {}), new.promise(now, sizes)):
            if was.shape == now.shape:
                message = (
                    f"the shape of output {after}, {_show(now)}, has another source"
                )
            yield pair.change(at, "output-shape-changed", message)
        elif was.shape != now.shape:
            yield pair.change(at, "shape-rule-changed", message)


class _Patterns:
    """A version's input patterns, keyed by the new version's names."""

    def __init__(
        self, version: Version, inputs: Mapping[str, str], attrs: Mapping[str, str]
    ) -> None:
        op = version.op
        self._attrs = {
            name: ("attr", attrs.get(name, name))
            for name, attr in op.attrs.items()
            if attr.type == "int"
        }
        self._version = version
        # Leading axes have to broadcast only if an output is made of them.
        self._broadcasts = any(
            _is_open(_pattern(arg) or ()) for arg in op.outputs.values()
        )
        # Two tensors show all that a pattern asks of a list.
        self.inputs = {
            (name, position): self._axes(op.inputs[own])
            for own, name in inputs.items()
            for position in range(2 if op.is_list(op.inputs[own]) else 1)
        }

    def _axes(self, arg: ArgSpec) -> _Axes:
        if (shape := _pattern(arg)) is None:
            return _Axes(object(), [])
        if not _is_open(shape):
            return _Axes(None, list(map(self._term, shape)))
        leading = LEADING_AXES if self._broadcasts else object()
        return _Axes(leading, list(map(self._term, shape[1:])))

    def _term(self, item: int | str) -> Hashable:
        if isinstance(item, int):
            return item
        if item == ANY_SIZE:
            return object()
        return self._attrs.get(item) or _Name((self._version, item))

    def _aligned(self, other: "_Patterns") -> Iterator[tuple[str, _Axes, _Axes]]:
        for key, own in self.inputs.items():
            if key in other.inputs:
                yield key[0], own, other.inputs[key]

    def bind(self, other: "_Patterns") -> dict[Hashable, Hashable]:
        """For each of these patterns' sizes, the first of `other`'s that it meets."""
        found: dict[Hashable, Hashable] = {}
        for _, own, given in self._aligned(other):
            for term, size in zip(own.sizes[::-1], given.sizes[::-1], strict=False):
                if not isinstance(term, int) and term not in self._attrs.values():
                    found.setdefault(term, size)
        return found

    def refuses(self, other: "_Patterns") -> list[str]:
        """The inputs for which `other` accepts a shape that these patterns don't."""
        bound, refused = self.bind(other), []
        broadcast: dict[str, list[list[Hashable]]] = {}
        for name, own, given in self._aligned(other):
            spare = len(given.sizes) - len(own.sizes)
            if spare < 0 or (own.leading is None and (spare or given.leading)):
                refused.append(name)
                continue
            if [bound.get(term, term) for term in own.sizes] != given.sizes[spare:]:
                refused.append(name)
            if own.leading == LEADING_AXES:
                leading = [given.leading] if given.leading else []
                broadcast.setdefault(name, []).append(leading + given.sizes[:spare])
        shapes = [shape[::-1] for each in broadcast.values() for shape in each]
        if any(len({*axis} - {1}) > 1 for axis in zip_longest(*shapes, fillvalue=1)):
            refused += broadcast
        return list(dict.fromkeys(refused))

    def promise(self, arg: ArgSpec, sizes: Mapping[Hashable, Hashable]) -> _Axes | None:
        """An output's pattern in the terms of `sizes`, with None for what is unknown."""
        if arg.shape is None:
            return None
        known = {term for axes in self.inputs.values() for term in axes.sizes}
        known.update(self._attrs.values())
        leading, terms = self._axes(arg)
        if leading is not None:  # the output's rank, less that of the inputs
            lengths = [
                len(a.sizes) for a in self.inputs.values() if a.leading == leading
            ]
            leading = len(terms) - min(lengths, default=0)
        return _Axes(
            leading,
            [
                sizes.get(t, t) if isinstance(t, int) or t in known else None
                for t in terms
            ],
        )


def _conflict(old: _Axes | None, new: _Axes | None) -> bool:
    """Whether both patterns say something of an output, and differ in it."""
    if old is None or new is None:
        return False
    if old.leading == new.leading is None and len(old.sizes) != len(new.sizes):
        return True
    if None not in (old.leading, new.leading) and old.leading != new.leading:
        return True
    pairs = zip(old.sizes[::-1], new.sizes[::-1], strict=False)
    return any(None not in sizes and sizes[0] != sizes[1] for sizes in pairs)


def _is_open(pattern: Sequence[int | str]) -> bool:
    return bool(pattern) and pattern[0] == LEADING_AXES


def _show(arg: ArgSpec) -> str:
    return "any shape" if arg.shape is None else format_shape(_pattern(arg))


def _pattern(arg: ArgSpec) -> Sequence[int | str] | None:
    return arg.shape if isinstance(arg.shape, list) else None
