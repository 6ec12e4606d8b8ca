"""The helpers that generated tests call. Like `library`, they only ever grow."""

from .attrs import check_defaults, check_refused, check_setter
from .comparing import assert_close
from .drawn import Draws
from .examples import check_made_up_call, check_raises, example
from .nodes import check_node
from .pytorch import check_torch

__all__ = [
    "Draws",
    "assert_close",
    "check_defaults",
    "check_made_up_call",
    "check_node",
    "check_raises",
    "check_refused",
    "check_setter",
    "check_torch",
    "example",
]
