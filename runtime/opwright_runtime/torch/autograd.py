"""Puts an op's calls into PyTorch's autograd graph, with the spec's formulas."""

import importlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from ..calls.op import Op
from ..errors import UnimplementedError
from ..gradients import backward, gradient_of
from ..shapes import TensorInfo
from ..signature import Arg, group
from .arrays import TORCH_DTYPES, dtype_name, to_tensor
from .checking import TensorType, describe_call, device_of
from .packages import torch_function
from .symbols import SYMBOLIC_SIZES


def is_recording(args: Sequence[Any]) -> bool:
    """Whether autograd must see a call."""
    if torch.is_grad_enabled() and torch._C._any_requires_grad(*args):
        return True
    return forward_ad._current_level >= 0


class Recorder:
    def __init__(self, op: Op[Any]) -> None:
        self._op = op
        # A tensor's `grad_fn` is named after this class.
        self._function: Any = type(op.name, (_Function,), {})

    def record(
        self, run: Callable[[], Any], inputs: list[Any], attr_values: list[Any]
    ) -> Any:
        """Runs a call as a node of the graph, and gives its result."""
        call = _Call(self._op, inputs, attr_values)
        tensors = _tensors_in(inputs)
        if torch._C._are_functorch_transforms_active():
            with enable_single_level_autograd_function():
                outputs = self._function.apply(
                    call, partial(_for_outer_levels, run), *tensors
                )
        else:
            outputs = self._function.apply(call, run, *tensors)
        return call.result(outputs)


def _for_outer_levels(run: Callable[[], Any]) -> Any:
    """`apply` turns autograd off, but each `torch.func.grad` around this must record."""
    with torch.enable_grad(), forward_ad._set_fwd_grad_enabled(True):
        return run()


class _Call:
    """What a backward pass needs, apart from the tensors, which autograd keeps."""

    def __init__(self, op: Op[Any], inputs: list[Any], attr_values: list[Any]) -> None:
        self.op = op
        self.device = device_of(inputs)
        self._attr_values = attr_values
        self.args = [
            item.arg
            for item in op.signature.items(inputs)
            if isinstance(item.tensor, Tensor)
        ]
        """The input that each tensor belongs to."""
        self._inputs = _replaced(inputs, Tensor, _type_of)
        self._outputs: list[Any] = []
        self._counts: list[int | None] = []

    def take_result(self, result: Any) -> list[tuple[Arg, Tensor | None]]:
        """Each tensor in it, and the output that it belongs to."""
        args = self.op.signature.outputs
        entries = [*result] if len(args) > 1 else [result] * len(args)
        self._outputs = _replaced(entries, Tensor, _type_of)
        self._counts = [len(e) if type(e) is list else None for e in entries]
        return [
            (arg, tensor)
            for arg, entry in zip(args, entries, strict=True)
            for tensor in (entry if type(entry) is list else [entry])
        ]

    def result(self, flat: Sequence[Any]) -> Any:
        entries = group(self._counts, flat)
        return tuple(entries) if len(entries) > 1 else next(iter(entries), None)

    def gradients(
        self, wanted: set[str], saved: Sequence[Any], grads: Sequence[Any]
    ) -> list[Any]:
        """One for each input tensor. `saved` has None for those that no formula reads."""
        signature, kept = self.op.signature, iter(saved)

        def restored(info: TensorInfo) -> Any:
            tensor = next(kept)
            return info if tensor is None else tensor

        inputs = _replaced(self._inputs, TensorInfo, restored)
        outputs = _replaced(self._outputs, TensorInfo, restored)
        infos, attrs = describe_call(signature, inputs, self._attr_values)
        found = backward(
            self.op,
            _TorchArrays(self.op.dialect.name, self.device),
            wanted,
            _replaced(infos, TensorType, lambda info: info.tensor),
            attrs,
            outputs,
            group(self._counts, grads),
        )
        return [
            _pick(found.get(item.arg.name), item.position)
            for item in signature.items(self._inputs)
            if isinstance(item.tensor, TensorInfo)
        ]


