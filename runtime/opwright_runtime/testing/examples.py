"""Runs an example, and holds each call that it makes of its op to the whole spec."""

import functools
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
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
from .calls import Call, check_inference, check_other_dtypes, run_checked
from .implementations import (
    Implementation,
    Refused,
    implementation_of,
    implementations_of,
    kernel_from,
    kernels_under_test,
)
from .scope import without_deprecations


def example(node_class: Any) -> Callable[[Callable[[], None]], Callable[[], None]]:
    """Decorates a test that calls the op, to run it on the kernel and each back end."""

    def decorate(test: Callable[[], None]) -> Callable[[], None]:
        @functools.wraps(test)
        def run() -> None:
            _run_everywhere(node_class._op, test)

        return run

    return decorate


def _run_everywhere(op: Op[Any], test: Callable[[], None]) -> None:
    every = implementations_of(op)
    on_numpy = [each for each in every if each.runner is None]
    # The reference's name also makes any other op in the example use its own kernel.
    names = [REFERENCE, *(each.backend.name for each in on_numpy if each.backend)]
    for name in dict.fromkeys(names) if on_numpy else ():
        with _test_scope(), _on_backend(op, name):
            for call in _record_calls(op, test, current_overrides().get(op)):
                check_inference(call)
                check_other_dtypes(call)
    has_run = bool(on_numpy)
    for each in every:
        if each.runner is not None and each.backend is not None:
            name = each.backend.name
            with suppress(Refused), _test_scope(), _on_backend(op, name), each.scope():
                for call in _record_calls(op, test, _if_served(each)):
                    check_inference(call)
                has_run = True
    if not has_run:
        for backend in filter(None, (op.reference, *op.backends)):
            implementation_of(op, backend)  # raises with the reason
        raise SkipTest(f"{op.name} has no kernel that takes this example")


def _if_served(implementation: Implementation) -> Kernel:
    op, runner = implementation.op, implementation.runner

    def take(context: Any, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Any:
        if not (
            runner and implementation.serves(DrawnCall(op.signature, inputs, attrs))
        ):
            raise Refused
        return runner.compute(context, inputs, attrs)

    return kernel_from(op, take)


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
def _test_scope() -> Iterator[None]:
    with fresh_state(), override_kernels(kernels_under_test()), without_deprecations():
        yield


class _Called(Exception):
    """Ends an example at its call of the op."""


def call_in(op: Op[Any], test: Callable[[], None]) -> DrawnCall | None:
    """The first valid call of the op that an example's test makes. No kernel runs it."""
    calls = []

    def take(_: object, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> None:
        calls.append(DrawnCall(op.signature, inputs, attrs))
        raise _Called

    # If the example fails in some other way, its own test says so.
    with _test_scope(), intercepting(op, take), suppress(Exception):
        inspect.unwrap(test)()
    return calls[0] if calls else None


def _record_calls(
    op: Op[Any], test: Callable[[], None], override: Kernel | None
) -> list[Call]:
    calls = []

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
