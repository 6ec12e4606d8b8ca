"""Finds which of an op's old inputs, outputs and attrs each new one stands for."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from opwright_runtime.attr_types import Attr, value_key

from ..diagnostics import Diagnostic
from ..resolve.op_names import OpNames
from ..spec.document import Location
from ..spec.model import ArgSpec
from ..spec.source import Spec
from .rules import change


class Version:
    """One side's op."""

    def __init__(self, spec: Spec, names: OpNames) -> None:
        self.spec = spec
        self.op = spec.op
        self.names = names
        self.attrs: Mapping[str, Attr] = spec.signature.attrs
        self.passed = spec.signature.passed_by_name

    def entries(self, section: str) -> list[str]:
        return list(self.passed if section == "attrs" else getattr(self.op, section))

    def is_required(self, section: str, name: str) -> bool:
        if section == "attrs":
            return self.passed[name].required
        return not getattr(self.op, section)[name].optional

    def python_names(self, section: str, name: str) -> dict[str, str]:
        """What callers write for an entry, by where they write it."""
        names = self.names
        places = {
            "inputs": {
                "parameter": names.input_params,
                "node field": names.input_fields,
            },
            "outputs": {"field": names.outputs},
            "attrs": {
                "parameter": names.attr_params,
                "node field": names.attr_fields,
                "Attrs keyword": names.attrs_keywords,
                "Attrs field": names.attrs_fields,
                "setter": names.setters,
            },
        }[section]
        return {place: found[name] for place, found in places.items() if name in found}

    def python_name(self, section: str, name: str) -> str:
        return next(iter(self.python_names(section, name).values()))

    def dtypes(self, arg: ArgSpec) -> tuple[str, ...] | None:
        """The dtypes that `arg` can have; None if it can have any."""
        attr = self.attrs.get(arg.dtype)
        return (arg.dtype,) if attr is None else attr.choices

    def length_attr(self, arg: ArgSpec) -> str | None:
        """The attr that gives a list's length."""
        return (arg.count or arg.dtype) if self.op.is_list(arg) else None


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
        for sections in (*same_section, ("attrs", "inputs"), ("inputs", "attrs")):
            self._match(*sections, Version.python_name)
            self._match(*sections, lambda version, section, name: name)
        # What is left has been renamed, if it looks the same in the same place.
        for sections in same_section:
            self._match(*sections, _likeness)

    def section(self, section: str) -> dict[str, str]:
        found: dict[str, str] = getattr(self, section)
        return found

    def unpaired(self, version: Version, section: str) -> list[str]:
        names = version.entries(section)
        return [name for name in names if (version, section, name) not in self._paired]

    def change(self, location: Location, rule: str, message: str) -> Diagnostic:
        return change(self.new.spec, location, rule, message)

    def _match(
        self, before: str, after: str, key: Callable[[Version, str, str], Hashable]
    ) -> None:
        found = self.section(before if before == after else f"{before}_to_{after}")
        free = {key(self.new, after, n): n for n in self.unpaired(self.new, after)}
        for name in self.unpaired(self.old, before):
            if (match := free.pop(key(self.old, before, name), None)) is not None:
                found[name] = match
                self._paired |= {(self.old, before, name), (self.new, after, match)}


def _likeness(version: Version, section: str, name: str) -> Any:
    place = version.entries(section).index(name)
    if section != "attrs":
        return place
    attr = version.attrs[name]
    return place, attr.type, value_key(attr.default)
