"""Finds what keeps an op from being a PyTorch operator."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from opwright_runtime.arrays import dtypes

from ...diagnostics import Diagnostic, UserError
from ...resolve.view import ArgView, OpView
from ...spec.document import Location

_RULE = "not-in-torch"
_UNSUPPORTED_TYPES = ("tensor", "list(tensor)", "func", "list(func)", "list(shape)")
_SCHEMA_KEYWORDS = ("Ellipsis", "NoneType")
_NAMESPACE_MEMBERS = ("name",)


class Obstacle(NamedTuple):
    location: Location
    reason: str
    shared: str
    """What the ops that are left out for such a reason have in common."""


def find_obstacle(op: OpView) -> Obstacle | None:
    obstacle = next(_obstacles(op), None)
    if obstacle is not None and op.spec.inherits(obstacle.location):
        return obstacle._replace(location=["name"])
    return obstacle


def warnings_of(
    left_out: Iterable[tuple[OpView, Obstacle]], package: str
) -> Iterator[Diagnostic]:
    """One for each kind of obstacle, where the first op has it."""
    groups = defaultdict(list)
    for op, obstacle in left_out:
        groups[obstacle.shared].append((op, obstacle))
    for shared, group in groups.items():
        op, (location, reason, _) = group[0]
        message = f"{op.name} is left out of {package}.torch: {reason}"
        if len(group) > 1:
            names = ", ".join(each.name for each, _ in group)
            count = f"{len(group):,} ops are left out of {package}.torch"
            message = f"{count} for {shared}: {names}"
        yield op.spec.problem(location, _RULE, message, key=True, severity="warning")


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
    if op.role is not None:
        meaning = "has a meaning only in a graph"
        yield Obstacle(
            ["role"], f"its role, {op.role}, {meaning}", f"a role, which {meaning}"
        )
    for kind, args in (("input", op.inputs), ("output", op.outputs)):
        for arg in args:
            options = _dtypes_of(op, arg)
            if options and not set(options).intersection(dtypes.IN_TORCH):
                lacked = f"dtype {' or '.join(options)}, which PyTorch lacks"
                yield Obstacle(
                    [f"{kind}s", arg.name],
                    f"the {kind} {arg.name} has {lacked}",
                    f"a tensor of {lacked}",
                )
    for attr in op.attrs:
        if attr.type in _UNSUPPORTED_TYPES:
            lacked = f"type {attr.type}, which PyTorch lacks"
            yield Obstacle(
                ["attrs", attr.name],
                f"the attr {attr.name} has {lacked}",
                f"an attr of {lacked}",
            )
    if not _is_name(op.function_name) or op.function_name in _NAMESPACE_MEMBERS:
        yield _bad_name(["name"], op.function_name)
    for section in ("inputs", "outputs", "attrs"):
        for entry in getattr(op, section):
            if not _is_name(entry.python_name):
                yield _bad_name([section, entry.name], entry.python_name)


def _dtypes_of(op: OpView, arg: ArgView) -> list[str]:
    """Empty where it may have any."""
    attr = op.spec.signature.attrs.get(arg.dtype)
    return [arg.dtype] if attr is None else [*(attr.choices or ())]


def _is_name(name: str) -> bool:
    return name.isascii() and name not in _SCHEMA_KEYWORDS


def _bad_name(location: Location, name: str) -> Obstacle:
    return Obstacle(
        location,
        f"PyTorch doesn't take the name {name}; give it another `python_name`",
        f"the name {name}, which PyTorch doesn't take",
    )
