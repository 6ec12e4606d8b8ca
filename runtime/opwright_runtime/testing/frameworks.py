"""The hook through which the tests reach a framework, and only when they need it.

A framework's subpackage of the runtime has two modules for this. `runner` has a class
`Runner` that meets the protocol below, and `testing` has a function `check`.
"""

import importlib
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import AbstractContextManager
from importlib.util import find_spec
from typing import Any, Protocol
from unittest import SkipTest

from ..calls.backends import Backend
from ..calls.op import Op
from ..mixing import RUNTIME
from ..sampling.calls import DrawnCall


class CannotRun(SkipTest):
    """This machine lacks something that a kernel needs. The message says what."""


class Runner(Protocol):
    """Runs one back end through its framework, on numpy arrays."""

    def __init__(self, op: Op[Any], backend: Backend | None) -> None:
        """May raise `CannotRun`. With no back end, the framework chooses one."""

    @staticmethod
    def watched_memory() -> AbstractContextManager[None]:
        """In this block, unwritten results hold NaN, and writes past their end fail."""

    def takes(self, call: DrawnCall) -> bool:
        """Whether the framework has all of the call's dtypes."""

    def compute(
        self, context: Any, inputs: Sequence[Any], attrs: Mapping[str, Any]
    ) -> Any:
        """Gives what a kernel gives, and copies back any change to an input."""

    def gradients(
        self, call: DrawnCall, wanted: Collection[str], grads: Sequence[Any]
    ) -> dict[str, Any]:
        """What the framework's autograd gives, in the form of `gradients.backward`."""


def runner_class(framework: str) -> type[Runner]:
    found: type[Runner] = _module(framework, "runner").Runner
    return found


def check_torch(
    node_class: Any, *examples: Callable[[], None], draws: Any = None
) -> None:
    """The op's PyTorch function passes the examples, agrees with numpy, and `opcheck`."""
    _module("torch", "testing").check(node_class._op, examples, draws)


def check_jax(
    node_class: Any, *examples: Callable[[], None], draws: Any = None
) -> None:
    """The op's JAX function agrees with numpy under `jit`, `grad` and `vmap`."""
    _module("jax", "testing").check(node_class._op, examples, draws)


def _module(framework: str, name: str) -> Any:
    if find_spec(framework) is None:
        raise CannotRun(f"{framework} is not installed")
    return importlib.import_module(f"{RUNTIME}.{framework}.{name}")
