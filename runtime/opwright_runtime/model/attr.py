"""An attr of an op, and the checks that a value for it must pass."""

import copy
from collections.abc import Sequence
from typing import Any

from ..attr_types import CONVERTERS, refusal, to_sequence
from ..errors import InvalidArgumentError
from .bounds import Bounds

REQUIRED: Any = type("Required", (), {"__repr__": lambda self: "REQUIRED"})()


class Attr:
    """One attr of an op.

    `name` is the spec's and the graph file's; `param` is the Python keyword.
    The bounds are on a number, or on a list's length. `dtype` names the dtype attr that
    a tensor attr follows. A default of None makes None a valid value. `deprecated` is
    what a warning says, which may be nothing. `passable` marks an inferred dtype that
    callers may give too, as the inputs can leave it open.
    """

    def __init__(
        self,
        name: str,
        type: str,
        *,
        param: str | None = None,
        default: Any = REQUIRED,
        choices: Sequence[Any] | None = None,
        minimum: float | None = None,
        exclusive_minimum: float | None = None,
        maximum: float | None = None,
        exclusive_maximum: float | None = None,
        length: int | None = None,
        axis_of: str | None = None,
        aliases: Sequence[str] = (),
        deprecated: str | None = None,
        kernel_dtypes: Sequence[str] | None = None,
        dtype: str | None = None,
        passable: bool = False,
    ) -> None:
        self.name = name
        self.type = type
        self.param = param or name
        self.choices = None if choices is None else tuple(choices)
        self._allowed = frozenset(choices or ())
        self.minimum = minimum
        self.bounds = Bounds(minimum, exclusive_minimum, maximum, exclusive_maximum)
        self._is_bounded = any(self.bounds.given())
        self.length = length
        self.axis_of = axis_of
        self.aliases = tuple(aliases)
        self.deprecated = deprecated
        self.kernel_dtypes = None if kernel_dtypes is None else tuple(kernel_dtypes)
        self.dtype = dtype
        self.passable = passable
        self.is_list = type.startswith("list(")
        self.item_type = type[5:-1] if self.is_list else type
        self._convert_item = CONVERTERS[self.item_type]
        self.required = default is REQUIRED
        self.default = default
        if not self.required and default is not None:
            self.default = self._convert(default)

    def check(self, value: object) -> Any:
        """The stored form of `value`; InvalidArgumentError if the attr refuses it."""
        if value is REQUIRED:  # a node's default for an attr that goes by position
            raise InvalidArgumentError(f"attr {self.param!r} is required")
        # torch.compile can't trace `is` between tuples.
        is_default = type(value) is not tuple and value is self.default
        return value if is_default else self._convert(value)

    def as_optional(self) -> "Attr":
        """The same attr with None for its default."""
        attr = copy.copy(self)
        attr.required, attr.default = False, None
        return attr

    def _convert(self, value: object) -> Any:
        if not self.is_list:
            item = self._check_item(value, self.param)
            if self._is_bounded and self.bounds.broken_by(item):
                raise refusal(self.param, self.bounds.describe(), value)
            return item
        items = tuple(
            self._check_item(item, f"{self.param}[{index}]")
            for index, item in enumerate(to_sequence(value, self.param, "a list"))
        )
        if wanted := self.wanted_length(len(items)):
            raise refusal(self.param, f"a list of {wanted}", value)
        return items

    def wanted_length(self, length: int) -> str | None:
        """What a list's length must be, if it isn't. An int attr may count a list too."""
        if self.length not in (None, length):
            return str(self.length)
        key = self.bounds.broken_by(length) if self._is_bounded else None
        if key == "minimum":
            return f"{self.minimum} or more"
        return key and self.bounds.describe()

    def _check_item(self, value: object, label: str) -> Any:
        item = self._convert_item(value, label)
        if self.choices is not None and item not in self._allowed:
            raise refusal(label, f"one of {', '.join(map(repr, self.choices))}", item)
        return item
