"""An op's gradient formulas, and what can be told of them without running them."""

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from ..arrays import dtypes
from ..errors import UnimplementedError
from ..model.signature import Signature
from ..model.trees import Tree, mentions, names_in, operands

_LEAVE_ELEMENTS_ALONE = ("shape", "rank", "dtype", "len", "absent", "grad")


class Reads(NamedTuple):
    """Spec names. Of the other inputs and outputs, a `TensorInfo` is enough."""

    inputs: frozenset[str]
    outputs: frozenset[str]
    attrs: frozenset[str]
    """Those that are named. To work out sizes, `backward` still takes them all."""


class Formula(NamedTuple):
    inputs: tuple[str, ...]
    """Those whose gradients it gives."""
    text: str
    tree: Tree
    reads: Reads


class Gradient:
    """The formulas of one op, which may have none."""

    def __init__(self, signature: Signature) -> None:
        self._signature = signature
        self.formulas = tuple(
            self._formula(key, text) for key, text in signature.rules.gradient.items()
        )
        self.inputs = frozenset(n for each in self.formulas for n in each.inputs)
        """The inputs that have a formula."""
        self.outputs = frozenset(n for f in self.formulas for n in grads_in(f.tree))
        """The differentiable outputs."""

    def formulas_for(self, wanted: Collection[str]) -> list[Formula]:
        for name in wanted:
            if name not in self.inputs:
                raise UnimplementedError(f"the spec has no gradient formula for {name}")
        return [f for f in self.formulas if any(name in wanted for name in f.inputs)]

    def reads(self, wanted: Collection[str]) -> Reads:
        """What must be kept to find the gradients of these inputs."""
        found = [f.reads for f in self.formulas if any(n in wanted for n in f.inputs)]
        return Reads(
            frozenset(name for each in found for name in each.inputs),
            frozenset(name for each in found for name in each.outputs),
            frozenset(name for each in found for name in each.attrs),
        )

    def _formula(self, key: str, text: str) -> Formula:
        signature = self._signature
        tree = signature.rules.trees.get(text, text)
        named = names_in(tree, signature.lets)
        own = _elements_read(tree)
        lets = (signature.lets[name] for name in named if name in signature.lets)
        reads = Reads(
            frozenset(own.union(*map(_elements_read, lets))).intersection(
                arg.name for arg in signature.inputs
            ),
            frozenset(own).intersection(arg.name for arg in signature.outputs),
            frozenset(named).intersection(signature.attrs),
        )
        return Formula(inputs_in(key), text, tree, reads)


_GRADIENTS: WeakKeyDictionary[Any, Gradient] = WeakKeyDictionary()


def gradient_of(op: Any) -> Gradient:
    """For an `Op`."""
    if op not in _GRADIENTS:
        _GRADIENTS[op] = Gradient(op.signature)
    return _GRADIENTS[op]


def inputs_in(key: str) -> tuple[str, ...]:
    """The names in a key such as `x, weight`."""
    return tuple(name.strip() for name in key.split(","))


def grads_in(tree: Tree) -> Iterator[str]:
    """The output in each `grad(...)`."""
    if isinstance(tree, tuple) and tree[0] == "grad":
        yield tree[1]
    for part in operands(tree):
        yield from grads_in(part)


def functions_in(tree: Tree) -> Iterator[str]:
    """The name in each `lib.NAME(...)`."""
    if isinstance(tree, tuple) and tree[0] == "lib":
        yield tree[1][1]
    for part in operands(tree):
        yield from functions_in(part)


def has_gradients(dtype: str | None) -> bool:
    return dtype is not None and dtypes.kind_of(dtype) in ("float", "complex")


def _elements_read(tree: Tree) -> set[str]:
    """The names that are used for more than their shapes and dtypes."""
    if not isinstance(tree, tuple):
        return set(mentions(tree))
    head, parts = tree[0], operands(tree)
    if head in _LEAVE_ELEMENTS_ALONE:
        return _read_to_pick(parts[0])
    if head != "for":
        return set().union(*map(_elements_read, parts))
    inner = set().union(*map(_elements_read, parts[1:]))
    # What is left once the loop's own names are hidden.
    outer = set(mentions(("for", tree[1], 0, *inner)))
    source = _read_to_pick if outer == inner else _elements_read
    return outer | source(parts[0])


def _read_to_pick(tree: Tree) -> set[str]:
    """As `_elements_read`, for tensors that are only picked out, as by `values[:i]`."""
    if isinstance(tree, str):
        return set()
    if isinstance(tree, tuple) and tree[0] in ("index", "slice"):
        return _read_to_pick(tree[1]).union(*map(_elements_read, tree[2:]))
    return _elements_read(tree)
