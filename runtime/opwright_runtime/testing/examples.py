"""Runs an example, and holds each call that it makes of its op to the whole spec."""

import functools
import importlib
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from inspect import Parameter, Signature
from typing import Any
from unittest import SkipTest

import numpy as np

from .. import dtypes, errors
from ..calls.op import Op
from ..calls.overrides import current_overrides, override_kernels
from ..errors import InvalidArgumentError
from ..rules.declarations import LEADING_AXES
from ..signature import Arg
from ..state import fresh_state
from .calls import Call, check_call, run_checked
from .scope import without_deprecations

KERNELS_VARIABLE = "OPWRIGHT_TEST_KERNELS"


def example(node_class: Any) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Decorates a test that calls the op."""

    def decorate(test: Callable[[], None]) -> Callable[[], None]:
        @functools.wraps(test)
        def run() -> None:
            with _test_scope(node_class._op):
                for call in _record_calls(node_class, test):
                    check_call(call)

        return run

    return decorate


def check_raises(
    name: str, function: Callable[..., object], /, **arguments: object
) -> None:
    """The call raises the error class of that name."""
    try:
        function(**arguments)
    except errors.OpError as error:
        assert isinstance(
            error, getattr(errors, name)
        ), f"it raised {error!r}, not {name}"
    else:
        raise AssertionError(f"the call succeeded, but must raise {name}")


def check_made_up_call(node_class: Any, required: Mapping[str, object]) -> None:
    """For an op without examples: call it on ones, and check dtypes and shapes."""
    op = node_class._op

    def call() -> None:
        inputs = [_made_up(op, arg) for arg in op.signature.inputs]
        op.dialect.function(op.name)(*inputs, **required)

    try:
        example(node_class)(call)()
    except InvalidArgumentError as error:
        raise SkipTest(f"{error}; give the spec an example") from None


@contextmanager
def _test_scope(op: Op[Any]) -> Iterator[None]:
    with (
        fresh_state(),
        override_kernels(_kernels_under_test()),
        without_deprecations(),
    ):
        if not op.has_kernel and op not in current_overrides():
            raise SkipTest(f"{op.name} has no kernel")
        yield


def _kernels_under_test() -> Any:
    reference = os.environ.get(KERNELS_VARIABLE)
    if not reference:
        return {}
    module, _, name = reference.partition(":")
    if not name:
        raise ValueError(f"{KERNELS_VARIABLE} must be module:NAME, got {reference!r}")
    return getattr(importlib.import_module(module), name)


def _record_calls(node_class: Any, test: Callable[[], None]) -> list[Call]:
    op, outer = node_class._op, current_overrides()
    calls = []

    def recording_kernel(*arguments: Any, **keywords: Any) -> Any:
        context = arguments[0] if op.stateful else None
        inputs = arguments[op.stateful :]
        attrs = {attr.name: keywords[attr.param] for attr in op.signature.passed}
        call, result = run_checked(op, inputs, attrs, context, outer.get(op))
        calls.append(call)
        return result

    # Only a kernel that names an inferred attr gets it.
    vars(recording_kernel)["__signature__"] = Signature(
        [Parameter(attr.param, Parameter.KEYWORD_ONLY) for attr in op.signature.passed]
    )
    with override_kernels({node_class: recording_kernel}):
        test()
    return calls


def _made_up(op: Op[Any], arg: Arg) -> Any:
    signature = op.signature
    attr = signature.attrs.get(arg.dtype)
    options = (
        (attr.kernel_dtypes or attr.choices or ["float32"]) if attr else [arg.dtype]
    )
    dtype = "float32" if "float32" in options else options[0]
    names = sorted(
        {n for a in signature.inputs for n in a.shape or () if isinstance(n, str)}
    )
    # Each name has its own size, so that swapped axes show.
    shape = [
        (
            item
            if isinstance(item, int)
            else 2 + (item != LEADING_AXES) * names.index(item)
        )
        for item in (arg.shape if arg.shape is not None else [2, 2])
    ]
    array = np.full(shape, b"1" if dtype == "string" else 1, dtypes.to_numpy(dtype))
    if not signature.is_list(arg):
        return array
    return [array] * max(int(signature.attrs[arg.count or arg.dtype].minimum or 0), 2)
