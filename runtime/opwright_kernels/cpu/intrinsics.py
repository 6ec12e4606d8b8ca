"""The way from a function that writes LLVM instructions to one that compiled code calls."""

from collections.abc import Callable
from typing import Any

import numba

_numba: Any = numba
types, extending, utils = _numba.types, _numba.extending, _numba.core.cgutils

intrinsic: Callable[[Callable[..., Any]], Any] = extending.intrinsic


def emits(result: Any, emit: Callable[..., Any]) -> Any:
    """The typing of an intrinsic: any arguments, and `emit` for its code."""

    def typing(*argument_types: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
            return emit(context, builder, argument_types, *values)

        return result(*argument_types), generate

    return typing
