"""An op's rules, applied to what is known of one call's inputs and attrs."""

from collections.abc import Mapping, Sequence
from typing import Any

from .. import errors
from ..arrays.sizes import Sizes
from ..errors import InternalError, InvalidArgumentError
from ..shapes import Shape, TensorInfo, format_shape
from .arg import Arg
from .attr import Attr
from .bounds import Bounds
from .evaluation import Evaluator
from .expressions import Expr, Name
from .matching import Matcher, NamedShape
from .operations import RuleError, format_value
from .patterns import Cases, Pattern, ShapeRule, Symbol
from .signature import InputItem, Signature


class AppliedRules:
    """Creating one raises for the first rule that `TensorInfo` inputs are known to break."""

    def __init__(
        self,
        signature: Signature,
        inputs: Sequence[Any],
        attrs: Mapping[str, Any],
        sizes: Sizes,
    ) -> None:
        self._signature = signature
        self._values, absent = _values_by_name(signature, inputs, attrs)
        self.evaluator = evaluator = Evaluator(
            self._values, absent, signature.lets, sizes
        )
        self._matcher = Matcher(evaluator)
        self.maximums: dict[str, Any] = {}
        """Of each size that only the kernel knows; None where there is none."""
        self.axes: dict[str, Any] = {}
        """The attrs that name axes, counted from the front where the rank is known."""
        for attr in signature.attrs.values():
            if attrs[attr.name] is not None:
                self._take_attr(attr, attrs[attr.name], inputs)
        self._check_inputs(list(signature.items(inputs)))
        for that, message, raises in signature.requires:
            if not evaluator.holds(that):
                cause = f"{that} doesn't hold{evaluator.with_values(that)}"
                raise getattr(errors, raises)(
                    f"{cause}; {message}" if message else cause
                )
        for name, maximum in signature.dynamic.items():
            self.maximums[name] = most = maximum and evaluator.evaluate(maximum)
            if type(most) is int and most == 0:
                evaluator.bind(name, 0, "its maximum")
        self._exists = {
            arg: self.admits(arg.when)
            for arg in signature.outputs
            if arg.when is not None
        }
        self.judges_results = bool(self._exists or self.maximums)
        """Whether `check_results` has anything to check."""

    def _take_attr(self, attr: Attr, value: Any, inputs: Sequence[Any]) -> None:
        operations = self.evaluator.operations
        if attr.axis_of is not None:
            at = [arg.name for arg in self._signature.inputs].index(attr.axis_of)
            tensor = inputs[at]
            if isinstance(tensor, list | tuple):
                tensor = tensor[0] if tensor else None
            if tensor is not None:
                value = self._count_from_front(attr, value, tensor.rank)
                self._values[attr.name] = value
        if attr.type == "int" and operations.order(">=", value, 0):
            self.evaluator.bind(attr.name, value, f"attr {attr.name}")

    def _count_from_front(self, attr: Attr, value: Any, rank: int | None) -> Any:
        try:
            axes = self.evaluator.operations.normalize_axis(value, rank)
        except RuleError:
            raise InvalidArgumentError(
                f"{attr.param} must be in [{-(rank or 0)}, {rank}), as {attr.axis_of} "
                f"has rank {rank}, got {format_value(value)}",
                argument=attr.name,
            ) from None
        if rank is not None:
            self.axes[attr.name] = axes
        return axes

    def _check_inputs(self, items: Sequence[InputItem]) -> None:
        inputs: dict[Arg, list[NamedShape]] = {}
        for item in items:
            tensor = NamedShape(item.arg.name, item.label, item.tensor.shape)
            inputs.setdefault(item.arg, []).append(tensor)
        matcher = self._matcher
        matcher.match_all(
            (arg.shape, each) for arg, each in inputs.items() if arg.shape
        )
        for arg, tensors in inputs.items():
            if arg.broadcasts_to is not None:
                matcher.check_broadcast(arg.broadcasts_to, tensors)
        for arg, tensors in inputs.items():
            shapes = self.shapes(arg, len(tensors)) if arg.shapes else ()
            for tensor, shape in zip(tensors, shapes, strict=False):
                if not self.evaluator.operations.may_equal(tensor.shape, shape):
                    wanted = f"{format_shape(shape)}, as {arg.shapes} gives"
                    raise matcher.mismatch(tensor, wanted)

    def value_of(self, name: str) -> Any:
        """What a size, a run, a let or an attr comes to in this call."""
        return self.evaluator.copy().evaluate(Name(name, text=name))

    def value_bounds(self) -> dict[str, Bounds]:
        """The bounds on inputs' elements by input name, as far as they are known."""
        return {
            arg.name: arg.values.map(self.evaluator.evaluate)
            for arg in self._signature.inputs
            if arg.values is not None and arg.name not in self.evaluator.absent
        }

    def admits(self, condition: Expr | str | None) -> bool | None:
        """Whether a `when` holds; None if that is unknown. A back end's is text."""
        evaluator = self.evaluator
        if condition is None:
            return True
        if isinstance(condition, str):
            condition = self._signature.reader.expression(condition)
        return evaluator.operations.truth(evaluator.evaluate(condition))

    def exists(self, arg: Arg) -> bool | None:
        """Whether an output with a `when` exists; None if that is unknown."""
        return self._exists.get(arg)

    def shapes(self, arg: Arg, count: int) -> list[Shape]:
        """The shape of each of the `count` tensors of an output, or of a list."""
        if arg.when is None or self.exists(arg):
            return self._shapes(arg, count)
        try:  # a shape that can't be had is no fault in an output that may not exist
            return (
                [None] * count
                if self.exists(arg) is False
                else self._shapes(arg, count)
            )
        except InvalidArgumentError:
            return [None] * count

    def _shapes(self, arg: Arg, count: int) -> list[Shape]:
        if arg.shape is not None:
            return [arg.shape.shape(self._matcher)] * count
        shapes = None if arg.shapes is None else self.evaluator.evaluate(arg.shapes)
        if arg.shapes is None or shapes is None:
            return [None] * count
        if len(shapes) != count:
            raise InvalidArgumentError(
                f"{arg.param} holds {count} tensors, but {arg.shapes} gives "
                f"{len(shapes)} shapes{self.evaluator.with_values(arg.shapes)}"
            )
        return [self._matcher.as_shape(shape, arg.shapes) for shape in shapes]

    def case_of(self, rule: ShapeRule | None) -> ShapeRule | None:
        """The rule itself, or the case of it that applies; None if that is unknown."""
        while isinstance(rule, Cases):
            rule = rule.choose(self._matcher)
        return rule

    def dynamic_axes(self, arg: Arg) -> dict[int, str]:
        """The axes at which an output's pattern has the name of a dynamic size."""
        rule = arg.shape and arg.shape.without_runs(self._matcher)
        return {
            axis: dim.name
            for axis, dim in enumerate(rule.dims if isinstance(rule, Pattern) else ())
            if isinstance(dim, Symbol) and dim.name in self.maximums
        }

    def forget_arrays(self) -> None:
        """Lets go of the inputs' arrays that no rule read, so that this can be kept."""
        for name, value in self._values.items():
            self._values[name] = _without_array(value)

    def check_results(self, outputs: Sequence[Any]) -> None:
        """Holds a kernel's results to `when`, and to the rules of their dynamic sizes.

        `outputs` has an array, a list of them or None for each output.
        """
        for arg, entry in zip(self._signature.outputs, outputs, strict=True):
            wanted = self._exists.get(arg)
            for array in entry if isinstance(entry, list) else [entry]:
                if wanted is (array is None):
                    raise InternalError(
                        f"the kernel must return {'an array' if wanted else 'None'} for "
                        f"{arg.param}, since {arg.when} is {wanted}"
                    )
        if self.maximums:
            self._check_dynamic_sizes(outputs)

    def _check_dynamic_sizes(self, outputs: Sequence[Any]) -> None:
        evaluator = self.evaluator.copy()
        matcher = Matcher(evaluator, self._matcher.leading)
        rules = [
            (rule, [NamedShape(arg.name, arg.param, array.shape)])
            for arg, entry in zip(self._signature.outputs, outputs, strict=True)
            for array in (entry if isinstance(entry, list) else [entry])
            if array is not None
            and arg.shape is not None
            and (rule := arg.shape.without_runs(matcher)) is not None
        ]
        try:
            matcher.match_all(rules)
        except InvalidArgumentError as error:
            raise InternalError(f"the kernel's {error.message}") from None
        for name, maximum in self.maximums.items():
            size, source = evaluator.bound.get(name, (None, ""))
            if evaluator.operations.order(">", size, maximum):
                raise InternalError(
                    f"the kernel's {source} has {name} = {size}, "
                    f"but its maximum is {maximum}"
                )


def _values_by_name(
    signature: Signature, inputs: Sequence[Any], attrs: Mapping[str, Any]
) -> tuple[dict[str, Any], set[str]]:
    """What expressions see of each input and attr, and the names of those left out."""
    values = dict(attrs)
    absent = {name for name, value in attrs.items() if value is None}
    for name in signature.tensor_attrs:
        if name not in absent:
            value = attrs[name]
            is_list = isinstance(value, tuple)
            values[name] = (
                (*map(TensorInfo.of, value),) if is_list else TensorInfo.of(value)
            )
    for arg, entry in zip(signature.inputs, inputs, strict=True):
        values[arg.name] = tuple(entry) if isinstance(entry, list) else entry
        # A graph can't tell an empty list from an absent one.
        if arg.optional and not entry:
            absent.add(arg.name)
    return values, absent


def _without_array(value: Any) -> Any:
    if type(value) is tuple:
        return tuple(map(_without_array, value))
    if not isinstance(value, TensorInfo):
        return value
    array = value.value if value.value_was_read else None
    return TensorInfo(value.dtype, value.shape, None if array is None else array.copy())
