"""One side of a comparison: an op, and what its names stand for."""

from collections.abc import Mapping, Sequence

from opwright_runtime.model.attr import Attr

from ..resolve.op_names import OpNames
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

    def dtypes(self, arg: ArgSpec) -> Sequence[str] | None:
        """The dtypes that `arg` can have; None if it can have any."""
        attr = self.attrs.get(arg.dtype)
        return (arg.dtype,) if attr is None else attr.choices

    def length_attr(self, arg: ArgSpec) -> str | None:
        """The attr that gives a list's length."""
        return (arg.count or arg.dtype) if self.op.is_list(arg) else None
