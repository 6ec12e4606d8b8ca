"""One valid value of an attr and some invalid ones, to test its setter with."""

import math
from collections.abc import Sequence
from typing import Any

from ..attr_types import value_key
from ..model.attr import Attr

# The empty tensor fits whichever dtype another attr asks for.
_SAMPLES: dict[str, Sequence[Any]] = {
    "int": (2, 3),
    "float": (0.5, 1.5),
    "number": (2, 0.5),
    "bool": (True, False),
    "string": ("text", "other"),
    "dtype": ("float32", "int32"),
    "shape": ((2, None), (3,)),
    "tensor": ([],),
    "func": ("f", "g"),
}
_LONGEST = 16
_WRONG_TYPE: dict[str, Any] = {
    "int": 1.5,
    "float": "text",
    "number": "text",
    "bool": 1,
    "string": 1,
    "dtype": "float",
    "shape": [-2],
    "tensor": [[1], []],
    "func": 1,
}


def _lacks_kernel(attr: Attr) -> bool:
    """Whether the default names a dtype that the kernel doesn't handle."""
    if attr.kernel_dtypes is None or attr.default is None:
        return False
    names = attr.default if attr.is_list else [attr.default]
    return any(name not in attr.kernel_dtypes for name in names)


def valid_value(attr: Attr) -> Any:
    """A value that the attr takes, other than its default where there is another."""
    items = attr.choices or _SAMPLES[attr.item_type]
    if attr.kernel_dtypes and (attr.required or _lacks_kernel(attr)):
        items = attr.kernel_dtypes
    if attr.is_list:
        items = [(item,) * _length(attr) for item in items[:2]]
    elif not attr.choices and any(attr.bounds.given()):
        items = _within(attr, items)
    default = value_key(attr.default)
    return next((item for item in items if value_key(item) != default), items[0])


def invalid_values(attr: Attr) -> list[Any]:
    items = [_WRONG_TYPE[attr.item_type]]
    if attr.choices is not None:
        outside = (
            item for item in _SAMPLES[attr.item_type] if item not in attr.choices
        )
        items += list(outside)[:1]
    if not attr.is_list:
        return items + _beyond(attr)
    length = _length(attr)
    good = valid_value(attr)[:1] or (_SAMPLES[attr.item_type][0],)
    lengths = (0, length + 1, int(min(attr.bounds.maximum or 0, _LONGEST)) + 1)
    wrong = dict.fromkeys(n for n in lengths if attr.wanted_length(n))
    return [[item] * max(length, 1) for item in items] + [[*good] * n for n in wrong]


def _length(attr: Attr) -> int:
    """A length that a list may have; 1 or more where it can be."""
    if attr.length is not None:
        return attr.length
    return 0 if attr.bounds.maximum == 0 else max(int(attr.minimum or 0), 1)


def _within(attr: Attr, samples: Sequence[Any]) -> list[Any]:
    edges = [bound for _, bound in attr.bounds.given()]
    options = [edge + step for edge in edges for step in (0, 1, -1)]
    if attr.type != "int":
        options = [*map(float, options), sum(edges) / len(edges)]
        options += (
            math.nextafter(e, way) for e in edges for way in (-math.inf, math.inf)
        )
    if not any(map(attr.bounds.broken_by, samples)):
        options = [*samples]
    return [
        n for n in options if not attr.bounds.broken_by(n) and -(2**63) <= n < 2**63
    ]


def _beyond(attr: Attr) -> list[Any]:
    """A number just outside each bound."""
    steps = {"minimum": -1, "maximum": 1}
    numbers = (
        math.floor(bound) + steps[key] if key in steps else bound
        for key, bound in attr.bounds.given()
    )
    convert = int if attr.type == "int" else float
    return [number for number in numbers if attr.bounds.broken_by(convert(number))]
