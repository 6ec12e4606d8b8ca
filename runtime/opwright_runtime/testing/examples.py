"""Runs an example, and holds each call that it makes of its op to the whole spec."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from inspect import Parameter, Signature
from typing import Any
from unittest import SkipTest

from .. import errors
from ..calls.op import Op
from ..calls.overrides import current_overrides, op_of, override_kernels
from ..calls.preference import REFERENCE, use_backend
from ..calls.state import fresh_state
from ..model.linking import Kernel
from ..model.signature import by_spec_name
from ..sampling.calls import DrawnCall
from .calls import Call, check_call, run_checked
from .scope import without_deprecations
from .subjects import kernels_under_test, usable_backends


def example(node_class: Any) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Decorates a test that calls the op, to run it on the kernel and each back end."""

    def decorate(test: Callable[[], None]) -> Callable[[], None]:
        @functools.wraps(test)
        def run() -> None:
            op = node_class._op
            for name in [REFERENCE, *(backend.name for backend in usable_backends(op))]:
                with _test_scope(op), _on_backend(op, name):
                    for call in _record_calls(op, test):
                        check_call(call)

        return run

    return decorate


def with_saved(function: Callable[..., object], /, **arguments: object) -> Any:
    """As `function(**arguments)`, but the result has the saved outputs too."""
    op = op_of(function)
    signature = op.signature
    inputs = {a.name: arguments.pop(a.param, None) for a in signature.inputs}
    attrs = by_spec_name(arguments, signature.passed)
    return op.call(*signature.in_spec_order(inputs, attrs))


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


@contextmanager
def _on_backend(op: Op[Any], name: str) -> Iterator[None]:
    try:
        with use_backend(name):
            yield
    except Exception as error:
        if op.backends:
            error.add_note(f"This ran under use_backend({name!r}).")
        raise


@contextmanager
def _test_scope(op: Op[Any]) -> Iterator[None]:
    with (
        fresh_state(),
        override_kernels(kernels_under_test()),
        without_deprecations(),
    ):
        if not op.has_kernel and op not in current_overrides():
            raise SkipTest(f"{op.name} has no kernel")
        yield


class _Called(Exception):
    """Ends an example at its call of the op."""


def call_in(op: Op[Any], test: Callable[[], None]) -> DrawnCall | None:
    """The first call of the op that passes its rules in an example's test."""
    calls = []

    def take(_: object, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> None:
        calls.append(DrawnCall(op.signature, inputs, attrs))
        raise _Called

    # If the example fails in some other way, its own test says so.
    with _test_scope(op), intercepting(op, take), suppress(Exception):
        inspect.unwrap(test)()
    return calls[0] if calls else None


def _record_calls(op: Op[Any], test: Callable[[], None]) -> list[Call]:
    override, calls = current_overrides().get(op), []

    def record(context: Any, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Any:
        call, result = run_checked(op, inputs, attrs, context, override)
        calls.append(call)
        return result

    with intercepting(op, record):
        test()
    return calls


def intercepting(op: Op[Any], take: Callable[..., Any]) -> AbstractContextManager[None]:
    """Gives `take` the context, inputs and attrs of each call, in the kernel's place."""
    return override_kernels({op.node_class: kernel_from(op, take)})


def kernel_from(op: Op[Any], take: Callable[..., Any]) -> Kernel:
    def kernel(*arguments: Any, **keywords: Any) -> Any:
        attrs = {attr.name: keywords[attr.param] for attr in op.signature.passed}
        return take(
            arguments[0] if op.takes_context else None,
            arguments[op.takes_context :],
            attrs,
        )

    # Only a kernel that names an inferred attr gets it.
    vars(kernel)["__signature__"] = Signature(
        [Parameter(attr.param, Parameter.KEYWORD_ONLY) for attr in op.signature.passed]
    )
    return kernel
