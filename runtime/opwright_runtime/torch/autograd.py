"""Puts an op's calls into PyTorch's autograd graph.

Recording is part of every call in training, so all that it can is worked out once for
each `BackwardPlan`, or left to the backward pass.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..calls.op import Op
from ..errors import UnimplementedError
from ..frameworks.backward import BackwardPlan, FrameworkArrays, SavedCall, results_of
from ..frameworks.nests import Places, as_entries, as_result, put_tensors, take_tensors
from ..gradients import gradient_of
from . import private, sharding
from .adapter import ADAPTER
from .arguments import Call
from .arrays import TORCH_DTYPES
from .recomputing import in_formula
from .refusals import refuse

_TYPE_OF = attrgetter("dtype", "shape")
_ONE_TENSOR: Places = ((0, None),)

Check = Callable[[BackwardPlan], None]


class Recorder:
    """Records calls whose results are the outputs, then mutable inputs' new values."""

    def __init__(self, op: Op[Any]) -> None:
        self._op = op
        # A tensor's `grad_fn` is named after this class.
        function: Any = type(op.name, (_Function,), {})
        self._apply = function.apply
        self.plan_for = lru_cache(maxsize=64)(self._plan)
        self.count = len(results_of(op.signature))

    def _plan(
        self, places: Places, result_places: Places, needs_gradient: Sequence[bool]
    ) -> BackwardPlan:
        return BackwardPlan(self._op, places, result_places, needs_gradient[1:])

    def record(
        self, run: Callable[[], Any], call: Call, check: Check | None = None
    ) -> Any:
        """Runs a call as a node of the graph. Its backward pass starts with `check`."""
        saved = SavedCall()
        tensors, saved.inputs, places = take_tensors(call.inputs, Tensor)
        saved.attr_values, saved.seed = call.attr_values, call.seed
        if private.is_transformed():
            results = private.apply_in_transform(
                lambda run: self._apply((self, saved, places, run, check), *tensors),
                run,
            )
        else:
            results = self._apply((self, saved, places, run, check), *tensors)
        if type(results) is not tuple:
            return results
        plan, results = saved.plan, [*results]
        for at in plan.hidden:
            results[at] = results[at].detach()
        return as_result(put_tensors(saved.results, plan.result_places, results))


class _Function(private.SingleLevelFunction):
    @staticmethod
    def forward(ctx: Any, job: Any, *tensors: Any) -> Any:
        """A result that is one tensor goes back as it is, and any other as a flat tuple."""
        recorder, saved, places, run, ctx.check = job
        result = run()
        if is_single := isinstance(result, Tensor):
            results, saved.results, result_places = [result], [None], _ONE_TENSOR
        else:
            entries = as_entries(result, recorder.count)
            results, saved.results, result_places = take_tensors(entries, Tensor)
            ctx.set_materialize_grads(False)
        plan = recorder.plan_for(places, result_places, ctx.needs_input_grad)
        every = (*tensors, *results)
        saved.plan, saved.types = plan, [*map(_TYPE_OF, every)]
        ctx.saved_call = saved
        if plan.kept:
            ctx.save_for_backward(*[every[at] for at in plan.kept])
        if plan.constant:
            ctx.mark_non_differentiable(*[results[at] for at in plan.constant])
        return result if is_single and not plan.hidden else tuple(results)

    @staticmethod
    @private.untraced  # compiled autograd would try to trace the formulas' evaluator
    def backward(ctx: Any, *grads: Any) -> Any:
        given = next((grad for grad in grads if grad is not None), None)
        if given is None:
            return (None,) * len(ctx.needs_input_grad)
        saved: SavedCall = ctx.saved_call
        plan, op = saved.plan, saved.plan.op
        with_formula = gradient_of(op).inputs
        wanted = [
            at
            for at, (node, _) in enumerate(ctx.next_functions)
            if node is not None
            and (plan.names[at] in with_formula or private.is_asked_for(node))
        ]
        failing = _refusals(plan, wanted, grads, given)
        if ctx.check is not None:
            ctx.check(plan)
        asked = {plan.names[at] for at in wanted}.intersection(with_formula)
        kept = (
            ctx.saved_tensors
        )  # where a checkpoint recomputes, so before `in_formula`
        token = in_formula.set(True)
        try:
            with private.autocast_disabled(), sharding.replicating_constants(given):
                found = saved.gradients(_TorchArrays(op, given), asked, kept, grads)
        finally:
            in_formula.reset(token)
        for at, zero in failing:
            dtype, shape = saved.types[at]
            zeros = zero.to(dtype).expand(shape)
            found[at] = zeros if found[at] is None else found[at] + zeros
        return None, *found

    @staticmethod
    def jvp(ctx: Any, *tangents: Any) -> Any:
        message = "a spec's formulas serve reverse mode, and not forward mode"
        raise UnimplementedError(message, op=ctx.saved_call.plan.op.name)


def _refusals(
    plan: BackwardPlan, wanted: Sequence[int], grads: Sequence[Any], given: Tensor
) -> list[tuple[int, Tensor]]:
    """Raises for what has no formula. While tracing, gives a failing term by input."""
    name, with_formula = plan.op.name, gradient_of(plan.op).inputs
    terms = []
    for at in wanted:
        if plan.names[at] not in with_formula:
            message = f"the spec has no gradient formula for {plan.names[at]}"
            terms.append((at, refuse(given, name, message, unless_zero=False)))
    for index in plan.refusing:
        if grads[index] is not None:
            zero = refuse(grads[index], name, plan.refusal(index), unless_zero=True)
            terms += [(at, zero) for at in wanted]
    return [(at, zero) for at, zero in terms if zero is not None]


class _TorchArrays(FrameworkArrays):
    def __init__(self, op: Op[Any], grad: Tensor) -> None:
        super().__init__(ADAPTER, op)
        self._grad = grad

    def conj(self, tensor: Tensor) -> Tensor:
        return tensor.conj()

    def cast(self, tensor: Any, dtype: str) -> Tensor:
        wanted = TORCH_DTYPES[dtype]
        if isinstance(tensor, np.ndarray):
            made = torch.tensor(tensor.tolist(), dtype=wanted, device=self._grad.device)
            return made.reshape(tensor.shape)
        is_narrowed = tensor.is_complex() and not wanted.is_complex
        cast: Tensor = (tensor.real if is_narrowed else tensor).to(wanted)
        return cast

    def sum_to(self, tensor: Tensor, shape: tuple[Any, ...]) -> Tensor:
        """`sum_to_size` can't compare sizes that depend on data."""
        added, sizes = tensor.dim() - len(shape), self.sizes
        broadcast = [
            added + axis
            for axis, size in enumerate(shape)
            if sizes.is_one(size) and not sizes.is_one(tensor.shape[added + axis])
        ]
        if broadcast:
            tensor = tensor.sum(broadcast, keepdim=True)
        if added:
            tensor = tensor.sum([*range(added)])
        for size, wanted in zip(tensor.shape, shape, strict=True):
            sizes.require(size == wanted)
        return tensor

    def zeros(self, shape: tuple[Any, ...], dtype: str) -> Tensor:
        return self._grad.new_zeros(shape, dtype=TORCH_DTYPES[dtype])
