"""The helpers that generated tests call."""

from .attrs import check_defaults, check_refused, check_setter
from .comparing import assert_close
from .crashes import report_crashes
from .drawn import Draws, beside, check_backend
from .examples import check_raises, example, with_saved
from .frameworks import check_jax, check_torch
from .implementations import running_on
from .nodes import check_node

__all__ = [
    "Draws",
    "assert_close",
    "beside",
    "check_backend",
    "check_defaults",
    "check_jax",
    "check_node",
    "check_raises",
    "check_refused",
    "check_setter",
    "check_torch",
    "example",
    "report_crashes",
    "running_on",
    "with_saved",
]
