"""The symbolic sizes of `jax.export`, as the rules compare them."""

from collections.abc import Callable
from typing import Any

import jax
import jax.core

from ..arrays.sizes import Sizes
from ..frameworks.nests import leaves

Symbol: type = type(jax.export.symbolic_shape("n")[0])


class SymbolicSizes(Sizes):
    """Two sizes are equal only if they always are, as in JAX's own functions.

    An ordering that holds for only some values is unknown. The kernel's call checks it.
    """

    def order(self, ordering: Callable[[Any, Any], Any], a: Any, b: Any) -> Any:
        try:
            return ordering(a, b)
        except TypeError:
            raise
        except Exception:  # InconclusiveDimensionOperation, whose home has moved
            return None

    def decide(self, condition: Any) -> bool | None:
        return None if condition is None else bool(condition)

    def require(self, condition: Any) -> bool:
        return condition is None or bool(condition)

    def known(self, number: Any) -> int | None:
        return None if isinstance(number, Symbol) else int(number)

    def least(self, first: Any, second: Any) -> Any:
        pick: Any = jax.core.min_dim if has_symbols((first, second)) else min
        return pick(first, second)

    def greatest(self, first: Any, second: Any) -> Any:
        pick: Any = jax.core.max_dim if has_symbols((first, second)) else max
        return pick(first, second)

    def size(self, number: Any) -> Any:
        return number if isinstance(number, Symbol) else int(number)


def has_symbols(nest: Any) -> bool:
    return any(isinstance(leaf, Symbol) for leaf in leaves(nest))
