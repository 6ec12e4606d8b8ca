"""One side of a comparison: an op, and what its names stand for."""

from collections.abc import Iterator, Mapping
from typing import Any

from opwright_runtime.model.attr import Attr
from opwright_runtime.model.declarations import Cases, run_name
from opwright_runtime.model.signature import Arg
from opwright_runtime.model.trees import Tree, names_in

from ..resolve.op_names import OpNames
from ..spec.expressions.checker import RUN, SIZE
from ..spec.model import ArgSpec
from ..spec.source import Spec


class Version:
    def __init__(self, spec: Spec, names: OpNames) -> None:
        self.spec = spec
        self.op = spec.op
        self.names = names
        self.attrs: Mapping[str, Attr] = spec.signature.attrs
        self.passed = spec.signature.passed_by_name
        self.args = {
            "inputs": {arg.name: arg for arg in spec.signature.inputs},
            "outputs": {arg.name: arg for arg in spec.signature.outputs},
        }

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

    def tree(self, text: Any) -> Tree:
        """A name or a number is its own tree."""
        return self.spec.signature.rules.trees.get(text, text)

    def is_size(self, name: str) -> bool:
        """Whether an input's pattern gives the name one size."""
        return any(m.what == SIZE for m in self.spec.meanings.get(name, ()))

    def is_run(self, name: str) -> bool:
        return any(m.what == RUN for m in self.spec.meanings.get(name, ()))

    def names_in(self, item: Any) -> list[str]:
        """The names in an expression or a pattern's item, and in the lets among them."""
        return names_in(self.tree(run_name(item) or item), self.spec.signature.lets)

    def sizes_in(self, item: int | str) -> list[str]:
        names = self.names_in(item)
        return [
            n
            for n in names
            if self.is_size(n) or self.is_run(n) or n in self.op.dynamic
        ]

    def is_dynamic(self, item: int | str) -> bool:
        return any(name in self.op.dynamic for name in self.names_in(item))

    def is_given(self, item: int | str) -> bool:
        """Whether a call's arguments settle the size."""
        names = self.names_in(item)
        return not self.is_dynamic(item) and all(n in self.spec.meanings for n in names)

    def texts(self, arg: Arg) -> Iterator[Any]:
        """Each expression and pattern item in the shapes of an input or output."""
        rules: list[Any] = [arg.shape, arg.shapes, arg.broadcasts_to, arg.when]
        for rule in rules:
            if isinstance(rule, Cases):
                rules += (rule.by, *rule.cases.values())
            elif rule is not None:
                yield from [rule] if isinstance(rule, str) else rule
