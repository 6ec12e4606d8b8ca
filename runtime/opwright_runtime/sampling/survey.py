"""What an op's rules say of each name, and where they are silent."""

from collections.abc import Iterator
from typing import Any

from ..arrays import dtypes
from ..model.attr import Attr
from ..model.declarations import LEADING_AXES, Cases, ShapeRule
from ..model.signature import Arg, Signature
from ..model.trees import Tree, mentions, names_in, operands

_ANY_DTYPE = ("float32", "float64", "float16", "int32")


class Survey:
    def __init__(
        self,
        signature: Signature,
        has_shape_function: bool = False,
        has_backends: bool = False,
    ) -> None:
        self.signature = signature
        self.has_shape_function = has_shape_function
        self._has_backends = has_backends
        args = (*signature.inputs, *signature.outputs)
        texts = [text for arg in args for text in _texts(arg)]
        texts += [that for that, *_ in signature.rules.requires]
        texts += [t for t in signature.rules.dynamic.values() if isinstance(t, str)]
        trees = [*map(self._tree, texts), *signature.lets.values()]
        found = [mention for tree in trees for mention in mentions(tree)]
        self.mentioned = {m if isinstance(m, str) else m[1] for m in found}
        self.mentioned.update(a.axis_of for a in signature.passed if a.axis_of)
        self.read = {m[1] for m in found if m[0] in ("value", "flat")}
        """The inputs whose values a rule reads."""
        # A back end's `when` and the tests' own conditions are among these trees.
        formulas = signature.rules.gradient.values()
        stated = [
            t for text, t in signature.rules.trees.items() if text not in formulas
        ]
        constants = [constant for tree in stated for constant in _constants(tree)]
        self.numbers = sorted({c for c in constants if type(c) is int and c <= 4096})
        self.texts = sorted({c for c in constants if type(c) is str})

    def _tree(self, text: str) -> Tree:
        return self.signature.rules.trees.get(text, text)

    def names_in(self, text: str) -> list[str]:
        return names_in(self._tree(text), self.signature.lets)

    def in_building_order(self) -> list[Arg]:
        """The inputs, each after those that its rules mention, where that can be."""
        waiting, order = list(self.signature.inputs), []
        needs = {
            arg: {name for text in _texts(arg) for name in self.names_in(text)}
            for arg in waiting
        }
        while waiting:
            ready = (
                arg
                for arg in waiting
                if not any(o.name in needs[arg] for o in waiting if o is not arg)
            )
            order.append(next(ready, waiting[0]))
            waiting.remove(order[-1])
        return order

    def is_silent_on(self, arg: Arg) -> bool:
        """Whether no rule tells anything of the input's shape."""
        rules = (arg.shape, arg.shapes, arg.broadcasts_to)
        return rules == (None, None, None) and arg.name not in self.mentioned

    def holds_indices(self, arg: Arg) -> bool:
        """Whether the input's integers count or point at something, and aren't data."""
        attr = self.signature.attrs.get(arg.dtype)
        options = [arg.dtype] if attr is None else attr.choices or ["any"]
        return arg.name in self.read or (
            all(dtypes.kind_of(name) == "int" for name in options)
            and not {"int32", "int64"}.isdisjoint(options)
            and any(other.dtype != arg.dtype for other in self.signature.inputs)
        )

    def dtypes_of(self, attr: Attr) -> list[str]:
        """Those that can be drawn for a dtype attr, float32 first."""
        names = [*(attr.choices or attr.kernel_dtypes or _ANY_DTYPE)]
        if attr.choices is None:
            names += [t for t in self.texts if dtypes.is_name(t) and t not in names]
        if attr.kernel_dtypes is not None and not self._has_backends:
            names = [name for name in names if name in attr.kernel_dtypes]
        return sorted(filter(can_fill, names), key=lambda name: name != "float32")


def can_fill(dtype: str) -> bool:
    return dtypes.kind_of(dtype) != "opaque" and dtypes.is_installed(dtype)


def _texts(arg: Arg) -> Iterator[str]:
    for rule in (arg.shape, arg.shapes, arg.broadcasts_to, arg.when):
        yield from _texts_in(rule)
    yield from (bound for bound in arg.values or () if isinstance(bound, str))


def _texts_in(rule: ShapeRule | None) -> Iterator[str]:
    if isinstance(rule, Cases):
        yield rule.by
        for case in rule.cases.values():
            yield from _texts_in(case)
    elif rule is not None:
        for item in [rule] if isinstance(rule, str) else rule:
            if isinstance(item, str) and item != LEADING_AXES:
                yield item.removesuffix(LEADING_AXES)


def _constants(tree: Tree) -> Iterator[Any]:
    if isinstance(tree, tuple) and tree[0] == "text":
        yield tree[1]
    elif isinstance(tree, tuple):
        for part in operands(tree):
            yield from _constants(part)
    elif not isinstance(tree, str):
        yield tree
