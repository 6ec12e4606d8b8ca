"""Carries the seed of a `random` op from its caller to its kernel."""

import os
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar, Union

import numpy as np

from ..errors import InvalidArgumentError

# In quotes, since numpy loads `np.random` only when it is first used.
RngLike: TypeAlias = Union[int, np.integer[Any], "np.random.Generator", None]
SEED_LIMIT = 2**63

_T = TypeVar("_T")
_next_seed: ContextVar[Any] = ContextVar("opwright_seed", default=None)


def with_seed(
    seed: Any, function: Callable[..., _T], /, *args: Any, **kwargs: Any
) -> _T:
    """Calls a `random` op's function with a seed: an int, or a framework's tensor."""
    token = _next_seed.set(seed)
    try:
        return function(*args, **kwargs)
    finally:
        _next_seed.reset(token)


def take_seed() -> Any:
    """The seed that `with_seed` gave, or None. Ops that the kernel calls don't get it."""
    seed = _next_seed.get()
    if seed is not None:
        _next_seed.set(None)
    return seed


def fresh_seed() -> int:
    """From the system, so that forked workers don't repeat each other."""
    return int.from_bytes(os.urandom(8)) % SEED_LIMIT


def seed_from(rng: object, op: str) -> int:
    """The seed for a function's `rng=`. A Generator advances."""
    if isinstance(rng, int | np.integer) and not isinstance(rng, bool) and rng >= 0:
        if rng < SEED_LIMIT:
            return int(rng)
        rng = np.random.default_rng(rng)
    if not isinstance(rng, np.random.Generator):
        raise InvalidArgumentError(
            f"rng must be an int of 0 or more, or a numpy Generator, got {rng!r}", op=op
        )
    return int(rng.integers(SEED_LIMIT))
