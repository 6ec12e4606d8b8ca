"""Finds which of an op's old inputs, outputs and attrs each new one stands for."""

from collections.abc import Callable, Hashable
from functools import cached_property
from typing import Any

from opwright_runtime.attr_types import value_key
from opwright_runtime.model.attr import Attr

from ..diagnostics import Diagnostic
from ..spec.document import Location
from .checks import Finding
from .proof import prove
from .reading import Names
from .rules import change
from .side import Side


class Pair:
    """An op before and after. Each mapping leads from an old name to the new one."""

    def __init__(self, old: Side, new: Side) -> None:
        self.old, self.new = old, new
        self.inputs: dict[str, str] = {}
        self.outputs: dict[str, str] = {}
        self.attrs: dict[str, str] = {}
        self.attrs_to_inputs: dict[str, str] = {}
        self.inputs_to_attrs: dict[str, str] = {}
        self._paired: set[tuple[Side, str, str]] = set()
        same_section = [(name, name) for name in ("inputs", "outputs", "attrs")]
        self._match_aliases()
        for sections in (*same_section, ("attrs", "inputs"), ("inputs", "attrs")):
            self._match(*sections, Side.python_name)
            self._match(*sections, lambda side, section, name: name)
        # What is left has been renamed, if it looks the same in the same place.
        for sections in same_section:
            self._match(*sections, _likeness)

    def section(self, section: str) -> dict[str, str]:
        found: dict[str, str] = getattr(self, section)
        return found

    def names(self) -> Names:
        """The entries to which one call gives the same value, by their old names."""
        old, new = self.old.op, self.new.op
        inputs, outputs = (
            {
                a: b
                for a, b in self.section(section).items()
                if old.is_list(getattr(old, section)[a])
                == new.is_list(getattr(new, section)[b])
            }
            for section in ("inputs", "outputs")
        )
        return Names(inputs, outputs, self.attrs)

    @cached_property
    def forward(self) -> set[Finding] | None:
        """What the new rules mean for the old calls; None if that is too hard to tell."""
        names = ({b: a for a, b in part.items()} for part in self.names())
        return prove(self.old.spec, self.new.spec, Names(*names))

    @cached_property
    def backward(self) -> set[Finding] | None:
        return prove(self.new.spec, self.old.spec, self.names())

    def unpaired(self, side: Side, section: str) -> list[str]:
        names = side.entries(section)
        return [name for name in names if (side, section, name) not in self._paired]

    def change(self, location: Location, rule: str, message: str) -> Diagnostic:
        return change(self.new.spec, location, rule, message)

    def _match_aliases(self) -> None:
        """An attr that takes an old attr's keyword as an alias stands for that attr."""
        names = {
            alias: self.new.python_name("attrs", name)
            for name, attr in self.new.passed.items()
            for alias in attr.aliases
        }

        def keyword(side: Side, section: str, name: str) -> str:
            own = side.python_name(section, name)
            return names.get(own, own)

        self._match("attrs", "attrs", Side.python_name)
        self._match("attrs", "attrs", keyword)

    def _match(
        self, before: str, after: str, key: Callable[[Side, str, str], Hashable]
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


def _likeness(side: Side, section: str, name: str) -> Any:
    place = side.entries(section).index(name)
    if section != "attrs":
        return place
    attr = side.attrs[name]
    return place, attr.type, value_key(attr.default)
