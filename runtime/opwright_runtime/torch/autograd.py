"""Puts an op's calls into PyTorch's autograd graph.

Recording is part of every call in training, so all that it can is worked out once for
each `BackwardPlan`, or left to the backward pass.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache, partial
from operator import attrgetter
from typing import Any

import numpy as np
import torch
from torch import Tensor

from ..calls.op import Op
from ..errors import UnimplementedError
from ..frameworks.backward import BackwardPlan, FrameworkArrays, SavedCall, results_of
from ..frameworks.nests import (
    Places,
    as_entries,
    as_result,
    leaves,
    put_tensors,
    take_tensors,
)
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
        tensors, inputs, places = take_tensors(call.inputs, Tensor)
        job = Job(self, run, call, inputs, places, check)
        if not private.is_transformed():
            return self.apply(job, tensors)
        job.run = partial(private.for_outer_levels, run)
        with private.single_level_functions():
            return self.apply(job, tensors)

    def apply(self, job: "Job", tensors: Sequence[Tensor]) -> Any:
        results = self._apply(job, *tensors)
        if type(results) is not tuple:
            return results
        *results, saved = results
        for at in saved.plan.hidden:
            results[at] = results[at].detach()
        return as_result(put_tensors(saved.results, saved.plan.result_places, results))


class Job:
    """What `_Function` needs of a call, beside its tensors. Equal calls may share one."""

    __slots__ = (
        "_attr_values",
        "_inputs",
        "_places",
        "_recorder",
        "_seed",
        "check",
        "is_shared",
        "memory",
        "run",
    )

    def __init__(
        self,
        recorder: Recorder,
        run: Callable[..., Any],
        call: Call,
        inputs: list[Any],
        places: Places,
        check: Check | None = None,
    ) -> None:
        """`inputs` and `places` are what `take_tensors` leaves of the call's inputs."""
        self._recorder, self.run, self.check = recorder, run, check
        self._attr_values, self._seed = call.attr_values, call.seed
        self._inputs, self._places = inputs, places
        self.is_shared = False
        """If so, `run` takes each call's tensors."""
        self.memory: dict[Any, SavedCall] | None = None
        """By the inputs that need gradients, if its results' types never differ."""

    def save(self, tensors: Sequence[Any], result: Any, needs: Any) -> SavedCall:
        saved = SavedCall()
        saved.inputs, saved.attr_values = self._inputs, self._attr_values
        saved.seed = self._seed
        if isinstance(result, Tensor):
            results, saved.results, result_places = [result], [None], _ONE_TENSOR
        else:
            entries = as_entries(result, self._recorder.count)
            results, saved.results, result_places = take_tensors(entries, Tensor)
        saved.plan = self._recorder.plan_for(self._places, result_places, needs)
        saved.types = [*map(_TYPE_OF, (*tensors, *results))]
        if self.memory is not None:
            self.memory[needs] = saved
        return saved


class _Function(private.SingleLevelFunction):
    @staticmethod
    def forward(ctx: Any, job: Job, *tensors: Any) -> Any:
        """One tensor goes back as it is. Several go flat, with the `SavedCall` last."""
        result = job.run(tensors) if job.is_shared else job.run()
        needs = ctx.needs_input_grad
        saved = (job.memory and job.memory.get(needs)) or job.save(
            tensors, result, needs
        )
        ctx.saved_call, ctx.check = saved, job.check
        plan, results = saved.plan, (result,)
        is_single = isinstance(result, Tensor) and not plan.hidden
        if not is_single:
            results = (*(y for y in leaves(result) if y is not None),)
            ctx.set_materialize_grads(False)
        if plan.kept:
            every = tensors + results
            ctx.save_for_backward(*[every[at] for at in plan.kept])
        if plan.constant:
            ctx.mark_non_differentiable(*[results[at] for at in plan.constant])
        return result if is_single else (*results, saved)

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
