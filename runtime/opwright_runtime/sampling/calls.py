"""A drawn call, and the limits that a spec's `tests` key puts on one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from enum import Enum
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple

from ..arrays.dtypes import Array
from ..model.arg import Arg
from ..model.bounds import Bounds
from ..model.signature import Signature, flatten


class Narrowing(NamedTuple):
    requires: Sequence[str] = ()
    values: Mapping[str, Bounds] = MappingProxyType({})
    keep: Sequence[str] = ()
    """The inputs that only take the values that examples give them."""
    sizes: Mapping[str, Sequence[int]] = MappingProxyType({})
    """Values to draw for a size or a run, as well as the usual ones."""


class Purpose(Enum):
    """Why a call was drawn. The costly tests take only the small ones."""

    SMALL = "one value of an attr, a rank or a size"
    COMBINED = "a combination of options"
    LONG = "an axis that spans several blocks"
    LONG_SUM = "a long axis of positive 16-bit floats"


class DrawnCall(NamedTuple):
    signature: Signature
    inputs: Sequence[Any]
    """An array, a list of them or None for each input."""
    attrs: Mapping[str, Any]
    """The attrs that callers pass, in their stored form."""
    is_guess: bool = False
    """Whether the spec allows it only by omission. The kernel may then raise anything."""
    purpose: Purpose = Purpose.SMALL
    is_consistent: bool = True
    """False if it has made-up values where a forward op's outputs belong."""
    seed: int = 2**62 + 2**33 + 5
    """For a `random` op. It needs 63 bits, as real seeds do."""

    @property
    def is_long(self) -> bool:
        return self.purpose in (Purpose.LONG, Purpose.LONG_SUM)

    @property
    def longest_axis(self) -> int:
        return max((size for array in self.arrays for size in array.shape), default=0)

    @property
    def arrays(self) -> list[Array]:
        return flatten(self.inputs)

    @property
    def attr_values(self) -> list[Any]:
        return [self.attrs[attr.name] for attr in self.signature.passed]

    def with_arrays(self, change: Callable[[Arg, Array], Any]) -> "DrawnCall":
        """The call with what `change` makes of each array."""
        inputs = [
            each_array(partial(change, arg), entry)
            for arg, entry in zip(self.signature.inputs, self.inputs, strict=True)
        ]
        return self._replace(inputs=inputs)

    def copy(self) -> "DrawnCall":
        return self.with_arrays(lambda _, array: array.copy())

    def arguments(self) -> dict[str, Any]:
        """The keywords for the op's function, without the attrs at their default."""
        inputs = zip(self.signature.inputs, self.inputs, strict=True)
        given = {arg.param: entry for arg, entry in inputs}
        for attr in self.signature.passed:
            value = self.attrs[attr.name]
            if attr.required or repr(value) != repr(attr.default):
                given[attr.param] = value
        return given


def smallest_first(calls: Iterable[DrawnCall]) -> list[DrawnCall]:
    return sorted(calls, key=lambda call: sum(a.size + a.ndim for a in call.arrays))


def each_array(function: Callable[[Array], Any], entry: Any) -> Any:
    """What `function` makes of one input or output: an array, a list of them or None."""
    if isinstance(entry, list | tuple):
        return [function(array) for array in entry]
    return None if entry is None else function(entry)
