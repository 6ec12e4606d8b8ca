"""Compares large results, by the rule of the generated tests but in fewer passes."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..sampling.elements import is_inexact
from ..shapes import format_shape
from ..testing.agreement import Results, wrong_elements

_CHUNK = 2**18
_FEW = 64


@np.errstate(all="ignore")
def difference(
    actual: Results,
    expected: Results,
    inputs: Sequence[Array],
    tolerance: float,
    neighbours: Callable[[], Iterable[Results]] = list,
) -> str | None:
    """What differs, if anything.

    `neighbours` gives the expected results for inputs that are off by a rounding error.
    What those change is no fault, unless it is much of a result: in a large call nearly
    every maximum has a close second, and that mustn't excuse any answer.
    """
    if [*actual] != [*expected]:
        return f"the results are {', '.join(actual)}, not {', '.join(expected)}"
    doubtful = {}
    for label, got in actual.items():
        wanted = expected[label]
        if _shape(got) != _shape(wanted):
            return f"{label} is {_shape(got)}, not {_shape(wanted)}"
        if got is not None and wanted is not None and got.size:
            comparison = _Comparison(got, wanted, inputs, tolerance)
            if comparison.wrong.size:
                if not comparison.may_be_rounding():
                    return comparison.describe(label)
                doubtful[label] = comparison
    for results in neighbours() if doubtful else ():
        for label, comparison in doubtful.items():
            comparison.excuse(results.get(label))
        if not any(comparison.wrong.size for comparison in doubtful.values()):
            break
    faults = (c.describe(label) for label, c in doubtful.items() if c.wrong.size)
    return next(faults, None)


def _shape(array: Array | None) -> str:
    return "None" if array is None else f"of shape {format_shape(array.shape)}"


class _Comparison:
    def __init__(
        self, got: Array, wanted: Array, inputs: Sequence[Array], tolerance: float
    ) -> None:
        self._shape, self._tolerance = got.shape, tolerance
        self._got, self._wanted = got.reshape(-1), wanted.reshape(-1)
        self._inputs = [array.flat[:_CHUNK] for array in inputs]
        self._largest, self._scale = 0, 1.0
        self.wrong = self._wrong_among(self._not_plainly_close())
        """Flat indices."""

    def may_be_rounding(self) -> bool:
        is_little = self.wrong.size * 10 <= self._got.size
        if not is_inexact(self._got):
            return is_little
        # A small result may be all rounding error, where its terms cancel.
        return is_little or self.wrong.size <= _FEW or self._scale < 1

    def excuse(self, neighbour: Array | None) -> None:
        if neighbour is not None and neighbour.shape == self._shape:
            self.wrong = self._wrong_among(self.wrong, neighbour.reshape(-1))

    def describe(self, label: str) -> str:
        at = self.wrong[0]
        index = [*map(int, np.unravel_index(at, self._shape))]
        return f"{label}{index or ''} is {self._got[at]}, not {self._wanted[at]}"

    def _not_plainly_close(self) -> Array:
        if not is_inexact(self._got):
            return np.flatnonzero(self._got != self._wanted)
        got, wanted = (
            array if array.itemsize >= 4 else array.astype(np.float32)
            for array in (self._got, self._wanted)
        )
        size = np.abs(wanted)
        size[~np.isfinite(size)] = 0
        self._largest = int(size.argmax())
        if peak := float(size[self._largest]):
            # An absolute tolerance would let zeros pass for the shares of a long axis.
            least = float(dtypes.limits_of(self._got.dtype).tiny)
            self._scale = min(max(peak, least), 1)
        size += peak / 16
        size *= self._tolerance
        return np.flatnonzero(~(np.abs(got - wanted) <= size))

    def _wrong_among(self, indices: Array, *near: Array) -> Array:
        wrong = [indices[:0]]
        for start in range(0, indices.size, _CHUNK):
            part = indices[start : start + _CHUNK]
            at = np.append(part, self._largest)  # the tolerance grows with it
            got, wanted, *others = (
                self._scaled(array[at]) for array in (self._got, self._wanted, *near)
            )
            is_wrong = wrong_elements(
                got, wanted, self._inputs, self._tolerance, others, is_long=False
            )
            wrong.append(part[is_wrong[:-1]])
        return np.concatenate(wrong)

    def _scaled(self, values: Array) -> Array:
        if self._scale == 1:
            return values
        wide = values.astype(complex if values.dtype.kind == "c" else float)
        wide /= self._scale
        return wide
