"""The operators and functions of expressions, on values that may be unknown.

None is an unknown value of any type. A result never claims more than would hold for
every value that the unknowns could have, in a call that succeeds.
"""

import operator
from collections.abc import Callable, Iterable
from functools import reduce
from typing import Any

from ..arrays.sizes import Sizes

MAX_STEPS = 1_000_000
MAX_INT = 2**63 - 1

ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "//": operator.floordiv,
    "%": operator.mod,
    "**": operator.pow,
}
ORDERINGS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}

_MAX_SHOWN_ITEMS = 16
_OVERFLOW = "a number doesn't fit in 64 bits"


class RuleError(Exception):
    """An expression has no value. Whoever knows its text makes an OpError of this."""


class LimitError(RuleError):
    """An expression takes more work than is allowed."""


def format_value(value: Any, depth: int = 0) -> str:
    if value is None:
        return "?"
    if not isinstance(value, tuple):
        return repr(value)
    limit = _MAX_SHOWN_ITEMS if depth < 2 else 0
    shown = [format_value(item, depth + 1) for item in value[:limit]]
    return f"[{', '.join(shown + ['...'] * (len(value) > limit))}]"


class Operations:
    """One for each use of an op's rules, which share its budget of steps."""

    def __init__(self, sizes: Sizes) -> None:
        self.sizes = sizes
        self._steps = 0

    def spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MAX_STEPS:
            raise LimitError(f"the rules take more than {MAX_STEPS:,} steps")

    def spend_on(self, value: Any) -> None:
        """Pay for a pass over a tuple and all that it holds."""
        if type(value) is tuple:
            self.spend(len(value))
            for item in value:
                if type(item) is tuple:
                    self.spend_on(item)

    def arithmetic(self, symbol: str, a: Any, b: Any) -> Any:
        if type(a) is tuple or type(b) is tuple:
            return self._on_tuples(symbol, a, b)
        if symbol in ("/", "//", "%") and b is not None:
            if not self.sizes.require(b != 0):
                raise RuleError("division by zero")
        elif symbol == "**" and isinstance(a, int) and isinstance(b, int):
            if b < 0:
                raise RuleError("an integer has a negative power")
            if abs(a) > 1 and b >= 64:
                raise RuleError(_OVERFLOW)
        if a is None or b is None:
            known = b if a is None else a
            is_zero = symbol == "*" and not isinstance(known, float | bool)
            return 0 if is_zero and self.equal(known, 0) else None
        result = ARITHMETIC[symbol](a, b)
        if type(result) is int and not -MAX_INT - 1 <= result <= MAX_INT:
            raise RuleError(_OVERFLOW)
        return result

    def _on_tuples(self, symbol: str, a: Any, b: Any) -> Any:
        if a is None or b is None:
            return None
        if symbol != "*":
            return ARITHMETIC[symbol](a, b)
        items, count = (a, b) if type(a) is tuple else (b, a)
        count = self.sizes.known(count)
        if count is None:
            return None
        self.spend(len(items) * max(count, 0))
        return items * count

    def truth(self, value: Any) -> bool | None:
        if value is None or isinstance(value, bool):
            return value
        if isinstance(value, tuple | str):
            return bool(value)
        return self.sizes.decide(value != 0)

    def negate(self, value: Any) -> bool | None:
        truth = self.truth(value)
        return None if truth is None else not truth

    def equal(self, a: Any, b: Any) -> bool | None:
        if a is None or b is None:
            return None
        if type(a) is tuple and type(b) is tuple:
            return len(a) == len(b) and self.all(tuple(map(self.equal, a, b)))
        return self.sizes.decide(a == b)

    def order(self, symbol: str, a: Any, b: Any) -> bool | None:
        if a is None or b is None:
            return None
        return self.sizes.decide(self.sizes.order(ORDERINGS[symbol], a, b))

    def may_be_ordered(self, symbol: str, a: Any, b: Any) -> bool:
        """False if the comparison is known to fail. From here on it is taken to hold."""
        if a is None or b is None:
            return True
        return self.sizes.require(self.sizes.order(ORDERINGS[symbol], a, b))

    def contains(self, item: Any, items: Any) -> bool | None:
        if items is None:
            return None
        return self.any(tuple(self.equal(item, other) for other in items))

    def shared(self, a: Any, b: Any) -> Any:
        """What is known of a value that is one of the two."""
        if type(a) is tuple and type(b) is tuple:
            return tuple(map(self.shared, a, b)) if len(a) == len(b) else None
        return a if self.equal(a, b) else None

    def index(self, items: Any, position: Any) -> Any:
        if items is None or position is None:
            return None
        at = self.sizes.known(position)
        if at is not None and not -len(items) <= at < len(items):
            raise RuleError(f"index {at} is out of range for {len(items)} items")
        return None if at is None else items[at]

    def nested(self, shape: tuple[Any, ...], array: Any) -> Any:
        """A tensor's values as nested tuples, or as many unknowns as it has."""
        if not shape:
            return None if array is None else self.sizes.size(array.item())
        length = None if shape[0] is None else self.sizes.known(shape[0])
        if length is None:
            return None
        self.spend(length)
        if array is None:
            return (self.nested(shape[1:], None),) * length
        if len(shape) == 1:
            return tuple(array.ravel().tolist())
        return tuple(self.nested(shape[1:], row) for row in array)

    def all(self, items: Any) -> bool | None:
        return self._settled_by(False, items)

    def any(self, items: Any) -> bool | None:
        return self._settled_by(True, items)

    def _settled_by(self, decisive: bool, items: Any) -> bool | None:
        truths = {None} if items is None else set(map(self.truth, items))
        if decisive in truths:
            return decisive
        return None if None in truths else not decisive

    def len(self, items: Any) -> Any:
        return None if items is None else len(items)

    def sum(self, items: Any) -> Any:
        if items is None:
            return None
        return reduce(lambda a, b: self.arithmetic("+", a, b), items, 0)

    def prod(self, items: Any) -> Any:
        if items is None:
            return None
        if any(map(_is_zero, items)):  # the others alone may overflow
            return 0
        return reduce(lambda a, b: self.arithmetic("*", a, b), items, 1)

    def min(self, *operands: Any) -> Any:
        return self._extreme(self.sizes.least, operands)

    def max(self, *operands: Any) -> Any:
        return self._extreme(self.sizes.greatest, operands)

    def _extreme(self, pick: Callable[[Any, Any], Any], operands: Any) -> Any:
        items = operands[0] if len(operands) == 1 else operands
        if items is None or any(item is None for item in items):
            return None
        if not items:
            raise RuleError("min and max need at least one item")
        return reduce(pick, items)

    def ceil_div(self, a: Any, b: Any) -> Any:
        down = self.arithmetic("//", self.arithmetic("-", 0, a), b)
        return self.arithmetic("-", 0, down)

    def range(self, *limits: Any) -> Any:
        known: Any = [None if n is None else self.sizes.known(n) for n in limits]
        if None in known:
            return None
        if known[2:] == [0]:
            raise RuleError("the step is 0")
        numbers = range(*known)
        self.spend(len(numbers[: MAX_STEPS + 1]))
        return tuple(numbers)

    def zip(self, *sources: Any) -> Any:
        lengths = {len(source) for source in sources if source is not None}
        if len(lengths) > 1:
            raise RuleError(f"{_both(sources)} must be equally long")
        if not lengths:
            return None
        unknown = (None,) * lengths.pop()
        return tuple(zip(*(unknown if s is None else s for s in sources), strict=True))

    def enumerate(self, items: Any) -> Any:
        return None if items is None else tuple(enumerate(items))

    def broadcast(self, *shapes: Any) -> Any:
        known = [shape for shape in shapes if shape is not None]
        result: Any = ()
        for shape in known:
            if (result := self.sizes.broadcast(result, shape)) is None:
                raise RuleError(f"{_both(known)} must broadcast together")
        return result if len(known) == len(shapes) else None

    def normalize_axis(self, axis: Any, rank: Any) -> Any:
        if type(axis) is tuple:
            return tuple(self.normalize_axis(item, rank) for item in axis)
        axis = None if axis is None else self.sizes.known(axis)
        if axis is None or rank is None:
            return None if axis is None or axis < 0 else axis
        if not -rank <= axis < rank:
            raise RuleError(f"axis {axis} must be in [{-rank}, {rank})")
        return axis % rank

    def same(self, a: Any, b: Any) -> Any:
        if not self.may_equal(a, b):
            raise RuleError(f"{_both((a, b))} must be the same")
        return self.merged(a, b)

    def may_equal(self, a: Any, b: Any) -> bool:
        if type(a) is tuple and type(b) is tuple:
            return len(a) == len(b) and all(map(self.may_equal, a, b))
        return self.sizes.may_equal(a, b)

    def merged(self, a: Any, b: Any) -> Any:
        """All that is known of two values that must be equal."""
        if type(a) is tuple and type(b) is tuple:
            return tuple(map(self.merged, a, b))
        return b if a is None else a

    def remove(self, shape: Any, axes: Any) -> Any:
        if shape is None or axes is None:
            return None
        axes = self.normalize_axis(axes if type(axes) is tuple else (axes,), len(shape))
        known = [axis for axis in axes if axis is not None]
        removed = set(known)
        if len(removed) < len(known):
            raise RuleError(f"the axes {format_value(axes)} must differ")
        if len(axes) > len(shape):
            raise RuleError(f"rank {len(shape)} is too low to lose {len(axes)} axes")
        if len(known) < len(axes):
            return (None,) * (len(shape) - len(axes))
        return tuple(size for axis, size in enumerate(shape) if axis not in removed)


def _is_zero(number: Any) -> bool:
    return type(number) is int and number == 0


def _both(values: Iterable[Any]) -> str:
    return " and ".join(map(format_value, values))
