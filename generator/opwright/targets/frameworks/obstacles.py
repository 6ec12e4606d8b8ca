"""Finds and reports what keeps an op out of a framework's subpackage."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from ...diagnostics import Diagnostic
from ...resolve.view import ArgView, OpView
from ...spec.document import Location


class Obstacle(NamedTuple):
    location: Location
    reason: str
    shared: str
    """What the ops that are left out for such a reason have in common."""


def first_obstacle(op: OpView, obstacles: Iterator[Obstacle]) -> Obstacle | None:
    obstacle = next(obstacles, None)
    if obstacle is not None and op.spec.inherits(obstacle.location):
        return obstacle._replace(location=["name"])
    return obstacle


def warnings_of(
    left_out: Iterable[tuple[OpView, Obstacle]], package: str, framework: str
) -> Iterator[Diagnostic]:
    """One for each kind of obstacle, where the first op has it."""
    groups, rule = defaultdict(list), f"not-in-{framework}"
    for op, obstacle in left_out:
        groups[obstacle.shared].append((op, obstacle))
    for shared, group in groups.items():
        op, (location, reason, _) = group[0]
        message = f"{op.name} is left out of {package}.{framework}: {reason}"
        if len(group) > 1:
            names = ", ".join(each.name for each, _ in group)
            count = f"{len(group):,} ops are left out of {package}.{framework}"
            message = f"{count} for {shared}: {names}"
        yield op.spec.problem(location, rule, message, key=True, severity="warning")


def usual_obstacles(
    op: OpView, title: str, dtypes: Collection[str], lacked_types: Collection[str]
) -> Iterator[Obstacle]:
    """A role, a tensor that can have none of `dtypes`, or an attr of a lacked type."""
    if op.role is not None:
        meaning = "has a meaning only in a graph"
        yield Obstacle(
            ["role"], f"its role, {op.role}, {meaning}", f"a role, which {meaning}"
        )
    for kind, args in (("input", op.inputs), ("output", op.outputs)):
        for arg in args:
            options = _dtypes_of(op, arg)
            if options and not set(options).intersection(dtypes):
                lacked = f"dtype {' or '.join(options)}, which {title} lacks"
                yield Obstacle(
                    [f"{kind}s", arg.name],
                    f"the {kind} {arg.name} has {lacked}",
                    f"a tensor of {lacked}",
                )
    for attr in op.attrs:
        if attr.type in lacked_types:
            lacked = f"type {attr.type}, which {title} lacks"
            yield Obstacle(
                ["attrs", attr.name],
                f"the attr {attr.name} has {lacked}",
                f"an attr of {lacked}",
            )


def _dtypes_of(op: OpView, arg: ArgView) -> list[str]:
    """Empty where it may have any."""
    attr = op.spec.signature.attrs.get(arg.dtype)
    return [arg.dtype] if attr is None else [*(attr.choices or ())]
