"""The way to the tests of `NAME.torch`, which must import without PyTorch."""

import importlib
from collections.abc import Callable
from importlib.util import find_spec
from typing import Any
from unittest import SkipTest

from ..mixing import RUNTIME
from .drawn import Draws


def check_torch(
    node_class: Any, *examples: Callable[[], None], draws: Draws | None = None
) -> None:
    """The op's PyTorch function passes the examples, agrees with numpy, and `opcheck`."""
    if find_spec("torch") is None:
        raise SkipTest("PyTorch is not installed")
    testing = importlib.import_module(f"{RUNTIME}.torch.testing")
    testing.check(node_class._op, examples, draws)
