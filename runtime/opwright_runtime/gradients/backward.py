"""One backward pass through one op."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from ..calls.op import Op
from ..errors import InternalError, OpError
from ..shapes import TensorInfo, format_shape
from .arrays import Arrays
from .evaluation import FormulaEvaluator
from .formulas import Formula, gradient_of, has_gradients


def backward(
    op: Op[Any],
    arrays: Arrays,
    wanted: Collection[str],
    inputs: Sequence[Any],
    attrs: Mapping[str, Any],
    outputs: Sequence[Any],
    grads: Sequence[Any],
    seed: Any = None,
) -> dict[str, Any]:
    """The gradient of each wanted input, by spec name: a tensor, or a list of them.

    `inputs`, `outputs` and `grads` have an entry for each in the spec: a tensor, a list
    or None. A `TensorInfo` can stand for a tensor that `Gradient.reads` doesn't name,
    and None for a gradient of zeros. `attrs` is what `Signature.check_attrs` gave.

    A mutable input is given with its new value. The gradients of those values follow
    the outputs' in `grads`. A `random` op that a formula calls gets `seed`, the call's.

    The gradient of an absent input is None, and so is that of a tensor of integers.
    """
    try:
        formulas = gradient_of(op).formulas_for(wanted)
        evaluator = FormulaEvaluator(
            op.signature, arrays, inputs, attrs, outputs, grads, seed
        )
        found: dict[str, Any] = dict.fromkeys(wanted)
        for formula in formulas:
            names = [n for n in formula.inputs if n in wanted and evaluator.inputs[n]]
            results = _results(evaluator, formula) if names else {}
            for name in names:
                entry = evaluator.inputs[name]
                found[name] = _fit(evaluator, arrays, name, results[name], entry)
    except OpError as error:
        if error.op not in (None, op.name):
            error.message = f"in its gradient, {error}"
        error.op = op.name
        raise
    return found


def _results(evaluator: FormulaEvaluator, formula: Formula) -> dict[str, Any]:
    value, names = evaluator.evaluate(formula.expression), formula.inputs
    if type(value) is not tuple:
        return dict.fromkeys(names, value)
    is_list = len(names) == 1 and type(evaluator.inputs[names[0]]) is tuple
    if is_list and not (value and type(value[0]) is tuple):
        return {names[0]: value}
    return dict(zip(names, value, strict=False))


def _fit(
    evaluator: FormulaEvaluator, arrays: Arrays, name: str, result: Any, input: Any
) -> Any:
    """The result in its input's shape and dtype."""
    if type(input) is tuple:
        results = result if type(result) is tuple else [result] * len(input)
        if len(results) != len(input):
            raise InternalError(
                f"the gradient formula gives {len(results)} tensors for {name}, "
                f"which holds {len(input)}"
            )
        return [
            _fit(evaluator, arrays, f"{name}[{index}]", *pair)
            for index, pair in enumerate(zip(results, input, strict=True))
        ]
    if not has_gradients(input.dtype):
        return None
    if not isinstance(result, TensorInfo):
        if result != 0:
            raise InternalError(
                f"the gradient formula gives {result} for {name}, and not a tensor"
            )
        return arrays.zeros(input.shape, input.dtype)
    if not _may_broadcast(input.shape, result.shape):
        raise InternalError(
            f"the gradient formula gives shape {format_shape(result.shape)} for {name}, "
            f"which has shape {format_shape(input.shape)}"
        )
    summed = arrays.sum_to(evaluator.array_of(result, result.dtype), input.shape)
    return arrays.cast(summed, input.dtype)


def _may_broadcast(shape: Any, target: Any) -> bool:
    """Symbolic sizes are left to the array library."""
    return len(shape) <= len(target) and all(
        type(size) is not int or type(other) is not int or size in (1, other)
        for size, other in zip(shape[::-1], target[::-1], strict=False)
    )
