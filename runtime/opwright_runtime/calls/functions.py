"""How a kernel runs the function that one of its `func` attrs names."""

from collections.abc import Callable, Sequence
from contextvars import ContextVar
from typing import TypeAlias

from ..arrays.dtypes import Array
from ..arrays.tensors import TensorLike
from ..attr_types import Func
from ..errors import FailedPreconditionError

FunctionCaller: TypeAlias = Callable[[Func, Sequence[TensorLike]], list[Array]]

function_caller: ContextVar[FunctionCaller] = ContextVar("opwright_function_caller")
"""Set by a session while it runs a node that has such an attr."""


def call_function(func: Func, inputs: Sequence[TensorLike]) -> list[Array]:
    """Run a function of the graph whose node is being computed.

    The results may share memory with the inputs, and must not be changed.
    """
    caller = function_caller.get(None)
    if caller is None:
        raise FailedPreconditionError(
            f"the function {func.name!r} belongs to a graph, "
            "so only a session can run this op"
        )
    return caller(func, inputs)
