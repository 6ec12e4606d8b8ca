"""Carries a function's arguments through PyTorch's dispatcher, and back to spec order.

`torch.compile` traces all that `pack` runs, so that is plain Python with no numpy.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import torch
from torch import Tensor

from ..calls.op import Op
from ..calls.seeds import SEED_LIMIT, take_seed
from ..errors import InvalidArgumentError
from ..frameworks.nests import replaced
from ..model.attr import Attr
from . import literals
from .arrays import PLAIN_TENSORS, TORCH_DTYPES, dtype_name
from .numbers import NumberConverter

TensorLike: TypeAlias = Tensor | complex | Sequence[Any]

_PLAIN_TYPES = {"float": float, "bool": bool, "string": str}


class Call:
    """An operator's arguments, with the inputs and attrs in spec order."""

    __slots__ = ("attr_values", "has_literals", "inputs", "seed")

    def __init__(
        self,
        inputs: Sequence[Any],
        attr_values: Sequence[Any],
        seed: Tensor | None,
        has_literals: bool,
    ) -> None:
        """`has_literals` if some inputs are Python numbers, or lists of them."""
        self.inputs = inputs
        self.attr_values = attr_values
        self.seed = seed
        self.has_literals = has_literals


def draw_seed() -> Tensor:
    """From the default generator, so that checkpoints, compilers and `vmap` see it."""
    return torch.randint(SEED_LIMIT - 1, (), dtype=torch.int64, device="cpu")


class Arguments:
    """An op's inputs and attrs, as the arguments of its schema.

    The schema of a `random` op has one more, its last, for the seed.
    """

    def __init__(self, op: Op[Any], schema: torch.FunctionSchema) -> None:
        signature = op.signature
        self._is_random = op.random
        self._numbers = NumberConverter(op)
        self._inputs = signature.inputs
        self._attrs = signature.passed
        self._are_lists = [arg.is_list for arg in signature.inputs]
        self._types = [_PLAIN_TYPES.get(attr.type) for attr in self._attrs]
        params = [arg.param for arg in self._inputs] + [a.param for a in self._attrs]
        names = [argument.name for argument in schema.arguments][: len(params)]
        self._to_schema = [*map(params.index, names)]
        self._from_schema = [*map(names.index, params)]
        self._is_in_order = names == params
        self.starts_with_inputs = (
            names[: len(self._inputs)] == params[: len(self._inputs)]
        )
        self._needs_packing = op.random or any(self._are_lists) or names != params
        self._defaults = (*(argument.default_value for argument in schema.arguments),)
        self._recoded = [
            (at, attr, _has_none_for_default(attr, schema))
            for at, attr in enumerate(self._attrs)
            if attr.type == "dtype"
            or attr.is_list
            or _has_none_for_default(attr, schema)
        ]

    def are_ready(self, inputs: Sequence[Any], attr_values: Sequence[Any]) -> bool:
        """Whether they are the schema's arguments as they stand, as most calls' are."""
        if self._needs_packing:
            return False
        for entry in inputs:
            if type(entry) not in PLAIN_TENSORS:
                return False
        return len(attr_values) == 0 or [type(v) for v in attr_values] == self._types

    def pack(
        self, inputs: Sequence[Any], attr_values: Sequence[Any]
    ) -> tuple[bool, list[Any]]:
        """Whether an input is a literal, and the arguments of the schema that fits."""
        values = [*inputs]
        leading: list[Any] = []
        for at, entry in enumerate(inputs):
            is_tensor = type(entry) in PLAIN_TENSORS and not self._are_lists[at]
            if not is_tensor and not self._is_ready(at, entry):
                values = self._numbers.convert(inputs, attr_values)
                if not all(self._is_ready(n, x) for n, x in enumerate(values)):
                    values, leading = literals.pack(self._inputs, values)
                break
        for at, value in enumerate(attr_values):
            is_plain = type(value) is self._types[at]
            values.append(value if is_plain else _encode(self._attrs[at], value))
        if not self._is_in_order:
            values = [values[at] for at in self._to_schema]
        if self._is_random:
            values.append(_seed())
        return (True, leading + values) if leading else (False, values)

    def _is_ready(self, at: int, entry: Any) -> bool:
        if entry is None:
            return self._inputs[at].optional
        if not self._are_lists[at]:
            return isinstance(entry, Tensor)
        return isinstance(entry, (list, tuple)) and all(
            isinstance(item, Tensor) for item in entry
        )

    def complete(self, args: tuple[Any, ...], has_literals: bool) -> tuple[Any, ...]:
        """With the last arguments, which the dispatcher drops if they are defaults."""
        skipped = literals.LEADING_COUNT if has_literals else 0
        return args + self._defaults[len(args) - skipped :]

    def unpack(self, args: tuple[Any, ...], has_literals: bool) -> Call:
        """From what the dispatcher gives a kernel."""
        if has_literals:
            layout, ints, floats = args[: literals.LEADING_COUNT]
            call = self.unpack(args[literals.LEADING_COUNT :], False)
            inputs = literals.unpack(layout, ints or (), floats or (), call.inputs)
            return Call(inputs, call.attr_values, call.seed, True)
        values = [*args, *self._defaults[len(args) :]]
        seed = values.pop() if self._is_random else None
        if not self._is_in_order:
            values = [values[at] for at in self._from_schema]
        count = len(self._inputs)
        attr_values = values[count:]
        for at, attr, may_be_none in self._recoded:
            attr_values[at] = _decode(attr, attr_values[at], may_be_none)
        return Call(values[:count], attr_values, seed, False)

    def with_tensors(
        self, args: tuple[Any, ...], has_literals: bool, tensors: Sequence[Any]
    ) -> list[Any]:
        """`args` with other input tensors, which come flat and in spec order."""
        values, new = [*self.complete(args, has_literals)], iter(tensors)
        skipped = literals.LEADING_COUNT if has_literals else 0
        for at in self._from_schema[: len(self._inputs)]:
            entry = values[skipped + at]
            values[skipped + at] = replaced(entry, Tensor, lambda _: next(new))
        return values


