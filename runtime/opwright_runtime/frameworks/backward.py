"""Plans what a call keeps for its backward pass, and runs that pass."""

from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import compress
from typing import Any

import numpy as np

from ..arrays import dtypes
from ..calls.op import Op
from ..gradients import Arrays, backward, gradient_of
from ..gradients.evaluation import Tensor
from ..model.arg import Arg
from ..model.signature import Signature
from ..shapes import TensorInfo
from .adapter import FrameworkAdapter, TensorType
from .nests import Places, put_tensors, replaced
from .packages import function_in


def results_of(signature: Signature) -> tuple[Arg, ...]:
    """A call's results are its outputs, and then the new values of its mutable inputs."""
    return *signature.outputs, *(arg for arg in signature.inputs if arg.mutable)


class BackwardPlan:
    """What is the same for all calls whose tensors lie in the same places.

    `kept` counts the input tensors and then the result tensors. The other lists of
    indices count only the latter.
    """

    def __init__(
        self,
        op: Op[Any],
        places: Places,
        result_places: Places,
        needs_gradient: Sequence[bool],
    ) -> None:
        self.op = op
        self.places, self.result_places = places, result_places
        inputs = [op.signature.inputs[index] for index, _ in places]
        declared = results_of(op.signature)
        self.results = results = [declared[index] for index, _ in result_places]
        self.names = [arg.name for arg in inputs]
        needed = {*compress(self.names, needs_gradient)}
        gradient = gradient_of(op)
        reads = gradient.reads(needed)
        are_read = [arg.name in reads.inputs and not arg.mutable for arg in inputs]
        read_results = [
            arg.name in (reads.inputs if arg.mutable else reads.outputs)
            for arg in results
        ]
        self.kept = [at for at, read in enumerate(are_read + read_results) if read]
        """The tensors whose elements a formula reads."""
        self.refusing: list[int] = []
        """Results that depend on the inputs, although no formula takes their gradient."""
        self.constant: list[int] = []
        """Results that aren't differentiable."""
        # Without any formula, a backward pass must reach the call in order to fail.
        for at, arg in enumerate(results if gradient.formulas else ()):
            if arg.name not in gradient.outputs:
                # A second derivative must not take a saved output for a constant.
                is_saved = arg.saved and read_results[at]
                is_scratch = arg.mutable and arg.name in needed
                (self.refusing if is_saved or is_scratch else self.constant).append(at)
        self.hidden = [at for at in self.refusing if results[at].saved]
        """Those among `refusing` that the caller gets as constants."""

    def refusal(self, at: int) -> str:
        """The message for a gradient that reaches one of `refusing`."""
        arg = self.results[at]
        what = "the new value of" if arg.mutable else "the saved output"
        return (
            f"a gradient reached {what} {arg.name}, "
            f"but no formula in the spec names grad({arg.name})"
        )


class SavedCall:
    """What a backward pass needs, beside the tensors that the framework keeps for it."""

    __slots__ = ("attr_values", "inputs", "plan", "results", "seed", "types")

    plan: BackwardPlan
    inputs: list[Any]
    """With None for each tensor, as has `results`."""
    results: list[Any]
    attr_values: Sequence[Any]
    seed: Any
    types: list[tuple[Any, Any]]
    """The dtype and shape of each input tensor, and then of each result."""

    def gradients(
        self,
        arrays: "FrameworkArrays",
        wanted: Collection[str],
        kept: Sequence[Any],
        grads: Sequence[Any],
    ) -> list[Any]:
        """One for each input tensor, from one or None for each result."""
        plan, adapter = self.plan, arrays.adapter
        signature = plan.op.signature
        known: list[Any] = [
            TensorInfo(adapter.dtype_name(dtype), tuple(shape))
            for dtype, shape in self.types
        ]
        for at, tensor in zip(plan.kept, kept, strict=True):
            known[at] = tensor
        results = put_tensors(
            self.results, plan.result_places, known[len(plan.places) :]
        )
        count = len(signature.outputs)
        new_values = iter(results[count:])
        inputs = put_tensors(self.inputs, plan.places, known)
        inputs = [
            next(new_values) if arg.mutable else entry
            for arg, entry in zip(signature.inputs, inputs, strict=True)
        ]
        given = dict(zip(signature.passed_by_name, self.attr_values, strict=True))
        infos, attrs = adapter.describe_call(signature, inputs, given)
        found = backward(
            plan.op,
            arrays,
            wanted,
            replaced(infos, TensorType, lambda info: Tensor(info.tensor, info)),
            attrs,
            results[:count],
            put_tensors(self.results, plan.result_places, grads),
            self.seed,
        )
        return [
            entry if (entry := found.get(name)) is None or at is None else entry[at]
            for name, (_, at) in zip(plan.names, plan.places, strict=True)
        ]


class FrameworkArrays(Arrays):
    """A framework adds `conj`, `cast`, `sum_to` and `zeros`."""

    def __init__(self, adapter: FrameworkAdapter, op: Op[Any]) -> None:
        self.adapter = adapter
        self._dialect = op.dialect

    @property
    def sizes(self) -> Any:
        return self.adapter.sizes

    def describe(self, tensor: Any) -> TensorInfo:
        return TensorType(self.adapter, tensor)

    def function(self, name: str) -> Callable[..., Any]:
        function = function_in(self.adapter.name, self._dialect._function_called(name))
        call = partial(self._call, function)
        vars(call)["_op"] = vars(function)["_op"]
        return call

    def _call(self, function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> Any:
        named: Mapping[str, Any] = {
            name: replaced(value, np.ndarray, self._literal)
            for name, value in kwargs.items()
        }
        return function(*replaced(args, np.ndarray, self._literal), **named)

    def _literal(self, array: Any) -> Any:
        """Integers stay numbers, which the rules can read while tracing."""
        if array.dtype.kind in "iuO" and array.size:
            return array.tolist()
        return self.cast(array, dtypes.name_of(array.dtype))
