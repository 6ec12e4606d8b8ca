"""Finds what keeps an op out of JAX, whose functions are pure and have static shapes."""

from collections.abc import Iterator

from opwright_runtime.arrays import dtypes

from ...resolve.view import OpView
from ..frameworks.obstacles import Obstacle, first_obstacle, usual_obstacles

_UNSUPPORTED_TYPES = ("tensor", "list(tensor)", "func", "list(func)")


def find_obstacle(op: OpView) -> Obstacle | None:
    return first_obstacle(op, _obstacles(op))


def _obstacles(op: OpView) -> Iterator[Obstacle]:
    yield from usual_obstacles(op, "JAX", dtypes.IN_JAX, _UNSUPPORTED_TYPES)
    if op.stateful:
        state = "state, which a JAX function can't have"
        yield Obstacle(["stateful"], f"it has {state}", state)
    for arg in op.inputs:
        if arg.mutable:
            change = "in place, which JAX's arrays don't allow"
            yield Obstacle(
                ["inputs", arg.name],
                f"it changes {arg.name} {change}",
                f"changing an input {change}",
            )
    needed = "which JAX must know while tracing"
    for name in op.spec.signature.dynamic:
        yield Obstacle(
            ["dynamic", name],
            f"data decides the size {name}, {needed}",
            f"a dynamic size, {needed}",
        )
    for output in () if op.spec.op.shape_function else op.spec.signature.outputs:
        if output.shape is None and output.shapes is None:
            yield Obstacle(
                ["outputs", output.name],
                f"no rule gives the shape of {output.name}, {needed}",
                f"an output with no rule for its shape, {needed}",
            )
