"""A drawn call, and what a spec's `tests` key asks of one."""

from collections.abc import Callable, Mapping, Sequence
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


class DrawnCall(NamedTuple):
    signature: Signature
    inputs: Sequence[Any]
    """An array, a list of them or None for each input."""
    attrs: Mapping[str, Any]
    """The attrs that callers pass, in their stored form."""
    is_guess: bool = False
    """Whether part of it rests on the spec's silence, so that any error may refuse it."""

    @property
    def arrays(self) -> list[Array]:
        return flatten(self.inputs)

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


def each_array(function: Callable[[Array], Any], entry: Any) -> Any:
    """What `function` makes of one input or output: an array, a list of them or None."""
    if isinstance(entry, list | tuple):
        return [function(array) for array in entry]
    return None if entry is None else function(entry)
