"""The helpers that generated tests call."""

from .attrs import check_defaults, check_refused, check_setter
from .comparing import assert_close
from .drawn import Draws
from .examples import check_raises, example, with_saved
from .nodes import check_node
from .pytorch import check_torch

__all__ = [
    "Draws",
    "assert_close",
    "check_defaults",
    "check_node",
    "check_raises",
    "check_refused",
    "check_setter",
    "check_torch",
    "example",
    "with_saved",
]
