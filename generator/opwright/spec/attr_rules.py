"""Checks one attr of a spec, and builds the runtime's form of it."""

import math
from typing import Any

from opwright_runtime import dtypes
from opwright_runtime.attr_types import REQUIRED, Attr
from opwright_runtime.errors import InvalidArgumentError

from ..diagnostics import Diagnostic, suggest
from .model import expand_groups
from .source import Spec
from .values import attr_value, explain_refusal, unknown_dtype

_TYPES_WITH_CHOICES = ("int", "float", "string", "dtype")


class AttrBuilder:
    """Faulty keys are reported and left out, so that examples can still be checked."""

    def __init__(self, spec: Spec, name: str, problems: list[Diagnostic]) -> None:
        self._spec = spec
        self._name = name
        self._attr = spec.op.attrs[name]
        self._problems = problems

    def build(self) -> Attr:
        if dtypes.is_name(self._name) and self._attr.item_type == "dtype":
            self._report([], "bad-name", "a dtype attr can't have a dtype's name")
        choices = self._choices()
        rules: dict[str, Any] = {
            "choices": choices,
            "minimum": self._minimum(),
            "kernel_dtypes": self._kernel_dtypes(choices),
            "dtype": self._dtype(),
        }
        attr = Attr(self._name, self._attr.type, **rules)
        default = self._default(attr)
        if default is REQUIRED:
            return attr
        return Attr(self._name, self._attr.type, default=default, **rules)

    def _report(self, location: list[str | int], rule: str, message: str) -> None:
        where = ["attrs", self._name, *location]
        self._problems.append(self._spec.problem(where, rule, message))

    def _misplaced(self, key: str, wanted: str) -> None:
        message = f"{key} is for {wanted}, but {self._name} is {self._attr.type}"
        self._report([key], "misplaced-key", message)

    def _dtype_names(self, key: str, names: list[Any]) -> list[str] | None:
        faulty = False
        for index, name in enumerate(names):
            if not isinstance(name, str) or not (
                name in dtypes.GROUPS or dtypes.is_name(name)
            ):
                message = unknown_dtype(name, dtypes.GROUPS)
                self._report([key, index], "unknown-dtype", message)
                faulty = True
        return None if faulty else expand_groups(names)

    def _choices(self) -> list[Any] | None:
        choices, item_type = self._attr.choices, self._attr.item_type
        if choices is None:
            return None
        if item_type not in _TYPES_WITH_CHOICES:
            self._misplaced("choices", "an int, float, string or dtype")
            return None
        if not choices:
            self._report(
                ["choices"], "bad-choice", "choices is empty, so no value fits"
            )
            return None
        if item_type == "dtype":
            return self._dtype_names("choices", choices)
        minimum = None if self._attr.is_list else self._minimum()
        item = Attr("a choice", item_type, minimum=minimum)
        checked = []
        for index, choice in enumerate(choices):
            try:
                checked.append(item.check(choice))
            except InvalidArgumentError as error:
                message = explain_refusal(item, choice, error)
                self._report(["choices", index], "bad-choice", message)
        if any(choice != choice for choice in checked):
            self._report(["choices"], "bad-choice", "no value equals .nan")
            return None
        return list(dict.fromkeys(checked)) if len(checked) == len(choices) else None

    def _minimum(self) -> float | None:
        attr = self._attr
        if attr.minimum is None:
            return None
        if not attr.is_list and attr.type not in ("int", "float"):
            self._misplaced("minimum", "a number or a list")
        elif attr.type != "float" and not isinstance(attr.minimum, int):
            self._report(["minimum"], "wrong-value", "minimum must be an integer here")
        elif not -(2**63) <= attr.minimum < (2**16 if attr.is_list else 2**63):
            finite = "in range" if abs(attr.minimum) < math.inf else "finite"
            self._report(["minimum"], "wrong-value", f"minimum must be {finite}")
        else:
            return attr.minimum
        return None

    def _kernel_dtypes(self, choices: list[Any] | None) -> list[str] | None:
        if self._attr.kernel_dtypes is None:
            return None
        if self._attr.item_type != "dtype":
            self._misplaced("kernel_dtypes", "a dtype")
            return None
        names = self._dtype_names("kernel_dtypes", self._attr.kernel_dtypes)
        if extra := [
            n for n in names or () if choices is not None and n not in choices
        ]:
            message = f"kernel_dtypes has {', '.join(extra)}, which choices lacks"
            self._report(["kernel_dtypes"], "bad-choice", message)
        return names

    def _dtype(self) -> str | None:
        name = self._attr.dtype
        if name is None or ("attrs", name) in self._spec.dropped:
            return None
        attrs = self._spec.op.attrs
        dtype_attrs = [key for key, attr in attrs.items() if attr.type == "dtype"]
        if self._attr.type != "tensor":
            self._misplaced("dtype", "a tensor")
        elif name not in dtype_attrs:
            message = f"no dtype attr is named {name!r}{suggest(name, dtype_attrs)}"
            self._report(["dtype"], "undefined-attr", message)
        else:
            return name
        return None

    def _default(self, attr: Attr) -> Any:
        if not self._attr.has_default:
            return None if self._attr.optional else REQUIRED
        if self._attr.optional:
            message = "optional is for an attr without a default; remove one of the two"
            self._report(["optional"], "misplaced-key", message)
        try:
            return attr.check(attr_value(attr, self._attr.default))
        except InvalidArgumentError as error:
            message = explain_refusal(attr, self._attr.default, error)
            if self._attr.default is None:
                message += "; for an attr that may be left out, write `optional: true`"
            self._report(["default"], "bad-default", message)
            return None
