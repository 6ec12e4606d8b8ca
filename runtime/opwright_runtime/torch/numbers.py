"""Makes tensors of the Python numbers among a call's inputs, for the op's own operator.

They get the dtype that the numpy function would give them. Anything unusual, such as a
number that its dtype can't hold, is left as it is, for the full checks to judge.

`torch.compile` traces this, so it is plain Python with no numpy.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling, is_exporting
from torch.fx.experimental.symbolic_shapes import guard_or_false, statically_known_true

from ..arrays import dtypes, tensors
from ..arrays.sizes import MAX_RANK
from ..calls.op import Op
from ..errors import InvalidArgumentError
from . import autocast, private
from .adapter import CPU
from .arrays import TORCH_DTYPES

_KINDS = ("empty", "int", "float", "complex")
"""A dtype of each kind holds the numbers of the kinds before it."""
_SAMPLES = {"empty": [], "bool": False, "int": 0, "float": 0.0, "complex": 0j}
_KIND_OF = {dtype: dtypes.kind_of(name) for name, dtype in TORCH_DTYPES.items()}
_LIMITS = {
    dtype: (info.min, info.max)
    for dtype, kind in _KIND_OF.items()
    if kind != "bool"
    for info in [torch.iinfo(dtype) if kind == "int" else torch.finfo(dtype)]
}
_INT64 = _LIMITS[torch.int64]
_DOUBLES = {"float": torch.float64, "complex": torch.complex128}
_MAX_VARYING = 32  # a longer list is a constant of the compiled code


class NumberConverter:
    def __init__(self, op: Op[Any]) -> None:
        signature = op.signature
        self._inputs = signature.inputs
        self._attrs = signature.attrs
        self._passed = [*signature.passed_by_name]
        self._autocast = signature.autocast
        self._follows_torch = any(backend.torch_op for backend in op.backends)
        read = inputs_read(op)
        self._stays = [arg.mutable or arg.name in read for arg in self._inputs]

    def convert(self, inputs: Sequence[Any], attr_values: Sequence[Any]) -> list[Any]:
        entries = [*inputs]
        groups: dict[tuple[str, int], list[tuple[int, int, Any]]] = {}
        device, has_double = CPU, False
        for at, arg in enumerate(self._inputs):
            is_list = arg.is_list and isinstance(entries[at], (list, tuple))
            if is_list:
                entries[at] = [*entries[at]]
            elif arg.is_list or entries[at] is None:
                continue
            for position, value in enumerate(entries[at] if is_list else [entries[at]]):
                # Each item of a `list(dtype)` has a dtype of its own.
                key = arg.dtype, position if is_list and not arg.count else -1
                groups.setdefault(key, []).append((at, position, value))
                if isinstance(value, Tensor):
                    device = value.device if device.type == "cpu" else device
                    has_double |= value.dtype in (torch.float64, torch.complex128)
        for (name, _), members in groups.items():
            literals = [each for each in members if not isinstance(each[2], Tensor)]
            if all(self._stays[at] for at, _, _ in literals):
                continue
            dtype = self._dtype(name, members, attr_values, has_double)
            for at, position, value in literals if dtype is not None else []:
                if not self._stays[at] and self._inputs[at].is_list:
                    entries[at][position] = _tensor(value, dtype, device)
                elif not self._stays[at]:
                    entries[at] = _tensor(value, dtype, device)
        return entries

    def _dtype(
        self,
        name: str,
        members: Sequence[tuple[int, int, Any]],
        attr_values: Sequence[Any],
        has_double: bool,
    ) -> Any:
        """For the inputs that share the dtype or dtype attr `name`, if it holds them."""
        given = [x for _, _, x in members if isinstance(x, Tensor)]
        nests = [_numbers_in(x) for _, _, x in members if not isinstance(x, Tensor)]
        if any(nest is None for nest in nests):
            return None
        numbers = [number for nest in nests for number in nest or []]
        kind, attr = _common_kind(numbers), self._attrs.get(name)
        passed = attr_values[self._passed.index(name)] if name in self._passed else None
        if kind is None:
            return None
        may_overflow = True
        if attr is None:
            dtype = TORCH_DTYPES.get(name)
        elif passed is not None:
            dtype = None if attr.is_list else TORCH_DTYPES.get(attr.check(passed))
        elif given:
            changed = [x for at, _, x in members if self._inputs[at].mutable]
            cast = autocast.common_dtype(self._autocast, attr.choices, given, changed)
            dtype = given[0].dtype if cast is None else cast
        else:
            default = None if attr.required else attr.default
            is_free = attr.choices is None and default is None
            if self._follows_torch and is_free and has_double and kind in _DOUBLES:
                return _DOUBLES[kind]  # as in PyTorch, 0.1 keeps its 64 bits here
            if attr.is_list and default:
                return None
            usual = _usual_dtype(kind, attr.choices, default or None)
            dtype, may_overflow = TORCH_DTYPES.get(usual), False
        return dtype if _holds(dtype, kind, numbers, may_overflow) else None


def inputs_read(op: Op[Any]) -> frozenset[str]:
    """The inputs whose values a rule, a formula or the shape function may read."""
    if op.shape_reference is not None:
        return frozenset(arg.name for arg in op.signature.inputs)
    return op.signature.value_inputs(each.when for each in op.backends if each.when)


@private.constant_when_traced
def _usual_dtype(kind: str, choices: Sequence[str] | None, default: str | None) -> str:
    """The dtype that small numbers of a kind get; empty if there is none."""
    try:
        sample = tensors.Literal(_SAMPLES[kind], "")
        return tensors.choose_dtype([sample], "", choices, default)
    except InvalidArgumentError:
        return ""


def _numbers_in(value: Any) -> list[Any] | None:
    """All that evenly nested lists hold; None if they aren't even."""
    level = [value]
    for _ in range(MAX_RANK + 1):
        lists = [item for item in level if isinstance(item, (list, tuple))]
        if not lists:
            return level
        if len(lists) < len(level) or len({len(item) for item in lists}) > 1:
            return None
        level = [item for each in lists for item in each]
    return None


