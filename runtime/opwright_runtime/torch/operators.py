"""Registers an op with PyTorch's dispatcher, and calls it from there."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, Generic, TypeVar

import torch
from torch._library.effects import EffectType
from torch.utils import _pytree

from ..calls.op import Op
from ..errors import OpError
from .arguments import Arguments
from .autograd import Recorder, is_recording
from .kernels import Kernels
from .literals import schema_for_literals

_Result = TypeVar("_Result")
_Unpack = Callable[[tuple[Any, ...]], tuple[list[Any], list[Any]]]

_LIBRARIES: dict[str, torch.library.Library] = {}
"""By the name of their operator, which lasts only as long as its library."""

_ONLY_CPU = (
    torch.DispatchKeySet(torch.DispatchKey.CPU)
    .add(torch.DispatchKey.AutogradCPU)
    .raw_repr()
)


class Operator(Generic[_Result]):
    """`torch.ops.PACKAGE.NAME`. The schema's arguments are the function's parameters."""

    def __init__(self, op: Op[Any], schema: str, outputs: Any = None) -> None:
        """`outputs` is the named tuple of an op that has several."""
        self._op = op
        self._outputs = outputs
        parsed = torch._C.parse_schema(schema)
        self._arguments = arguments = Arguments(op.signature, parsed)
        namespace = op.dialect.name.replace(".", "_")
        name = f"{namespace}::{parsed.name}"
        if name in _LIBRARIES:  # its module is being loaded again
            _LIBRARIES.pop(name)._destroy()
        library = _LIBRARIES[name] = torch.library.Library(namespace, "FRAGMENT")
        kernels = Kernels(op, [argument.name for argument in parsed.arguments])
        define = partial(_Definition, library, op, kernels, Recorder(op))
        self._overload = self._for_literals = define(schema, arguments.unpack).overload
        if op.signature.inputs:
            twin = define(schema_for_literals(schema), arguments.unpack_literals)
            self._for_literals = twin.overload
        if outputs is not None:  # or a program that returns one can't be saved
            _pytree._register_namedtuple(outputs, serialized_type_name=name)

    def call(self, inputs: Sequence[Any], attr_values: Sequence[Any] = ()) -> _Result:
        """Runs the op on its function's inputs and attrs, both in spec order."""
        if self._op.deprecated is not None and not torch.compiler.is_dynamo_compiling():
            self._op.warn_if_deprecated(stacklevel=4)
        overload, args = self.prepare(inputs, attr_values)
        result: _Result = overload(*args)
        if self._outputs is not None:
            result = self._outputs(*result)  # type: ignore[misc]
        return result

    def prepare(
        self, inputs: Sequence[Any], attr_values: Sequence[Any]
    ) -> tuple[Any, list[Any]]:
        """The operator that takes a call, and its arguments."""
        try:
            has_literals, args = self._arguments.pack(inputs, attr_values)
        except OpError as error:
            error.op = self._op.name
            raise
        return self._for_literals if has_literals else self._overload, args


class _Definition:
    """One schema, and its kernels for the dispatcher."""

    def __init__(
        self,
        library: Any,
        op: Op[Any],
        kernels: Kernels,
        recorder: Recorder,
        schema: str,
        unpack: _Unpack,
    ) -> None:
        self._op = op
        self._kernels = kernels
        self._recorder = recorder
        self._unpack = unpack
        tags = [torch.Tag.pt2_compliant_tag]
        if op.stateful:
            tags.append(torch.Tag.nondeterministic_seeded)
        name = library.define(schema, tags=tags)
        self.overload = getattr(getattr(torch.ops, library.ns), name).default
        library.impl(
            name, partial(self._run, kernels.real), "CompositeExplicitAutograd"
        )
        library.impl(name, self._autograd, "Autograd", with_keyset=True)
        torch.library.register_fake(
            self.overload, partial(self._run, kernels.fake), lib=library
        )
        if op.stateful:  # or compiled code merges two calls, and drops an unused one
            torch.library._register_effectful_op(
                self.overload, EffectType.ORDERED, lib=library
            )

    def _run(self, kernel: Callable[..., Any], *args: Any) -> Any:
        try:
            return kernel(*self._unpack(args))
        except OpError as error:
            self._sign(error)
            raise

    def _autograd(self, keys: torch.DispatchKeySet, *args: Any) -> Any:
        kernels, records = self._kernels, is_recording(args)
        try:
            inputs, attr_values = self._unpack(args)
            # For plain tensors, a second dispatch would only lead to the real kernel.
            if kernels.only_numpy and keys.raw_repr() == _ONLY_CPU:
                if records:
                    return self._recorder.record(kernels.real, inputs, attr_values)
                return kernels.real(inputs, attr_values)
            if kernels.has_existing:
                result = kernels.delegate(records, inputs, attr_values)
                if result is not NotImplemented:
                    return result
        except OpError as error:
            self._sign(error)
            raise
        run = partial(self._redispatch, keys, args)
        return self._recorder.record(run, inputs, attr_values) if records else run()

    def _redispatch(
        self, keys: torch.DispatchKeySet, args: tuple[Any, ...], *_unpacked: Any
    ) -> Any:
        below = keys & torch._C._after_autograd_keyset
        with torch._C._AutoDispatchBelowAutograd():
            return self.overload.redispatch(below, *args)

    def _sign(self, error: OpError) -> None:
        error.op = error.op or self._op.name
        error.args = (str(error),)  # torch.compile reports its `repr`
