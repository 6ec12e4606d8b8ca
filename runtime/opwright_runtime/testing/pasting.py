"""Writes a drawn call as a program that repeats it."""

from collections.abc import Mapping
from typing import Any

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..attr_types import Func
from ..calls.op import Op
from ..mixing import RUNTIME
from ..sampling.calls import DrawnCall
from ..sampling.layouts import Layout


def program(
    op: Op[Any],
    call: DrawnCall,
    setup: str,
    layouts: Mapping[str, Layout],
) -> str:
    """`setup` is a `with` item, which may use `runtime`. `layouts` are by label."""
    arguments = {name: _source(value) for name, value in call.arguments().items()}
    lines = []
    variables: dict[str, list[str]] = {}
    for item in call.signature.items(call.inputs):
        name = f"{item.arg.param}_{'' if item.position is None else item.position}"
        variables.setdefault(item.arg.param, []).append(name)
        lines.append(f"{name} = {_source(item.tensor)}")
        if layout := layouts.get(item.label):
            n = item.tensor.shape[-1] if item.tensor.ndim else 0
            lines.append(f"{name} = {layout.source.format(x=name, n=n)}")
        listed = ", ".join(variables[item.arg.param])
        arguments[item.arg.param] = name if item.position is None else f"[{listed}]"
    keywords = ", ".join(f"{name}={source}" for name, source in arguments.items())
    function = op.dialect.function(op.name)
    statement = f"print(ops.{function.__name__}({keywords}))"
    lines += [f"with {setup}:", f"    {statement}"] if setup else [statement]
    text = "\n".join(lines)
    imports = ["import numpy as np"]
    imports += ["import ml_dtypes"] * ("ml_dtypes." in text)
    imports += [f"import {op.dialect._module} as ops"]
    imports += [f"import {RUNTIME} as runtime"] * ("runtime." in text)
    imports += [f"from {RUNTIME}.torch import testing"] * ("testing." in setup)
    return "\n".join([*imports, text])


def _source(value: Any) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_source, value))}]"
    if isinstance(value, Func):
        return repr(value.name)
    if isinstance(value, float | complex) and value - value != 0:
        return f'{type(value).__name__}("{value}")'
    return _array(value) if hasattr(value, "dtype") else repr(value)


def _array(array: Array) -> str:
    name = dtypes.name_of(array.dtype)
    if array.dtype.names:
        plain = _array(array[name])
        return f'{plain}.view([("{name}", "{array.dtype[0]}")])'
    dtype = f"ml_dtypes.{name}" if name in dtypes.NARROW else f'"{array.dtype}"'
    if not array.size:
        return f"np.empty({array.shape}, {dtype})"
    return f"np.array({_source(array.tolist())}, {dtype})"
