"""Calls of an op that changes its inputs, as autograd and compilers can follow them.

Both see a *functional* call, which returns the inputs' new values after its outputs,
and then an assignment of each new value to its input. An eager call changes the input
itself, and its assignment copies nothing.
"""

import re
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from ..frameworks.backward import BackwardPlan
from ..frameworks.nests import as_entries, as_result, leaves, replaced
from ..model.signature import Signature
from . import private
from .arguments import Call
from .autograd import Recorder


def functional_schema(schema: str, signature: Signature) -> str:
    head = re.sub(r"Tensor\(a\d+!\)", "Tensor", schema.rpartition(" -> ")[0])
    name, _, arguments = head.partition("(")
    kinds = ["Tensor" + "?" * a.optional + "[]" * a.is_list for a in signature.outputs]
    for arg in signature.inputs:
        if arg.mutable:
            kinds.append("Tensor[]" if arg.is_list else "Tensor" + "?" * arg.optional)
    returns = kinds[0] if len(kinds) == 1 else f"({', '.join(kinds)})"
    return f"_functional_{name}({arguments} -> {returns}"


def compilers_can_functionalize(signature: Signature) -> bool:
    """Their own way, which can spare the copy, takes only plain tensors as outputs."""
    return not any(arg.optional or arg.is_list for arg in signature.outputs)


def changed_by(signature: Signature, inputs: Sequence[Any]) -> list[Any]:
    """The entry of each mutable input."""
    pairs = zip(signature.inputs, inputs, strict=True)
    return [entry or [] if a.is_list else entry for a, entry in pairs if a.mutable]


def on_copies(signature: Signature, kernel: Callable[[Call], Any], call: Call) -> Any:
    """The kernel of the functional operator."""
    pairs = zip(signature.inputs, call.inputs, strict=True)
    inputs = [replaced(x, Tensor, torch.clone) if a.mutable else x for a, x in pairs]
    call = Call(inputs, call.attr_values, call.seed, call.has_literals)
    outputs = as_entries(kernel(call), len(signature.outputs))
    return as_result([*outputs, *changed_by(signature, call.inputs)])


def assign_copies(signature: Signature, call: Call, result: Any) -> Any:
    """Finishes an in-place call, given the result of the functional operator."""
    return _assign(signature, call, result, Tensor.copy_)


def record_in_place(
    signature: Signature, recorder: Recorder, run: Callable[[], Any], call: Call
) -> Any:
    """Records a call that `run` makes on the inputs themselves."""
    changed = [item for item in signature.items(call.inputs) if item.arg.mutable]
    for item in changed:
        _refuse_leaf(item.label, item.tensor)

    def functional() -> Any:
        outputs = as_entries(run(), len(signature.outputs))
        # `data` has the same memory but its own version, which the assignment leaves.
        new = replaced(changed_by(signature, call.inputs), Tensor, lambda x: x.data)
        return as_result([*outputs, *new])

    versions = _Versions()
    result = recorder.record(functional, call, versions.check)
    outputs = _assign(signature, call, result, _take_history)
    for item in changed:
        versions.watch(item.arg.name, item.tensor)
    return outputs


def _assign(
    signature: Signature, call: Call, result: Any, assign: Callable[[Any, Any], Any]
) -> Any:
    changed, count = changed_by(signature, call.inputs), len(signature.outputs)
    entries = as_entries(result, count + len(changed))
    for old, new in zip(leaves(changed), leaves(entries[count:]), strict=True):
        if old is not None:
            assign(old, new)
    return as_result(entries[:count])


def _refuse_leaf(label: str, tensor: Tensor) -> None:
    """Autograd refuses this too, but only once the kernel has changed the tensor."""
    base = private.base_of(tensor)
    if tensor.requires_grad and (tensor if base is None else base).is_leaf:
        raise RuntimeError(
            f"{label} is a leaf that requires grad, or a view of one, so it can't be "
            f"used in an in-place operation; pass {label}.clone()"
        )


def _take_history(tensor: Tensor, new_value: Tensor) -> None:
    if new_value.requires_grad:
        _TakeHistory.apply(tensor, new_value)  # type: ignore[no-untyped-call]


class _TakeHistory(torch.autograd.Function):
    """`tensor.copy_(new_value)`, where both have the same memory already.

    It is a node of its own, since a node that changes a view can't have other results.
    """

    @staticmethod
    def forward(ctx: Any, tensor: Tensor, new_value: Tensor) -> Tensor:
        ctx.mark_dirty(tensor)
        ctx.is_view = private.base_of(tensor) is not None
        return tensor

    @staticmethod
    def backward(ctx: Any, *grads: Tensor) -> Any:
        (grad,) = grads
        # For a view, None would also drop the gradient of the rest of its base.
        return grad.new_zeros(()).expand_as(grad) if ctx.is_view else None, grad


class _Versions:
    """Autograd's own check that nothing has changed what a backward pass reads."""

    def __init__(self) -> None:
        self._watched: list[tuple[str, Tensor, int | None]] = []

    def watch(self, name: str, tensor: Tensor) -> None:
        counter = tensor.detach()
        counter.data = tensor.new_empty(0)  # shares the version, but keeps no memory
        self._watched.append((name, counter, private.version_of(counter)))

    def check(self, plan: BackwardPlan) -> None:
        kept: Sequence[Any] = [
            plan.results[at - len(plan.places)]
            for at in plan.kept
            if at >= len(plan.places)
        ]
        for name, counter, version in self._watched:
            is_read = any(arg.mutable and arg.name == name for arg in kept)
            if is_read and private.version_of(counter) != version:
                raise RuntimeError(
                    f"{plan.op.name}: its gradient needs the value that it gave {name}, "
                    "which has since been modified by an inplace operation"
                )