class _Function(_SingleLevelFunction):
    @staticmethod
    def forward(ctx: Any, call: _Call, run: Callable[[], Any], *tensors: Tensor) -> Any:
        outputs = call.take_result(run())
        present = [(arg, y) for arg, y in outputs if y is not None]
        inputs = [*zip(call.args, tensors, strict=True)]
        gradient = gradient_of(call.op)
        reads = gradient.reads({arg.name for arg, x in inputs if x.requires_grad})
        ctx.save_for_backward(
            *(x if arg.name in reads.inputs else None for arg, x in inputs),
            *(y if arg.name in reads.outputs else None for arg, y in present),
        )
        if gradient.formulas:  # without any, a backward pass must get here to fail
            ctx.mark_non_differentiable(
                *(y for arg, y in present if arg.name not in gradient.outputs)
            )
        changed = [x for arg, x in inputs if arg.mutable]
        ctx.mark_dirty(*changed)
        ctx.set_materialize_grads(False)
        ctx.call = call
        return *(y for _, y in outputs), *changed

    @staticmethod
    def backward(ctx: Any, *grads: Any) -> Any:
        call: _Call = ctx.call
        with_formula = gradient_of(call.op).inputs
        wanted = {
            arg.name
            for arg, (node, _) in zip(call.args, ctx.next_functions, strict=True)
            if node is not None and (arg.name in with_formula or _is_asked_for(node))
        }
        return None, None, *call.gradients(wanted, ctx.saved_tensors, grads)

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        message = "a spec's formulas serve reverse mode, and not forward mode"
        raise UnimplementedError(message, op=ctx.call.op.name)


def _is_asked_for(node: Any) -> bool:
    """`torch.autograd.grad` may ask for only some of what needs a gradient."""
    try:
        return torch._C._will_engine_execute_node(node)
    except RuntimeError:  # its answer for a leaf that `grad` does ask for
        return True


class _TorchArrays:
    """Meets the protocol `gradients.Arrays`."""

    sizes = SYMBOLIC_SIZES

    def __init__(self, package: str, device: torch.device) -> None:
        self._package = package
        self._device = device

    def function(self, name: str) -> Callable[..., Any]:
        on_numpy = getattr(importlib.import_module(self._package), name)
        return partial(self._call, torch_function(on_numpy))

    def _call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        given = _replaced([[*args], [*kwargs.values()]], np.ndarray, self._literal)
        return function(*given[0], **dict(zip(kwargs, given[1], strict=True)))

    def _literal(self, array: Any) -> Any:
        """Integers stay numbers, which a fake kernel can read."""
        if array.dtype.kind in "iuO" and array.size:
            return array.tolist()
        return to_tensor(array.copy()).to(self._device)

    def describe(self, tensor: Tensor) -> TensorInfo:
        return TensorType(tensor)

    def conj(self, tensor: Tensor) -> Tensor:
        return tensor.conj()

    def cast(self, tensor: Any, dtype: str) -> Tensor:
        wanted = TORCH_DTYPES[dtype]
        if isinstance(tensor, np.ndarray):
            return torch.tensor(tensor.tolist(), dtype=wanted, device=self._device)
        is_narrowed = tensor.is_complex() and not wanted.is_complex
        cast: Tensor = (tensor.real if is_narrowed else tensor).to(wanted)
        return cast

    def sum_to(self, tensor: Tensor, shape: tuple[Any, ...]) -> Tensor:
        return tensor.sum_to_size(shape)

    def zeros(self, shape: tuple[Any, ...], dtype: str) -> Tensor:
        return torch.zeros(shape, dtype=TORCH_DTYPES[dtype], device=self._device)


def _type_of(tensor: Tensor) -> TensorInfo:
    return TensorInfo(dtype_name(tensor.dtype), tuple(tensor.shape))


def _tensors_in(inputs: Sequence[Any]) -> list[Tensor]:
    items = (x for entry in inputs for x in (entry if type(entry) is list else [entry]))
    return [x for x in items if isinstance(x, Tensor)]


def _replaced(entry: Any, kind: type, replace: Callable[[Any], Any]) -> Any:
    if type(entry) is list:
        return [_replaced(item, kind, replace) for item in entry]
    return replace(entry) if isinstance(entry, kind) else entry


def _pick(entry: Any, position: int | None) -> Any:
    return entry if entry is None or position is None else entry[position]
