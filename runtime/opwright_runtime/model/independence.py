"""Finds the axes of a call along which `independent` says that it can be split.

The inputs' axes come from their patterns. The outputs' are found by making the inputs
longer and inferring again, which serves expressions and shape functions too.
"""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple, Protocol

from ..errors import InvalidArgumentError
from ..shapes import TensorInfo
from .applied_rules import AppliedRules
from .arg import Arg
from .expressions import Access, Name
from .inference import Inference
from .patterns import Pattern, WholeShape
from .signature import Signature, flatten

Axes = list[int | None]
"""An axis for each tensor, with lists counted item by item. None where it has none."""


class Inferrer(Protocol):
    """An `Op`."""

    signature: Signature

    def infer(self, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Inference: ...


class Split(NamedTuple):
    """An output that lacks the axis is the sum over the slices."""

    inputs: Axes
    outputs: Axes


class Batching(NamedTuple):
    """How a batch of calls becomes one call."""

    inputs: Axes
    outputs: Axes
    is_new_axis: bool
    """If not, the batch is merged into the axis that is there, as its outer part."""
    ones: list[int]
    """For each input, the axes of size 1 to add after a new one, so that it lines up."""


class _Span(NamedTuple):
    """The axes of a tensor under one dim of its pattern."""

    start: int
    stop: int
    is_run: bool


def splits(
    op: Inferrer, inputs: Sequence[Any], attrs: Mapping[str, Any]
) -> Iterator[Split]:
    """Each axis along which a call on `TensorInfo` inputs can be cut."""
    shapes = [info.shape for info in flatten(inputs)]
    for spans in _spans(op, inputs, attrs):
        for back in range(_width(spans), 0, -1):  # runs line up at their ends
            axes: Axes = [
                span.stop - back if span and span.stop - back >= span.start else None
                for span in spans
            ]
            sizes = [
                at is not None and s[at] for s, at in zip(shapes, axes, strict=True)
            ]
            # An axis of size 1 that broadcasts goes whole to every slice.
            size = max(sizes)
            axes = [
                at if n == size else None for at, n in zip(axes, sizes, strict=True)
            ]
            outputs = _output_axes(op, inputs, attrs, shapes, axes, size)
            if outputs is not None:
                yield Split(axes, outputs)


def batching(
    op: Inferrer,
    inputs: Sequence[Any],
    attrs: Mapping[str, Any],
    mapped: Sequence[bool],
) -> Batching | None:
    """For one call's `TensorInfo` inputs. None if a mapped one or an output has no axis."""
    infos = flatten(inputs)
    names_axes = any(attr.axis_of for attr in op.signature.attrs.values())
    for spans in _spans(op, inputs, attrs):
        if any(is_mapped and not s for is_mapped, s in zip(mapped, spans, strict=True)):
            continue
        axes: Axes = [span.start if span else None for span in spans]
        is_run = any(span and span.is_run for span in spans)
        shapes, ones = [], []
        for info, span in zip(infos, spans, strict=True):
            ones.append(_width(spans) - (span.stop - span.start) if span else 0)
            at, added = (
                (span.start, (2, *[1] * ones[-1])) if span and is_run else (0, ())
            )
            shapes.append((*info.shape[:at], *added, *info.shape[at:]))
        sizes = {s[at] for s, at in zip(shapes, axes, strict=True) if at is not None}
        # An attr that names an axis would name another one after a new axis.
        if len(sizes) != 1 or (is_run and names_axes):
            continue
        outputs = _output_axes(op, inputs, attrs, shapes, axes, sizes.pop(), True)
        if outputs is None:
            continue
        if not is_run or _only_adds_axis(op, inputs, attrs, shapes, outputs):
            return Batching(axes, outputs, is_run, ones)
    return None


def _only_adds_axis(
    op: Inferrer,
    inputs: Sequence[Any],
    attrs: Mapping[str, Any],
    shapes: Sequence[Any],
    outputs: Axes,
) -> bool:
    """Whether each output for these input shapes is one call's, but for its axis."""
    single = op.infer(inputs, attrs).outputs
    batched = op.infer(_reshaped(inputs, shapes), attrs).outputs
    return all(
        at is None or one.shape == _resized(many.shape, at, ())
        for one, many, at in zip(single, batched, outputs, strict=True)
    )


def _spans(
    op: Inferrer, inputs: Sequence[Any], attrs: Mapping[str, Any]
) -> Iterator[list[_Span | None]]:
    """For each independent name, its place in each input tensor."""
    signature = op.signature
    rules = op.infer(inputs, attrs).rules
    for name in signature.independent:
        yield [
            _span(signature, rules, item.arg, item.tensor.rank, name)
            for item in signature.items(inputs)
        ]


def _span(
    signature: Signature, rules: AppliedRules, arg: Arg, rank: int, name: str
) -> _Span | None:
    rule = rules.case_of(arg.shape or arg.broadcasts_to)
    by_name = {each.name: each for each in signature.inputs}
    for _ in by_name:  # follows `x.shape` to the pattern of x
        match rule:
            case WholeShape(Access(Name(other), "shape")) if other in by_name:
                rule = rules.case_of(by_name[other].shape)
    if not isinstance(rule, Pattern):
        return None
    names = [str(dim.declared).removesuffix("...") or "..." for dim in rule.dims]
    if name not in names:
        return None
    at = names.index(name)
    stop = rank - (len(names) - 1 - at)
    if rule.dims[at].is_run:
        return _Span(at, stop, True) if stop >= at else None
    is_before_run = rule.run_at is not None and at < rule.run_at
    start = at if is_before_run else stop - 1
    return _Span(start, start + 1, False) if 0 <= start < rank else None


def _width(spans: Sequence[_Span | None]) -> int:
    return max((span.stop - span.start for span in spans if span), default=0)


def _output_axes(
    op: Inferrer,
    inputs: Sequence[Any],
    attrs: Mapping[str, Any],
    shapes: Sequence[Any],
    axes: Axes,
    size: int,
    whole: bool = False,
) -> Axes | None:
    """The axis of each output that doubles with the inputs'. None if more changes.

    With `whole`, also None if an output that exists doesn't change.
    """
    found = []
    for length in (size, 2 * size):
        longer = [
            shape if at is None else _resized(shape, at, (length,))
            for shape, at in zip(shapes, axes, strict=True)
        ]
        try:
            found.append(op.infer(_reshaped(inputs, longer), attrs))
        except InvalidArgumentError:
            return None
    before, after = found
    args = [
        arg
        for arg, count in zip(op.signature.outputs, before.counts, strict=True)
        for _ in range(1 if count is None else count)
    ]
    outputs: Axes = []
    for arg, old, new in zip(args, before.outputs, after.outputs, strict=True):
        if before.rules.exists(arg) is False:
            outputs.append(None)
            continue
        if old.shape is None or new.shape is None or None in old.shape or not size:
            return None
        pairs = [*enumerate(zip(old.shape, new.shape, strict=False))]
        changed = [(at, sizes) for at, sizes in pairs if sizes[0] != sizes[1]]
        if [sizes for _, sizes in changed] != [(size, 2 * size)] and (changed or whole):
            return None
        outputs.append(changed[0][0] if changed else None)
    return outputs


def _resized(shape: Any, axis: int, sizes: tuple[int, ...]) -> tuple[Any, ...]:
    return *shape[:axis], *sizes, *shape[axis + 1 :]


def _reshaped(inputs: Sequence[Any], shapes: Sequence[Any]) -> list[Any]:
    """The inputs with these shapes. One whose shape stays also keeps its value."""
    pending = iter(shapes)

    def reshaped(entry: Any) -> Any:
        if isinstance(entry, list):
            return [*map(reshaped, entry)]
        if entry is None or (shape := tuple(next(pending))) == entry.shape:
            return entry
        return TensorInfo(entry.dtype, shape)

    return [*map(reshaped, inputs)]
