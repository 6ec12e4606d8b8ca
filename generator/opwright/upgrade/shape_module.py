"""The module in a user's project that stands in for shape functions that have gone."""

import re
from collections.abc import Iterable, Mapping
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

from ..config import Config
from ..diagnostics import UserError
from .moved import Replacement

_NAME = "bundled_shapes"
_HELPER = "_infer_shapes"


class ShapeModule(NamedTuple):
    path: Path
    name: str
    in_package: bool


def locate_module(config: Config, links: Iterable[str]) -> ShapeModule:
    """In the project's package of kernels, if it has one, so that it ships with them."""
    linked = sorted({re.split("[.:]", link)[0] for link in links})
    for package in filter(str.isidentifier, [f"{config.package}_kernels", *linked]):
        for folder in (config.root / package, config.root / "src" / package):
            if any(folder.glob("*.py")) and package != config.package:
                return ShapeModule(folder / f"{_NAME}.py", f"{package}.{_NAME}", True)
    name = f"{config.package}_{_NAME}"
    return ShapeModule(config.root / f"{name}.py", name, False)


def with_functions(path: Path, functions: Mapping[str, Replacement]) -> bytes:
    """The module's content, with those of the functions added that it lacks."""
    source = path if path.exists() else files(__package__) / "shapes.py.in"
    data = source.read_bytes()
    defined = {name.decode() for name in re.findall(rb"(?m)^def (\w+)\(", data)}
    missing = sorted(functions.keys() - defined)
    if _HELPER not in defined:
        message = "upgrade must write shape functions here; give this file another name"
        raise UserError.at(path, "in-the-way", message)
    added = "".join(_function(name, functions[name]) for name in missing)
    return data + added.replace("\n", "\r\n" if b"\r\n" in data else "\n").encode()


def _function(name: str, replacement: Replacement) -> str:
    op, count = f"opwright_tf.{replacement.op}", replacement.checked_inputs
    if count is None:
        body = f"return {_HELPER}({op}, inputs, attrs)"
    else:
        body = f"{_HELPER}({op}, inputs[:{count}], attrs)"
    if len(body) > 84:  # as black would wrap it
        body = body.replace("(", "(\n        ").removesuffix(")") + "\n    )"
    return f"\n\ndef {name}(*inputs, **attrs):\n    {body}\n"