def _seed() -> Tensor:
    """A formula's call gets the seed of the call whose gradient it finds."""
    given = None if torch.compiler.is_dynamo_compiling() else take_seed()
    if given is None:
        return draw_seed()
    return given if isinstance(given, Tensor) else torch.tensor(given, device="cpu")


def _has_none_for_default(attr: Attr, schema: torch.FunctionSchema) -> bool:
    """A schema can't spell every default, and has None in place of the others."""
    argument = next(a for a in schema.arguments if a.name == attr.param)
    return isinstance(argument.type, torch.OptionalType) and attr.type != "shape"


def _encode(attr: Attr, value: Any) -> Any:
    if value is None and (attr.default is None or attr.type == "shape"):
        return None
    if attr.item_type in ("int", "number", "shape") and _holds_sizes(attr, value):
        return value  # the kernel checks it, since a check here would fix a symbol
    if attr.type == "number" and type(value) is float:
        return value
    value = attr.check(value)
    if attr.type == "shape":
        return [-1 if size is None else size for size in value]
    if attr.type != "dtype":
        return value
    if value not in TORCH_DTYPES:
        raise InvalidArgumentError(
            f"{attr.param} must be a dtype that PyTorch has, got {value}",
            argument=attr.name,
        )
    return TORCH_DTYPES[value]


def _holds_sizes(attr: Attr, value: Any) -> bool:
    if not (attr.is_list or attr.type == "shape"):
        return literals.is_int(value)
    return isinstance(value, (list, tuple)) and all(literals.is_int(n) for n in value)


def _decode(attr: Attr, value: Any, may_be_none: bool) -> Any:
    if value is None:  # AOTInductor also passes an empty list as None
        return attr.default if may_be_none else []
    return dtype_name(value) if attr.type == "dtype" else value
