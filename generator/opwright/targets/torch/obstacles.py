"""Finds what keeps an op from being a PyTorch operator."""

from collections.abc import Iterable, Iterator

from opwright_runtime.arrays import dtypes

from ...diagnostics import UserError
from ...resolve.view import OpView
from ...spec.document import Location
from ..frameworks.obstacles import Obstacle, first_obstacle, usual_obstacles

_UNSUPPORTED_TYPES = ("tensor", "list(tensor)", "func", "list(func)", "list(shape)")
_SCHEMA_KEYWORDS = ("Ellipsis", "NoneType")
_NAMESPACE_MEMBERS = ("name",)


def find_obstacle(op: OpView) -> Obstacle | None:
    return first_obstacle(op, _obstacles(op))


def refuse_taken_names(ops: Iterable[OpView], package: str) -> None:
    """An operator can't take the name of one that it is to call."""
    ops = [*ops]
    ours = {f"{package}::{op.function_name}" for op in ops}
    for op in ops:
        for name, backend in op.spec.op.backends.items():
            if (theirs := (backend.torch_op or "").removesuffix(".default")) in ours:
                message = (
                    f"{package}.torch would register {theirs} a second time; "
                    "give the package another name than the operator's namespace"
                )
                location = ["backends", name, "torch_op"]
                raise UserError([op.spec.problem(location, "name-taken", message)])


def _obstacles(op: OpView) -> Iterator[Obstacle]:
    yield from usual_obstacles(op, "PyTorch", dtypes.IN_TORCH, _UNSUPPORTED_TYPES)
    if not _is_name(op.function_name) or op.function_name in _NAMESPACE_MEMBERS:
        yield _bad_name(["name"], op.function_name)
    for section in ("inputs", "outputs", "attrs"):
        for entry in getattr(op, section):
            if not _is_name(entry.python_name):
                yield _bad_name([section, entry.name], entry.python_name)


def _is_name(name: str) -> bool:
    return name.isascii() and name not in _SCHEMA_KEYWORDS


def _bad_name(location: Location, name: str) -> Obstacle:
    return Obstacle(
        location,
        f"PyTorch doesn't take the name {name}; give it another `python_name`",
        f"the name {name}, which PyTorch doesn't take",
    )
