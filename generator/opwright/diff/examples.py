"""What an op's examples expect. It is all that specs tell of a kernel's values."""

import math
from collections.abc import Hashable, Iterator, Mapping
from typing import Any

import numpy as np

from ..diagnostics import Diagnostic
from ..spec.examples import calls_of, spec_name
from ..spec.model import Example
from .pairing import Pair
from .side import Side

_TOLERANCE = 1e-5


def compare_examples(pair: Pair) -> Iterator[Diagnostic]:
    sections = ("inputs", "outputs", "attrs")
    renames = {section: pair.section(section) for section in sections}
    earlier: dict[Hashable, list[_Example]] = {}
    for example in pair.old.op.examples:
        old = _Example(pair.old, example, renames)
        earlier.setdefault(old.calls, []).append(old)
    for index, example in enumerate(pair.new.op.examples):
        new = _Example(pair.new, example, {})
        conflicts = [new.conflict(old) for old in earlier.get(new.calls, ())]
        if conflicts and all(conflicts):
            at = ("examples", index, *conflicts[0])
            what = "outcome" if len(conflicts[0]) == 1 else at[-1]
            message = f"example {index + 1} expects another {what} from the same call"
            yield pair.change(at, "result-changed", message)


class _Example:
    """An example's calls and results, by the new version's spec names."""

    def __init__(
        self,
        side: Side,
        example: Example,
        renames: Mapping[str, Mapping[str, str]],
    ) -> None:
        self._tolerance = example.tolerance
        self._raises = example.raises
        self._results: dict[Hashable, tuple[tuple[str | int, ...], object]] = {}
        calls = []
        for location, op, call in calls_of(example):
            arguments = set()
            for section in ("inputs", "attrs", "outputs"):
                entries = getattr(side.op, section) if op is None else {}
                for key, value in getattr(call, section).items():
                    name = spec_name(key, entries) or key
                    entry = entries.get(name)
                    if entry is not None:
                        name = renames.get(section, {}).get(name, name)
                    if section == "outputs":
                        self._results[location, name] = (*location, section, key), value
                    elif _key(value) != _key(getattr(entry, "default", None)):
                        arguments.add((section, name, _key(value)))
            calls.append((op, frozenset(arguments)))
        self.calls = tuple(calls)

    def conflict(self, old: "_Example") -> tuple[str | int, ...]:
        """Where the first result is that `old` contradicts; empty if there is none."""
        if self._raises != old._raises:
            return ("raises",) if self._raises else ("outputs",)
        tolerance = max(
            _TOLERANCE if stated is None else stated
            for stated in (self._tolerance, old._tolerance)
        )
        for name, (location, value) in self._results.items():
            if name in old._results:
                before = old._results[name][1]
                if not _agree(before, value, tolerance):
                    return location
        return ()


def _key(value: object) -> Hashable:
    """Tells 1 from 1.0, as they may give a call different dtypes."""
    if isinstance(value, dict):
        return frozenset((key, _key(item)) for key, item in value.items())
    return tuple(map(_key, value)) if isinstance(value, list) else repr(value)


def _agree(old: Any, new: Any, tolerance: float) -> bool:
    old, new = _plain(old), _plain(new)
    if isinstance(old, list) and isinstance(new, list):
        pairs = zip(old, new, strict=False)
        return len(old) == len(new) and all(_agree(a, b, tolerance) for a, b in pairs)
    if {type(old), type(new)} in ({float}, {float, int}):
        close = math.isclose(old, new, rel_tol=tolerance, abs_tol=tolerance)
        return close or (math.isnan(old) and math.isnan(new))
    return bool(old == new)


def _plain(value: Any) -> Any:
    """A tensor's values as nested lists. Another rule reports another dtype."""
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if not isinstance(value, dict) or "value" not in value:
        return value
    items = np.array(value["value"], object)
    return items.reshape(value.get("shape", items.shape)).tolist()
