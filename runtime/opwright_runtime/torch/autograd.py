"""Puts an op's calls into PyTorch's autograd graph.

Recording is part of every call in training, so all that it can is worked out once for
each `_Plan`, or left to the backward pass.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from itertools import compress
from operator import attrgetter
from typing import Any

import torch
from torch import Tensor
from torch._functorch.utils import enable_single_level_autograd_function
from torch._subclasses.fake_tensor import is_fake
from torch.autograd import forward_ad
from torch.autograd.function import _SingleLevelFunction

from ..calls.op import Op
from ..errors import UnimplementedError
from ..gradients import gradient_of
from ..shapes import TensorInfo
from .arrays import dtype_name
from .checking import device_of
from .formulas import gradients
from .missing import failing_gradient

_Places = tuple[tuple[int, int | None], ...]
"""For each tensor, the index of its input or output, and its position in a list."""
_Run = Callable[[list[Any], list[Any]], Any]
_TYPE_OF = attrgetter("dtype", "shape")
_is_transformed = torch._C._are_functorch_transforms_active


def is_recording(args: Sequence[Any]) -> bool:
    """Whether autograd must see a call."""
    if torch.is_grad_enabled() and torch._C._any_requires_grad(*args):
        return True
    return forward_ad._current_level >= 0


class Recorder:
    def __init__(self, op: Op[Any]) -> None:
        # A tensor's `grad_fn` is named after this class.
        function: Any = type(op.name, (_Function,), {})
        self._apply = function.apply
        self._plan_for = lru_cache(maxsize=64)(partial(_Plan, op))
        self._has_several = len(op.signature.outputs) > 1

    def record(self, run: _Run, inputs: list[Any], attr_values: list[Any]) -> Any:
        """Runs a call as a node of the graph, and gives its result."""
        call = _Call()
        tensors, call.inputs, call.places = _take_tensors(inputs)
        call.attr_values = attr_values
        if _is_transformed():
            with enable_single_level_autograd_function():
                run = partial(_for_outer_levels, run)
                results = self._apply((self, call, run, inputs), *tensors)
        else:
            results = self._apply((self, call, run, inputs), *tensors)
        if type(results) is not tuple:
            return results
        outputs = _put_tensors(call.outputs, call.plan.result_places, results)
        return tuple(outputs) if self._has_several else outputs[0]


class _Plan:
    """Each list holds indices among the input tensors, the results, or both in a row."""

    def __init__(
        self,
        op: Op[Any],
        places: _Places,
        result_places: _Places,
        needs_gradient: Sequence[bool],
    ) -> None:
        self.op = op
        self.result_places = result_places
        inputs = [op.signature.inputs[index] for index, _ in places]
        outputs = [op.signature.outputs[index] for index, _ in result_places]
        self.names = [arg.name for arg in inputs]
        gradient = gradient_of(op)
        reads = gradient.reads([*compress(self.names, needs_gradient[1:])])
        are_read = [arg.name in reads.inputs for arg in inputs]
        are_read += [arg.name in reads.outputs for arg in outputs]
        self.kept = [at for at, is_read in enumerate(are_read) if is_read]
        self.changed = [at for at, arg in enumerate(inputs) if arg.mutable]
        # Without any formula, a backward pass must reach this node in order to fail.
        self.constant = [
            at
            for at, arg in enumerate(outputs)
            if gradient.formulas and arg.name not in gradient.outputs
        ]


class _Call:
    """What a backward pass needs. Autograd keeps the tensors, so this has None for each."""

    inputs: list[Any]
    places: _Places
    attr_values: list[Any]
    outputs: list[Any]
    plan: _Plan
    types: list[tuple[torch.dtype, torch.Size]]
    """Of the input tensors, and then of the results."""

    def gradients(
        self, wanted: set[str], saved: Sequence[Tensor], grads: Sequence[Any]
    ) -> list[Any]:
        """One for each input tensor."""
        plan, count = self.plan, len(self.places)
        known: list[Any] = [
            TensorInfo(dtype_name(dtype), tuple(shape)) for dtype, shape in self.types
        ]
        for at, tensor in zip(plan.kept, saved, strict=True):
            known[at] = tensor
        found = gradients(
            plan.op,
            wanted,
            _put_tensors(self.inputs, self.places, known),
            self.attr_values,
            _put_tensors(self.outputs, plan.result_places, known[count:]),
            _put_tensors(self.outputs, plan.result_places, grads),
            device_of(grads),
        )
        return [
            entry if (entry := found.get(name)) is None or at is None else entry[at]
            for name, (_, at) in zip(plan.names, self.places, strict=True)
        ]


class _Function(_SingleLevelFunction):
    @staticmethod
    def forward(ctx: Any, job: tuple[Recorder, _Call, _Run, Any], *tensors: Any) -> Any:
        """A result that is one tensor goes back as it is, and any other as a flat tuple."""
        recorder, call, run, inputs = job
        result = run(inputs, call.attr_values)
        if is_single := isinstance(result, Tensor):
            results, call.outputs = [result], [None]
            places: _Places = ((0, None),)
        else:
            entries = result if recorder._has_several else (result,)
            results, call.outputs, places = _take_tensors(entries)
            ctx.set_materialize_grads(False)
        call.plan = plan = recorder._plan_for(call.places, places, ctx.needs_input_grad)
        every = (*tensors, *results)
        call.types = [*map(_TYPE_OF, every)]
        ctx.call = call
        if plan.kept:
            ctx.save_for_backward(*[every[at] for at in plan.kept])
        if plan.constant:
            ctx.mark_non_differentiable(*[results[at] for at in plan.constant])
        if plan.changed:
            changed = [tensors[at] for at in plan.changed]
            ctx.mark_dirty(*changed)
            return *results, *changed
        return result if is_single else tuple(results)

    @staticmethod
    def backward(ctx: Any, *grads: Any) -> Any:
        given = next((grad for grad in grads if grad is not None), None)
        if given is None:
            return (None,) * len(ctx.needs_input_grad)
        call: _Call = ctx.call
        op, names = call.plan.op, call.plan.names
        with_formula = gradient_of(op).inputs
        wanted = [
            at
            for at, (node, _) in enumerate(ctx.next_functions)
            if node is not None and (names[at] in with_formula or _is_asked_for(node))
        ]
        missing = [at for at in wanted if names[at] not in with_formula]
        deferred = missing if missing and is_fake(given) else []
        asked = {names[at] for at in wanted if at not in deferred}
        found = call.gradients(asked, ctx.saved_tensors, grads)
        for at in deferred:
            found[at] = failing_gradient(given, op.name, names[at], *call.types[at])
        return None, *found

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        message = "a spec's formulas serve reverse mode, and not forward mode"
        raise UnimplementedError(message, op=ctx.call.plan.op.name)


def _for_outer_levels(run: _Run, *arguments: Any) -> Any:
    """`apply` turns autograd off, but each `torch.func.grad` around this must record."""
    with torch.enable_grad(), forward_ad._set_fwd_grad_enabled(True):
        return run(*arguments)


def _is_asked_for(node: Any) -> bool:
    """`torch.autograd.grad` may ask for only some of what needs a gradient."""
    try:
        return torch._C._will_engine_execute_node(node)
    except RuntimeError:  # its answer for a leaf that `grad` does ask for
        return True


def _take_tensors(entries: Sequence[Any]) -> tuple[list[Tensor], list[Any], _Places]:
    """The tensors, the entries with None for each, and where they were."""
    tensors, rest = [], [*entries]
    places: list[tuple[int, int | None]] = []
    for index, entry in enumerate(entries):
        if isinstance(entry, Tensor):
            tensors.append(entry)
            places.append((index, None))
            rest[index] = None
        elif type(entry) is list:
            inner, rest[index], positions = _take_tensors(entry)
            tensors += inner
            places += [(index, at) for at, _ in positions]
    return tensors, rest, tuple(places)


def _put_tensors(
    rest: Sequence[Any], places: _Places, tensors: Sequence[Any]
) -> list[Any]:
    """Undoes `_take_tensors`. There may be more tensors than places."""
    entries = [[*entry] if type(entry) is list else entry for entry in rest]
    for (index, at), tensor in zip(places, tensors, strict=False):
        if at is None:
            entries[index] = tensor
        else:
            entries[index][at] = tensor
    return entries
