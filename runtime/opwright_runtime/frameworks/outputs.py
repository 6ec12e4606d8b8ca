"""The types of a call's outputs, as a framework must know them before the kernel runs."""

from collections.abc import Callable, Sequence
from typing import Any

from ..errors import UnimplementedError
from ..model.arg import Arg
from ..model.inference import Inference
from ..model.signature import OPEN, Signature, group
from ..shapes import TensorInfo


class UntraceableError(UnimplementedError):
    """The spec leaves something to the kernel that a tracer must know."""


def output_types(
    signature: Signature, types: Inference, new_size: Callable[[Any], Any]
) -> list[Any]:
    """For each output a `TensorInfo` with no unknowns, a list of them, or None.

    `new_size` makes a symbol for a size that depends on data, from its maximum or None.
    """
    for arg, count in zip(signature.outputs, types.counts, strict=True):
        if count == OPEN:
            length = signature.attrs[arg.count or arg.dtype].param
            raise _unknown(f"how many tensors {arg.param} holds", f"pass {length}")
    known = _Completer(signature, types, new_size).complete
    entries = zip(signature.outputs, group(types.counts, types.outputs), strict=True)
    return [
        [known(arg, info) for info in entry] if arg.is_list else known(arg, entry)
        for arg, entry in entries
    ]


class _Completer:
    def __init__(
        self, signature: Signature, types: Inference, new_size: Callable[[Any], Any]
    ) -> None:
        self._signature = signature
        self._rules = types.rules
        self._new_size = new_size
        self._dynamic: dict[str, Any] = {}

    def complete(self, arg: Arg, info: TensorInfo) -> TensorInfo | None:
        exists = self._rules.exists(arg) if arg.optional else True
        if exists is None:
            advice = "give it a `when` that reads no tensor's values"
            raise _unknown(f"whether {arg.param} exists", advice)
        if not exists:
            return None
        if info.dtype is None:
            advice = f"pass {self._signature.attrs[arg.dtype].param}"
            raise _unknown(f"the dtype of {arg.param}", advice)
        if info.shape is None:
            advice = "state its shape in the spec, and pass any axes as Python numbers"
            raise _unknown(f"the rank of {arg.param}", advice)
        return TensorInfo(info.dtype, self._with_dynamic_sizes(arg, info.shape))

    def _with_dynamic_sizes(self, arg: Arg, shape: Sequence[Any]) -> tuple[Any, ...]:
        if not any(size is None for size in shape):
            return (*shape,)
        names = self._rules.dynamic_axes(arg)
        return tuple(
            self._dynamic_size(names.get(axis)) if size is None else size
            for axis, size in enumerate(shape)
        )

    def _dynamic_size(self, name: str | None) -> Any:
        """Made only when needed, since a tracer must find each symbol in a result."""
        if name is None:
            return self._new_size(None)
        if name not in self._dynamic:
            self._dynamic[name] = self._new_size(self._rules.maximums[name])
        return self._dynamic[name]


def _unknown(what: str, advice: str) -> UntraceableError:
    return UntraceableError(
        f"tracing must know {what} without running the kernel; {advice}"
    )
