"""Finds which of an op's old inputs, outputs and attrs each new one stands for."""

from collections.abc import Callable, Hashable
from typing import Any

from opwright_runtime.attr_types import value_key
from opwright_runtime.model.attr import Attr

from ..diagnostics import Diagnostic
from ..spec.document import Location
from .rules import change
from .version import Version


class Pair:
    """Two versions of an op. Each mapping leads from an old name to the new one."""

    def __init__(self, old: Version, new: Version) -> None:
        self.old, self.new = old, new
        self.inputs: dict[str, str] = {}
        self.outputs: dict[str, str] = {}
        self.attrs: dict[str, str] = {}
        self.attrs_to_inputs: dict[str, str] = {}
        self.inputs_to_attrs: dict[str, str] = {}
        self._paired: set[tuple[Version, str, str]] = set()
        same_section = [(name, name) for name in ("inputs", "outputs", "attrs")]
        self._match_aliases()
        for sections in (*same_section, ("attrs", "inputs"), ("inputs", "attrs")):
            self._match(*sections, Version.python_name)
            self._match(*sections, lambda version, section, name: name)
        # What is left has been renamed, if it looks the same in the same place.
        for sections in same_section:
            self._match(*sections, _likeness)

    def section(self, section: str) -> dict[str, str]:
        found: dict[str, str] = getattr(self, section)
        return found

    def namesakes(self, section: str) -> dict[str, str]:
        """The entries for which a call's value serves both versions, inferred ones too."""
        old, new = self.old, self.new
        found = dict(self.section(section))
        if section != "attrs":
            before, after = getattr(old.op, section), getattr(new.op, section)
            return {
                a: b
                for a, b in found.items()
                if old.op.is_list(before[a]) == new.op.is_list(after[b])
            }
        for a, b in self.namesakes("inputs").items():
            was, now = old.op.inputs[a], new.op.inputs[b]
            for x, y in ((was.dtype, now.dtype), (was.count, now.count)):
                if x and y and x in old.attrs and y in new.attrs:
                    found.setdefault(x, y)
        return {
            a: b
            for a, b in found.items()
            if old.attrs[a].type == new.attrs[b].type
            or is_widened(old.attrs[a], new.attrs[b])
        }

    def unpaired(self, version: Version, section: str) -> list[str]:
        names = version.entries(section)
        return [name for name in names if (version, section, name) not in self._paired]

    def change(self, location: Location, rule: str, message: str) -> Diagnostic:
        return change(self.new.spec, location, rule, message)

    def _match_aliases(self) -> None:
        """An attr that takes an old attr's keyword as an alias stands for that attr."""
        names = {
            alias: self.new.python_name("attrs", name)
            for name, attr in self.new.passed.items()
            for alias in attr.aliases
        }

        def keyword(version: Version, section: str, name: str) -> str:
            own = version.python_name(section, name)
            return names.get(own, own)

        self._match("attrs", "attrs", Version.python_name)
        self._match("attrs", "attrs", keyword)

    def _match(
        self, before: str, after: str, key: Callable[[Version, str, str], Hashable]
    ) -> None:
        found = self.section(before if before == after else f"{before}_to_{after}")
        free = {key(self.new, after, n): n for n in self.unpaired(self.new, after)}
        for name in self.unpaired(self.old, before):
            if (match := free.pop(key(self.old, before, name), None)) is not None:
                found[name] = match
                self._paired |= {(self.old, before, name), (self.new, after, match)}


def is_widened(old: Attr, new: Attr) -> bool:
    """Whether an int or float became a number, which takes all that they did."""
    was_real = old.item_type in ("int", "float")
    return was_real and new.item_type == "number" and old.is_list == new.is_list


def _likeness(version: Version, section: str, name: str) -> Any:
    place = version.entries(section).index(name)
    if section != "attrs":
        return place
    attr = version.attrs[name]
    return place, attr.type, value_key(attr.default)
