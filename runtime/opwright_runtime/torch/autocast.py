"""Casts an op's float inputs under `torch.autocast`, as its spec's `autocast` says."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from ..calls.op import Op
from ..frameworks.nests import take_tensors
from .arrays import dtype_name

DEVICES = ("cpu", "cuda", "xpu", "mps")
_HALVES = (torch.float16, torch.bfloat16)
_FLOATS = (*_HALVES, torch.float32, torch.float64)


def is_left_to_operator(op: Op[Any]) -> bool:
    """Whether a `torch_op` picks the result's dtype, and so keeps its own autocast."""
    signature = op.signature
    is_open = any(
        arg.dtype in signature.attrs and arg.dtype not in signature.inferred
        for arg in signature.outputs
    )
    has_operator = any(backend.torch_op for backend in op.backends)
    return has_operator and is_open and signature.autocast == "promote"


def common_dtype(
    policy: str,
    choices: Sequence[str] | None,
    tensors: Sequence[Tensor],
    changed: Sequence[Any],
) -> torch.dtype | None:
    """What tensors that share a dtype attr are cast to now; None if they aren't cast."""
    devices = [x.device.type for x in tensors if x.device.type != "cpu"]
    device = devices[0] if devices else "cpu"
    if device not in DEVICES or policy == "none":
        return None
    found = [tensor.dtype for tensor in tensors]
    if not torch.is_autocast_enabled(device) or any(d not in _FLOATS for d in found):
        return None
    if changed:
        options = [x.dtype for x in changed if isinstance(x, Tensor)][:1]
    elif torch.float64 in found:  # which PyTorch's own autocast never narrows
        options = [torch.float64]
    else:
        is_mixed = any(dtype != found[0] for dtype in found)
        options = [torch.float32 if is_mixed else found[0], torch.float32]
        if policy != "promote":
            lower = torch.get_autocast_dtype(device)
            options.insert(0, lower if policy == "lower" else torch.float32)
    allowed = [d for d in options if choices is None or dtype_name(d) in choices]
    return allowed[0] if allowed else None


def cast_inputs(
    op: Op[Any], inputs: Sequence[Any], attr_values: Sequence[Any]
) -> list[Tensor]:
    """The tensors among the inputs, flat, and cast where they must be."""
    signature = op.signature
    passed = dict(zip(signature.passed_by_name, attr_values, strict=True))
    tensors, _, places = take_tensors(inputs, Tensor)
    args = [signature.inputs[index] for index, _ in places]
    groups: dict[tuple[str, int | None], list[int]] = {}
    for at, (arg, (_, position)) in enumerate(zip(args, places, strict=True)):
        # Each item of a `list(dtype)` has a dtype of its own.
        groups.setdefault((arg.dtype, None if arg.count else position), []).append(at)
    for (name, _), members in groups.items():
        attr = signature.attrs.get(name)
        fixed = name if attr is None else passed.get(name)
        choices = [fixed] if fixed else attr.choices if attr else None
        group = [tensors[at] for at in members]
        changed = [tensors[at] for at in members if args[at].mutable]
        dtype = common_dtype(signature.autocast, choices, group, changed)
        for at in members:
            if dtype is not None and not args[at].mutable:
                tensors[at] = tensors[at].to(dtype)
    return tensors
