"""The functions that expressions may call. A new one needs only an entry here."""

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from .operations import Operations
from .types import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    MAX_RECORD_LENGTH,
    SHAPE,
    TUPLE,
    Type,
    join,
    record_of,
    tuple_of,
)


class Function(NamedTuple):
    evaluate: Callable[..., Any]
    """Takes the call's `Operations`, then the arguments, of which any may be unknown."""
    usage: str
    """What it takes, for messages."""
    result: Callable[[Sequence[Type]], Type | None]
    """The result's type for these operands; None if the function doesn't take them."""
    reads_items: bool = True
    """Whether its work grows with the length of a tuple that it gets."""


def _takes(
    *options: Sequence[Type], gives: Type
) -> Callable[[Sequence[Type]], Type | None]:
    def result(operands: Sequence[Type]) -> Type | None:
        fitting = (
            len(operands) == len(wanted) and all(map(Type.fits, operands, wanted))
            for wanted in options
        )
        return gives if any(fitting) else None

    return result


def _total(operands: Sequence[Type]) -> Type | None:
    whole = _takes([SHAPE], gives=INT)(operands)
    return whole or _takes([tuple_of(FLOAT)], gives=FLOAT)(operands)


def _extreme(operands: Sequence[Type]) -> Type | None:
    return _total([record_of(*operands)] if len(operands) > 1 else operands)


def _zip(operands: Sequence[Type]) -> Type | None:
    items = [operand.item for operand in operands if operand.fits(TUPLE)]
    if not 0 < len(operands) == len(items) <= MAX_RECORD_LENGTH or None in items:
        return None
    return tuple_of(record_of(*filter(None, items)))


def _same(operands: Sequence[Type]) -> Type | None:
    if len(operands) != 2 or any(operand.holds_tensors() for operand in operands):
        return None
    return join(*operands)


def _normalize_axis(operands: Sequence[Type]) -> Type | None:
    return _takes([INT, INT], [SHAPE, INT], gives=(*operands, ANY)[0])(operands)


_TRUTHS = _takes([SHAPE], gives=BOOL)

FUNCTIONS = {
    "len": Function(
        Operations.len, "a tuple", _takes([TUPLE], gives=INT), reads_items=False
    ),
    "min": Function(Operations.min, "numbers, or a tuple of them", _extreme),
    "max": Function(Operations.max, "numbers, or a tuple of them", _extreme),
    "sum": Function(Operations.sum, "a tuple of numbers", _total),
    "prod": Function(Operations.prod, "a tuple of numbers", _total),
    "all": Function(Operations.all, "a tuple of conditions", _TRUTHS),
    "any": Function(Operations.any, "a tuple of conditions", _TRUTHS),
    "range": Function(
        Operations.range,
        "one to three integers",
        _takes([INT], [INT] * 2, [INT] * 3, gives=SHAPE),
    ),
    "zip": Function(Operations.zip, f"up to {MAX_RECORD_LENGTH} tuples", _zip),
    "enumerate": Function(
        Operations.enumerate,
        "a tuple",
        lambda types: _zip([SHAPE, *types]) if len(types) == 1 else None,
    ),
    "ceil_div": Function(
        Operations.ceil_div, "two integers", _takes([INT, INT], gives=INT)
    ),
    "broadcast": Function(
        Operations.broadcast,
        "shapes",
        lambda types: _takes([SHAPE] * max(len(types), 1), gives=SHAPE)(types),
    ),
    "normalize_axis": Function(
        Operations.normalize_axis, "an axis or axes, and a rank", _normalize_axis
    ),
    "same": Function(Operations.same, "two values of one type", _same),
    "remove": Function(
        Operations.remove,
        "a shape, and an axis or axes",
        _takes([SHAPE, INT], [SHAPE, SHAPE], gives=SHAPE),
    ),
}
