"""PyTorch's symbolic sizes, as the rules compare them."""

from typing import Any

import torch
from torch.fx.experimental.symbolic_shapes import (
    guard_or_false,
    has_free_unbacked_symbols,
)

from ..arrays.sizes import Sizes
from . import private


class SymbolicSizes(Sizes):
    """A size that depends on data has no value to guard on, and is unknown."""

    def decide(self, condition: Any) -> bool | None:
        if guard_or_false(condition):
            return True
        return False if guard_or_false(torch.sym_not(condition)) else None

    def require(self, condition: Any) -> bool:
        verdict = self.decide(condition)
        if verdict is None:
            private.check(condition)
        return verdict is not False

    def known(self, number: Any) -> int | None:
        return None if depends_on_data(number) else int(number)

    def least(self, first: Any, second: Any) -> Any:
        return torch.sym_min(first, second)

    def greatest(self, first: Any, second: Any) -> Any:
        return torch.sym_max(first, second)

    def size(self, number: Any) -> Any:
        return number if isinstance(number, torch.SymInt) else int(number)


SYMBOLIC_SIZES = SymbolicSizes()


def depends_on_data(size: Any) -> bool:
    return isinstance(size, torch.SymInt) and has_free_unbacked_symbols(size)
