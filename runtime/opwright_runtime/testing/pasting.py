"""Writes a drawn call as a program that repeats it."""

import tempfile
from typing import Any

import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..attr_types import Func
from ..calls.op import Op
from ..mixing import RUNTIME
from ..sampling.calls import DrawnCall
from ..sampling.layouts import Layouts

_MAX_PRINTED = 256
"""A larger input goes into a temporary file."""


def program(
    op: Op[Any],
    call: DrawnCall,
    setup: str,
    layouts: Layouts,
) -> str:
    """`setup` is a `with` item, which may use the modules `runtime` and `testing`."""
    given = {item.arg.param for item in call.signature.items(call.inputs)}
    arguments = {
        k: "" if k in given else _source(v) for k, v in call.arguments().items()
    }
    params = {each.param for each in op.signature.inputs} | {*arguments}
    if op.random and "rng" not in params:
        arguments["rng"] = str(call.seed)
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
    if "ml_dtypes." in text:
        imports.append("import ml_dtypes")
    imports.append(f"import {op.dialect._module} as ops")
    if "runtime." in setup:
        imports.append(f"import {RUNTIME} as runtime")
    if "testing." in setup:
        imports.append(f"from {RUNTIME} import testing")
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
    if array.size > _MAX_PRINTED and not array.dtype.hasobject:
        with tempfile.NamedTemporaryFile(
            prefix="opwright-", suffix=".npy", delete=False
        ) as file:
            np.save(file, array.astype("float32") if name in dtypes.NARROW else array)
        return f"np.load({file.name!r}).astype({dtype}).reshape{(*array.shape,)}"
    return f"np.array({_source(array.tolist())}, {dtype})"
