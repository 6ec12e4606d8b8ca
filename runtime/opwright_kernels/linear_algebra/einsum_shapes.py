"""Reads an Einsum equation, and finds the size of each of its labels."""

import re
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.model.linking import traceable
from opwright_runtime.shapes import Dims, Shape, TensorInfo, broadcast, format_shape

from ..shape_checks import unknown_dims

Label: TypeAlias = str | int
"""A character, or for an axis under `...` its place from the end: -1, -2 and so on."""

_LABELS = r"[^\s.,>-]*"
_TERM = rf"{_LABELS}(?:\.\.\.{_LABELS})?"
_EQUATION = re.compile(rf"({_TERM}(?:,{_TERM})?)->({_TERM})")


class Labelling(NamedTuple):
    """A label for every axis of the inputs and the output, and each label's size."""

    inputs: list[list[Label]]
    output: list[Label]
    sizes: dict[Label, int | None]


@traceable
def einsum(inputs: list[TensorInfo], *, equation: str) -> Shape:
    shapes = [tensor.shape for tensor in inputs]
    labelling = label_axes(equation, shapes)
    return labelling and tuple(map(labelling.sizes.get, labelling.output))


def label_axes(equation: str, shapes: Sequence[Shape]) -> Labelling | None:
    """Checks shapes against an equation. None if the output's rank is unknown."""
    terms, output = _parse(equation, len(shapes))
    sizes: dict[Label, int | None] = {}
    inputs = []
    batch: Dims = ()
    for index, (term, shape) in enumerate(zip(terms, shapes, strict=True)):
        labels = _labels_of_input(term, shape, f"inputs[{index}]")
        inputs.append(labels)
        spare = []
        for label, size in zip(labels, shape or (), strict=False):
            if isinstance(label, int):
                spare.append(size)
            elif size is not None and sizes.setdefault(label, size) != size:
                raise InvalidArgumentError(
                    f"the axes labelled {label!r} in {equation!r} must have one size, "
                    f"got {sizes[label]} and {size}"
                )
        batch = broadcast(batch, tuple(spare), "the inputs' axes under '...'") or ()
    if "..." not in output:
        if batch:
            raise InvalidArgumentError(
                f"equation must have '...' in its output, since it stands for axes "
                f"{format_shape(batch)} of the inputs, got {equation!r}"
            )
    elif any(s is None and "..." in t for t, s in zip(terms, shapes, strict=True)):
        return None
    sizes.update(zip(range(-len(batch), 0), batch, strict=True))
    labels = _expand(output, len(batch))
    unknown_dims(len(labels))  # refuses a rank that numpy can't hold
    return Labelling(inputs, labels, sizes)


def _parse(equation: str, input_count: int) -> tuple[list[str], str]:
    match = _EQUATION.fullmatch(equation)
    if match is None:
        raise InvalidArgumentError(
            "equation must be one or two terms, '->' and the output's term, without "
            f"spaces, such as '...ij,jk->...ik', got {equation!r}"
        )
    terms, output = match[1].split(","), match[2]
    if len(terms) != input_count:
        raise InvalidArgumentError(
            f"inputs must hold a tensor for each of the {len(terms)} input terms "
            f"of {equation!r}, got {input_count}"
        )
    if unknown := set(output) - set(match[1]) - {"."}:
        raise InvalidArgumentError(
            f"equation must use its output label {min(unknown)!r} in an input, "
            f"got {equation!r}"
        )
    return terms, output


def _labels_of_input(term: str, shape: Shape, name: str) -> list[Label]:
    named = len(term.replace("...", ""))
    spare = 0 if shape is None else len(shape) - named
    if spare < 0 or (spare and "..." not in term):
        wanted = f"{named} or more" if "..." in term else named
        raise InvalidArgumentError(
            f"{name} must have rank {wanted} to match {term!r}, "
            f"got shape {format_shape(shape)}"
        )
    return _expand(term, spare)


def _expand(term: str, spare: int) -> list[Label]:
    before, ellipsis, after = term.partition("...")
    return [*before, *range(-spare if ellipsis else 0, 0), *after]
