"""The dtypes that Python numbers get, where no array among the inputs fixes one."""

import reprlib
from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

from opwright_runtime.arrays import dtypes, tensors
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.model.attr import Attr

from ..diagnostics import Diagnostic
from ..spec.document import Location
from .pairing import Pair
from .values import Choices


def compare_number_dtypes(
    pair: Pair, at: Location, label: str, old: Attr, new: Attr
) -> Iterator[Diagnostic]:
    """Finds a number that other `choices`, or another order of them, convert otherwise."""
    if old.choices == new.choices:
        return
    found: dict[str, str] = {}
    for value, was, now in _changes(old, new, new.choices):
        # The loss of a dtype is reported as narrower choices.
        if was is None or now is None or was not in (new.choices or [was]):
            continue
        effect = f"so {reprlib.repr(value)} becomes {now} and no longer {was}"
        if new.choices and now in (old.choices or ()):
            message = f"the choices of {label} have another order, {effect}"
            found.setdefault("choices-reordered", message)
        else:
            message = f"{label} has other choices, {effect}"
            found.setdefault("number-dtype-changed", message)
    for rule, message in found.items():
        yield pair.change((*at, "choices"), rule, message)


def default_moves_literals(old: Attr, new: Attr) -> bool:
    """Whether the new default alone would give some literal another dtype."""
    return any(_changes(old, new, old.choices))


def _changes(
    old: Attr, new: Attr, choices: Choices
) -> Iterator[tuple[object, str | None, str | None]]:
    """Each sample whose dtype changes with `new`'s default and these choices."""
    for first, second in dict.fromkeys(zip_longest(_defaults(old), _defaults(new))):
        before = _dtypes(old.choices, first)
        after = _dtypes(choices, second)
        for sample, was, now in zip(_samples(), before, after, strict=True):
            if was != now:
                yield sample.source, was, now


def _defaults(attr: Attr) -> list[str | None]:
    """The default for each position. A list may be longer than its default."""
    default = None if attr.required else attr.default
    return [*(default or ()), None] if attr.is_list else [default]


@cache
def _dtypes(choices: Choices, default: str | None) -> list[str | None]:
    """The dtype that each sample gets. A library's ops share few sets of choices."""
    return [_dtype(sample, choices, default) for sample in _samples()]


def _dtype(
    sample: tensors.Literal, choices: Choices, default: str | None
) -> str | None:
    try:
        return tensors.choose_dtype([sample], "", choices, default)
    except InvalidArgumentError:
        return None


@cache
def _samples() -> list[tensors.Literal]:
    """A value of each kind, and the least and greatest value of each dtype."""
    largest = sorted(
        float(dtypes.limits_of(dtypes.to_numpy(name)).max)
        for name in dtypes.NAMES
        if dtypes.kind_of(name) == "float"
    )
    values: list[object] = [1.5, 1, True, 1j, "text", [], -1, -1.5]
    for bits in (2, 4, 8, 16, 32, 64):
        values += [2 ** (bits - 1) - 1, 2**bits - 1, -(2 ** (bits - 1))]
    values += [kind(size) for kind in (float, complex, int) for size in largest]
    return [tensors.Literal(value, "") for value in [*values, 2**1000]]