def _kind(number: Any) -> str | None:
    if isinstance(number, bool):
        return "bool"
    if isinstance(number, (int, torch.SymInt)):
        return "int"
    if isinstance(number, (float, torch.SymFloat)):
        return "float"
    return "complex" if isinstance(number, complex) else None


def _common_kind(numbers: Sequence[Any]) -> str | None:
    kinds = {_kind(number) for number in numbers}
    if "bool" in kinds or None in kinds:
        return "bool" if len(kinds) == 1 and "bool" in kinds else None
    return [kind for kind in _KINDS if kind in kinds or kind == "empty"][-1]


def _holds(dtype: Any, kind: str, numbers: Sequence[Any], may_overflow: bool) -> bool:
    own = _KIND_OF.get(dtype)
    if own is None or kind == "empty":
        return own is not None
    if "bool" in (own, kind):
        return own == kind
    if _KINDS.index(kind) > _KINDS.index(own):
        return False
    for number in numbers:
        if _kind(number) == "int" and not _is_within(number, _INT64, True):
            return False
        if own == "int" or not may_overflow:
            parts = (
                [number.real, number.imag] if _kind(number) == "complex" else [number]
            )
            if not all(
                _is_within(n, _LIMITS[dtype], dtype == torch.int64) for n in parts
            ):
                return False
    return True


def _is_within(number: Any, limits: tuple[Any, Any], symbols_are: bool) -> bool:
    """`symbols_are` if any symbolic int is, since it has 64 bits."""
    if symbols_are and (is_dynamo_compiling() or isinstance(number, torch.SymInt)):
        return not statically_known_true(abs(number) > limits[1])
    if isinstance(number, float):
        return bool(limits[0] <= number and number <= limits[1])
    # An exported program can't take a guard that its dynamic sizes don't imply.
    holds = statically_known_true if is_exporting() else guard_or_false
    return bool(holds(limits[0] <= number) and holds(number <= limits[1]))


def _tensor(value: Any, dtype: torch.dtype, device: torch.device) -> Tensor:
    numbers = _numbers_in(value) or []
    kind = _common_kind(numbers)
    may_vary = is_dynamo_compiling() and len(numbers) <= _MAX_VARYING
    has_symbols = any(isinstance(n, (torch.SymInt, torch.SymFloat)) for n in numbers)
    if kind not in ("int", "float") or not (may_vary or has_symbols):
        return torch.tensor(value, dtype=dtype, device=device)
    wide = torch.int64 if kind == "int" else torch.float64
    one = torch.ones((), dtype=wide, device=CPU if device.type == "mps" else device)
    return _times(one, value).to(device=device, dtype=dtype)


def _times(one: Tensor, value: Any) -> Tensor:
    """Compiled code takes a factor as an argument, so a new number compiles nothing."""
    if isinstance(value, (list, tuple)):
        return torch.stack([_times(one, item) for item in value])
    product: Tensor = one * value
    return product
