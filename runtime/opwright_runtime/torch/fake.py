"""The fake kernel: empty tensors of the types that the rules give."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..errors import UnimplementedError
from ..model.arg import Arg
from ..model.inference import Inference
from ..model.signature import OPEN, Signature, group
from ..shapes import TensorInfo
from .arrays import TORCH_DTYPES


class UntraceableError(UnimplementedError):
    """The spec leaves something to the kernel that a fake kernel must know."""


def fake_outputs(
    signature: Signature, types: Inference, device: torch.device
) -> list[Any]:
    """An entry for each output."""
    for arg, count in zip(signature.outputs, types.counts, strict=True):
        if count == OPEN:
            length = signature.attrs[arg.count or arg.dtype].param
            raise _unknown(f"how many tensors {arg.param} holds", f"pass {length}")
    maker = _Maker(signature, types, device)
    entries = zip(signature.outputs, group(types.counts, types.outputs), strict=True)
    return [
        (
            [maker.tensor(arg, info) for info in entry]
            if isinstance(entry, list)
            else maker.tensor(arg, entry)
        )
        for arg, entry in entries
    ]


class _Maker:
    def __init__(
        self, signature: Signature, types: Inference, device: torch.device
    ) -> None:
        self._signature = signature
        self._rules = types.rules
        self._device = device
        self._dynamic: dict[str, Any] = {}

    def tensor(self, arg: Arg, info: TensorInfo) -> Tensor | None:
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
        shape = self._with_dynamic_sizes(arg, info.shape)
        return torch.empty(shape, dtype=TORCH_DTYPES[info.dtype], device=self._device)

    def _with_dynamic_sizes(self, arg: Arg, shape: Sequence[Any]) -> list[Any]:
        if not any(size is None for size in shape):
            return [*shape]
        names = self._rules.dynamic_axes(arg)
        return [
            self._dynamic_size(names.get(axis)) if size is None else size
            for axis, size in enumerate(shape)
        ]

    def _dynamic_size(self, name: str | None) -> Any:
        """Made only when needed, since PyTorch must find each one in a result."""
        if name in self._dynamic:
            return self._dynamic[name]
        size = torch.library.get_ctx().new_dynamic_size()
        if name is not None:
            self._dynamic[name] = size
            if (maximum := self._rules.maximums[name]) is not None:
                torch._check(size <= maximum)
        return size


def _unknown(what: str, advice: str) -> UntraceableError:
    return UntraceableError(
        f"PyTorch must know {what} without running the kernel; {advice}"
    )
