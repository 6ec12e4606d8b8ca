"""Carries through the dispatcher the Python numbers that must stay numbers.

A fake kernel can't read a tensor, so the axes in `ops.sum(x, [1, 2])` must reach it as
numbers. Each op has a second operator for such calls. It first takes a layout, the ints
and the floats, and then the op's own arguments without the literals. The layout is JSON
with a letter for each tensor, int and float: `["t",["i","i"]]`. Stored programs hold it.
"""

import json
import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import torch
from torch import Tensor
from torch.compiler import is_dynamo_compiling

from ..arrays.sizes import MAX_RANK
from ..errors import InvalidArgumentError
from ..model.arg import Arg

_LEADING = "str _layout, SymInt[] _ints, float[] _floats"
LEADING_COUNT = 3
_REQUIRED_TENSOR = re.compile(r"\bTensor (?=\w+[,)])")


def schema_for_literals(schema: str) -> str:
    head, arrow, returns = schema.rpartition(" -> ")
    name, _, arguments = head.partition("(")
    arguments = _REQUIRED_TENSOR.sub("Tensor? ", arguments)
    return f"_{name}_of_literals({_LEADING}, {arguments}{arrow}{returns}"


def is_int(value: Any) -> bool:
    """Whether it can be a `SymInt`. To torch.compile, a symbol looks like an int."""
    if type(value) is int:
        return is_dynamo_compiling() or -(2**63) <= value < 2**63
    return isinstance(value, torch.SymInt)


def pack(args: Sequence[Arg], inputs: Sequence[Any]) -> tuple[list[Any], list[Any]]:
    """The inputs without their literals, and the leading arguments that hold those."""
    tensors: list[Any] = []
    layouts: list[str] = []
    ints: list[int] = []
    floats: list[float] = []
    for at, entry in enumerate(inputs):
        arg = args[at]
        if entry is None and arg.optional:
            tensors.append(None)
            layouts.append("null")
        elif not arg.is_list:
            tensors.append(entry if isinstance(entry, Tensor) else None)
            layouts.append(_layout(arg, entry, ints, floats, 0))
        elif isinstance(entry, (list, tuple)):
            tensors.append([item for item in entry if isinstance(item, Tensor)])
            layouts.append(_join([_layout(arg, x, ints, floats, 0) for x in entry]))
        else:
            raise _refusal(arg, "a list of tensors", entry)
    return tensors, [_join(layouts), ints, floats]


def _layout(
    arg: Arg, value: Any, ints: list[int], floats: list[float], depth: int
) -> str:
    if isinstance(value, Tensor) and not depth:
        return '"t"'
    if arg.mutable:
        raise _refusal(arg, "a tensor, since it is changed in place", value)
    if isinstance(value, bool):
        return "true" if value else "false"
    if is_int(value):
        ints.append(value)
        return '"i"'
    if type(value) is int:
        raise _refusal(arg, "a tensor to hold a number beyond int64", value)
    if isinstance(value, (float, torch.SymFloat)):
        floats.append(value)  # type: ignore[arg-type]
        return '"f"'
    if isinstance(value, complex):
        floats += [value.real, value.imag]
        return '"c"'
    if isinstance(value, (list, tuple, range)) and depth < MAX_RANK:
        return _join([_layout(arg, item, ints, floats, depth + 1) for item in value])
    raise _refusal(arg, "a tensor, a Python number or nested lists of those", value)


def _join(layouts: list[str]) -> str:
    return "[" + ",".join(layouts) + "]"


def _refusal(arg: Arg, wanted: str, value: object) -> InvalidArgumentError:
    got = "None" if value is None else type(value).__name__
    advice = "; convert it with torch.from_numpy" if got == "ndarray" else ""
    return InvalidArgumentError(
        f"{arg.param} must be {wanted}, got {got}{advice}", argument=arg.name
    )


def unpack(
    layout: str, ints: Sequence[Any], floats: Sequence[float], tensors: Sequence[Any]
) -> list[Any]:
    """The inputs that `pack` was given."""
    flat = [x for entry in tensors for x in (entry if type(entry) is list else [entry])]
    sources = {
        "t": (tensor for tensor in flat if tensor is not None),
        "i": iter(ints),
        "f": iter(floats),
    }
    inputs: list[Any] = _filled(_parse(layout), sources)
    return inputs


_parse = lru_cache(maxsize=512)(json.loads)


def _filled(layout: Any, sources: dict[str, Iterator[Any]]) -> Any:
    if type(layout) is list:
        return [_filled(item, sources) for item in layout]
    if layout == "c":
        return complex(next(sources["f"]), next(sources["f"]))
    return next(sources[layout]) if type(layout) is str else layout
