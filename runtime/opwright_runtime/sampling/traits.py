"""Picks the calls that differ from earlier ones, for tests too costly to take them all."""

from collections.abc import Callable, Iterable, Iterator

from ..attr_types import value_key
from .calls import DrawnCall


class Novelty:
    def __init__(self, traits: Callable[[DrawnCall], Iterable[object]]) -> None:
        self._traits = traits
        self._seen: set[object] = set()

    def is_new(self, call: DrawnCall) -> bool:
        """Whether the call has a trait that no call taken so far has."""
        return not self._seen.issuperset(self._traits(call))

    def take(self, call: DrawnCall) -> bool:
        """Notes the call's traits, and says whether any was new."""
        count = len(self._seen)
        self._seen.update(self._traits(call))
        return len(self._seen) > count


def option_traits(call: DrawnCall) -> Iterator[object]:
    """Each attr's value, each input's dtype and rank, and which inputs are given."""
    yield from _attr_traits(call)
    yield call.is_long
    for item in call.signature.items(call.inputs):
        yield item.label, item.tensor.dtype
        yield item.label, item.tensor.ndim


def memory_traits(call: DrawnCall) -> Iterator[object]:
    """The options, and which axes are empty, of size 1, or at least a vector long."""
    yield from option_traits(call)
    for item in call.signature.items(call.inputs):
        for axis, size in enumerate(item.tensor.shape[::-1]):
            yield item.label, axis, 2 if 1 < size < 16 else size


def formula_traits(call: DrawnCall) -> Iterator[object]:
    """What could matter to a gradient formula, such as the axes that broadcast."""
    yield from _attr_traits(call)
    given = tuple(entry is None for entry in call.inputs)
    yield max((array.ndim for array in call.arrays), default=0), given
    yield given, *(value for value in call.attrs.values() if type(value) in (bool, str))
    for item in call.signature.items(call.inputs):
        yield item.label, item.tensor.dtype.kind
        yield item.label, *(min(size, 2) for size in item.tensor.shape)


def _attr_traits(call: DrawnCall) -> Iterator[object]:
    yield tuple(entry is None for entry in call.inputs)
    for name, value in call.attrs.items():
        yield name, value_key([value])
