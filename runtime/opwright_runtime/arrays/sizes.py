"""How sizes compare. A size is an int, None where unknown, or a framework's symbol."""

from collections.abc import Callable
from itertools import zip_longest
from typing import Any

MAX_RANK = 64  # numpy's limit


class Sizes:
    """Serves ints and unknowns. A framework with symbolic sizes overrides the first seven.

    A comparison of symbols is a symbol too, so rules never take its `bool()`.
    """

    def order(self, ordering: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
        """A comparison such as `a < b`, for `decide` or `require`."""
        return ordering(a, b)

    def decide(self, condition: Any) -> bool | None:
        """Whether a comparison is true; None if that can't be known yet."""
        return bool(condition)

    def require(self, condition: Any) -> bool:
        """False if a comparison is known to fail. From here on it is taken to hold."""
        return bool(condition)

    def known(self, number: Any) -> int | None:
        """A number as an int, to index or count with; None if it can't be had."""
        return int(number)

    def least(self, first: Any, second: Any) -> Any:
        return min(first, second)

    def greatest(self, first: Any, second: Any) -> Any:
        return max(first, second)

    def size(self, number: Any) -> Any:
        """A number from a shape function or a tensor, as an int or a symbol."""
        return int(number)

    def broadcast(
        self, first: tuple[Any, ...], second: tuple[Any, ...]
    ) -> tuple[Any, ...] | None:
        """The shape that numpy's broadcasting gives; None if the two clash."""
        result = []
        for a, b in zip_longest(first[::-1], second[::-1], fillvalue=1):
            if self.is_one(a):
                result.append(b)
            elif b is None or self.is_one(b):
                result.append(a)
            elif a is None or self.require(a == b):
                result.append(b)
            else:
                return None
        return tuple(result[::-1])

    def is_one(self, size: Any) -> bool:
        return size is not None and self.decide(size == 1) is True

    def may_equal(self, first: Any, second: Any) -> bool:
        return first is None or second is None or self.require(first == second)


PLAIN_SIZES = Sizes()
