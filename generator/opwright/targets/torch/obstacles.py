"""Finds what keeps an op from being a PyTorch operator."""

from collections.abc import Iterator
from typing import NamedTuple

from opwright_runtime import dtypes

from ...resolve.view import ArgView, OpView
from ...spec.document import Location

_UNSUPPORTED_TYPES = ("tensor", "list(tensor)", "func", "list(func)", "list(shape)")
_SCHEMA_KEYWORDS = ("Ellipsis", "NoneType")
_NAMESPACE_MEMBERS = ("name",)


class Obstacle(NamedTuple):
    location: Location
    reason: str


def find_obstacle(op: OpView) -> Obstacle | None:
    obstacle = next(_obstacles(op), None)
    if obstacle is not None and op.spec.inherits(obstacle.location):
        return obstacle._replace(location=["name"])
    return obstacle


def _obstacles(op: OpView) -> Iterator[Obstacle]:
    if op.role is not None:
        yield Obstacle(["role"], f"its role, {op.role}, has a meaning only in a graph")
    for kind, args in (("input", op.inputs), ("output", op.outputs)):
        for arg in args:
            options = _dtypes_of(op, arg)
            if options and not set(options).intersection(dtypes.IN_TORCH):
                yield Obstacle(
                    [f"{kind}s", arg.name],
                    f"the {kind} {arg.name} has dtype {' or '.join(options)}, "
                    "which PyTorch lacks",
                )
    for attr in op.attrs:
        if attr.type in _UNSUPPORTED_TYPES:
            yield Obstacle(
                ["attrs", attr.name],
                f"the attr {attr.name} has type {attr.type}, which PyTorch lacks",
            )
    if not _is_name(op.function_name) or op.function_name in _NAMESPACE_MEMBERS:
        yield Obstacle(["name"], _bad_name(op.function_name))
    for section in ("inputs", "outputs", "attrs"):
        for entry in getattr(op, section):
            if not _is_name(entry.python_name):
                yield Obstacle([section, entry.name], _bad_name(entry.python_name))


def _dtypes_of(op: OpView, arg: ArgView) -> list[str]:
    """Empty where it may have any."""
    attr = op.spec.signature.attrs.get(arg.dtype)
    return [arg.dtype] if attr is None else [*(attr.choices or ())]


def _is_name(name: str) -> bool:
    return name.isascii() and name not in _SCHEMA_KEYWORDS


def _bad_name(name: str) -> str:
    return f"PyTorch doesn't take the name {name}; give it another `python_name`"
