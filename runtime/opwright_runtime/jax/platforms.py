"""Refuses a call when its program is compiled for a device that no kernel serves.

Tracing doesn't know the device. So these put a primitive into the program that passes
its operands on, and that raises when it is lowered for the wrong one.
"""

from collections.abc import Sequence
from typing import Any

from jax.extend.core import Primitive
from jax.interpreters import batching, mlir

from ..errors import UnimplementedError

_GUARD = Primitive("opwright_device_check")
_GUARD.multiple_results = True


def only_on_cpu(results: Sequence[Any], op: str) -> list[Any]:
    reason = "a numpy kernel needs the CPU, so add a back end with `arrays: jax`"
    return [*_GUARD.bind(*results, op=op, reason=reason, allowed=("cpu",))]


def nowhere(results: Sequence[Any], op: str, reason: str) -> list[Any]:
    return [*_GUARD.bind(*results, op=op, reason=reason, allowed=())]


def _lower(context: Any, *values: Any, op: str, reason: str, allowed: Any) -> Any:
    for platform in context.platforms or context.module_context.platforms:
        if platform not in allowed:
            raise UnimplementedError(f"no kernel serves {platform}: {reason}", op=op)
    return values


def _batch(values: Any, axes: Any, **params: Any) -> Any:
    return _GUARD.bind(*values, **params), axes


_GUARD.def_impl(lambda *values, **_: values)
_GUARD.def_abstract_eval(lambda *types, **_: types)
mlir.register_lowering(_GUARD, _lower)
batching.primitive_batchers[_GUARD] = _batch
