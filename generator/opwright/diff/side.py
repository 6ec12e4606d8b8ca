"""One side of a comparison: an op as the old or the new library has it."""

from collections.abc import Mapping, Sequence

from opwright_runtime.model.attr import Attr

from ..resolve.view import OpView
from ..spec.model import ArgSpec


class Side:
    def __init__(self, view: OpView) -> None:
        self.view = view
        self.spec = spec = view.spec
        self.op = spec.op
        self.names = view.names
        self.attrs: Mapping[str, Attr] = spec.signature.attrs
        self.passed = spec.signature.passed_by_name

    def entries(self, section: str) -> list[str]:
        return list(self.passed if section == "attrs" else getattr(self.op, section))

    def is_required(self, section: str, name: str) -> bool:
        if section == "attrs":
            return self.passed[name].required
        return not getattr(self.op, section)[name].optional

    def python_names(self, section: str, name: str) -> dict[str, str]:
        """An entry's name in each place of the generated code, such as its setter."""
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
