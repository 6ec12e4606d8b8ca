"""Registers an op with PyTorch's dispatcher, and calls it from there."""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, NoReturn, TypeVar

import torch
from torch.compiler import is_dynamo_compiling

from ..calls.op import Op
from ..errors import FailedPreconditionError, OpError
from . import autocast, compile_cache, private, sharding
from .arguments import Arguments
from .autograd import Recorder
from .kernels import Kernels
from .literals import schema_for_literals
from .mutation import functional_schema
from .numbers import inputs_read
from .overloads import Implementation, Overload

_Result = TypeVar("_Result")


class _Traits(NamedTuple):
    """All of an op that PyTorch is told once, when its operators are defined."""

    schema: str
    tags: list[Any]
    is_ordered: bool
    follows_autocast: bool


class _Registration:
    """An op's operators. They last as long as the library object."""

    def __init__(self, namespace: str, op: Op[Any], traits: _Traits) -> None:
        self.traits = traits
        self.library = torch.library.Library(namespace, "FRAGMENT")
        self.overloads: list[Overload] = []
        self.own = self.for_literals = self._define(op, traits.schema, False)
        if op.signature.inputs:
            self.for_literals = self._define(
                op, schema_for_literals(traits.schema), True
            )

    def _define(self, op: Op[Any], schema: str, has_literals: bool) -> Any:
        tags = self.traits.tags
        overload = pure = Overload(self.library, schema, tags, has_literals)
        self.overloads.append(overload)
        if op.signature.mutates:
            schema = functional_schema(schema, op.signature)
            pure = Overload(self.library, schema, tags, has_literals, True)
            overload.functional = pure
            self.overloads.append(pure)
        if self.traits.is_ordered:
            pure.keep_in_order()
        if self.traits.follows_autocast:
            overload.follow_autocast()
        return overload.operator

    def retire(self) -> None:
        """Frees the names for another schema. The old handles must not be called again."""
        private.unregister(self.library)
        for overload in self.overloads:
            sharding.waiting.pop(overload.operator, None)
        self.own = self.for_literals = _refuse_retired


_REGISTRATIONS: dict[str, _Registration] = {}


class Operator(Generic[_Result]):
    """`torch.ops.PACKAGE.NAME`. The schema's arguments are the function's parameters."""

    def __init__(self, op: Op[Any], schema: str, outputs: Any = None) -> None:
        """`outputs` is the named tuple of a function that returns several tensors."""
        self._op = op
        self._outputs = outputs
        signature = op.signature
        has_saved = len(signature.returned) < len(signature.outputs)
        self._returned = signature.returned if has_saved else None
        parsed = private.parse_schema(schema)
        self._arguments = Arguments(op, parsed)
        namespace = op.dialect.name.replace(".", "_")
        name = f"{namespace}::{parsed.name}"
        self._registration = _register(name, op, _traits_of(op, schema))
        self.kernels = kernels = Kernels(op, [each.name for each in parsed.arguments])
        implementation = Implementation(op, self._arguments, kernels, Recorder(op))
        for overload in self._registration.overloads:
            overload.serve(implementation)
        compile_cache.declare(op, name)
        if outputs is not None:
            private.make_serializable(outputs, name)

    def call(self, inputs: Sequence[Any], attr_values: Sequence[Any] = ()) -> _Result:
        """Runs the op on its function's inputs and attrs, both in spec order."""
        if self._op.deprecated is not None and not is_dynamo_compiling():
            self._op.warn_if_deprecated(stacklevel=4)
        if self._arguments.are_ready(inputs, attr_values):
            result: Any = self._registration.own(*inputs, *attr_values)
        else:
            operator, args = self.prepare(inputs, attr_values)
            result = operator(*args)
        if self._returned is not None:
            result = [result[at] for at in self._returned]
            if len(result) < 2:
                result = result[0] if result else None
        found: _Result = result if self._outputs is None else self._outputs(*result)
        return found

    def prepare(
        self, inputs: Sequence[Any], attr_values: Sequence[Any]
    ) -> tuple[Any, list[Any]]:
        """The operator that takes a call, and its arguments."""
        try:
            has_literals, args = self._arguments.pack(inputs, attr_values)
        except OpError as error:
            error.op = self._op.name
            raise
        if not is_dynamo_compiling() and torch.is_inference_mode_enabled():
            sharding.register_for(args)  # as no autograd kernel will
        registration = self._registration
        return registration.for_literals if has_literals else registration.own, args


def _register(name: str, op: Op[Any], traits: _Traits) -> _Registration:
    """A module that is imported again keeps its operators, unless they must change."""
    found = _REGISTRATIONS.get(name)
    if found is not None and found.traits == traits:
        return found
    if found is not None:
        found.retire()
    _REGISTRATIONS[name] = _Registration(name.partition("::")[0], op, traits)
    return _REGISTRATIONS[name]


def _traits_of(op: Op[Any], schema: str) -> _Traits:
    signature = op.signature
    tags = [torch.Tag.pt2_compliant_tag]
    if op.stateful:
        tags.append(torch.Tag.nondeterministic_seeded)
    has_bounds = any(arg.values is not None for arg in signature.inputs)
    # A CUDA graph replays the device's work, but none of the host's.
    if op.takes_context or has_bounds or signature.dynamic or inputs_read(op):
        tags.append(torch.Tag.cudagraph_unsafe)
    return _Traits(schema, tags, op.stateful, not autocast.is_left_to_operator(op))


def _refuse_retired(*_: object) -> NoReturn:
    raise FailedPreconditionError(
        "this function is from before its package was imported again with another "
        "schema; take it from the new module"
    )
