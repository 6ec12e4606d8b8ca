"""Turns parsed expressions into terms."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any

from opwright_runtime.model.operations import ORDERINGS
from opwright_runtime.model.trees import Tree

from .algebra import (
    BOOL,
    FLOAT,
    INT,
    NUMBERS,
    OTHER,
    SIZE,
    TUPLE_OF,
    Algebra,
    Term,
    common_kind,
    constant_of,
)

SHAPE = TUPLE_OF + SIZE

_KINDS = {
    **dict.fromkeys(("rank", "len"), SIZE),
    **dict.fromkeys(("shape", "broadcast", "remove"), SHAPE),
    **dict.fromkeys(("flat", "range"), TUPLE_OF + INT),
    **dict.fromkeys(("all", "any", "in"), BOOL),
    **dict.fromkeys(("/", "**"), FLOAT),
}
_Scope = Mapping[str, Term]


class TermBuilder(ABC):
    """Knows the operators. A subclass knows the op that the expressions belong to."""

    algebra: Algebra

    @abstractmethod
    def _name(self, name: str) -> Term: ...

    @abstractmethod
    def _absent(self, value: Term) -> Term: ...

    @abstractmethod
    def _axis(self, tensor: Term, axis: int) -> Term | None:
        """What a pattern calls this size, if anything."""

    def _term(self, tree: Tree, scope: _Scope) -> Term:
        if isinstance(tree, str):
            return scope[tree] if tree in scope else self._name(tree)
        if not isinstance(tree, tuple):
            return self.algebra.constant(tree)
        if tree[0] == "text":
            return self.algebra.constant(tree[1])
        if tree[0] == "for":
            return self._loop(tree, scope)
        return self._apply(tree[0], [self._term(part, scope) for part in tree[1:]])

    def _loop(self, tree: Tree, scope: _Scope) -> Term:
        source = self._term(tree[2], scope)
        depth = 1 + max((term.parts[0] for term in scope.values()), default=0)
        inner = dict(scope)
        targets: list[tuple[Any, tuple[int, ...], str]] = [
            (tree[1], (), _item_kind(source))
        ]
        for target, place, kind in targets:
            if isinstance(target, str):
                inner[target] = self.algebra.term(
                    "item", depth, place, source, kind=kind
                )
            else:
                targets += [(t, (*place, i), OTHER) for i, t in enumerate(target)]
        element, *tests = (self._term(part, inner) for part in tree[3:])
        test = self.algebra.join("and", tests)
        return self.algebra.term(
            "for", depth, source, element, test, kind=TUPLE_OF + element.kind
        )

    def _apply(self, head: str, parts: list[Term]) -> Term:
        algebra = self.algebra
        first, kind = parts[0] if parts else algebra.true, common_kind(parts)
        if head in ("and", "or"):
            return algebra.join(head, parts)
        if head in (*ORDERINGS, "==", "!="):
            return algebra.compare(head, *parts)
        if head == "-" or (head == "+" and any(p.kind in NUMBERS for p in parts)):
            return algebra.add(first, parts[1], -1 if head == "-" else 1)
        if head == "*" and kind in NUMBERS:
            return algebra.multiply(*parts)
        if head == "in" and parts[1].head == "tuple":
            tests = (algebra.compare("==", first, item) for item in parts[1].parts)
            return algebra.join("or", tests)
        if head in ("min", "max", "same", "broadcast") and len(parts) > 1:
            return algebra.unordered(head, parts, kind)
        match head:
            case "neg":
                return algebra.negative(first)
            case "not":
                return algebra.negate(first)
            case "tuple":
                return algebra.tuple_of(parts)
            case "index":
                return self._index(*parts)
            case "if":
                return self._choice(algebra.truth(first), *parts[1:])
            case "len" if first.head == "shape":
                return self._apply("rank", [*first.parts])
            case "len" if first.head == "tuple":
                return algebra.constant(len(first.parts))
            case "absent":
                return self._absent(first)
            case "//" | "%" | "ceil_div":
                return algebra.term(
                    head, *parts, kind=kind if kind in NUMBERS else FLOAT
                )
            case "slice" | "normalize_axis":
                return algebra.term(head, *parts, kind=first.kind)
            case "min" | "max" | "sum" | "prod":
                return algebra.term(head, *parts, kind=_item_kind(first))
        return algebra.term(head, *parts, kind=_KINDS.get(head, OTHER))

    def _choice(self, test: Term, a: Term, b: Term) -> Term:
        if test in (self.algebra.true, self.algebra.false):
            return a if test is self.algebra.true else b
        opposite = self.algebra.negate(test)
        if opposite.serial < test.serial:
            test, a, b = opposite, b, a
        return self.algebra.term("if", test, a, b, kind=common_kind((a, b)))

    def _index(self, items: Term, at: Term) -> Term:
        found: Term | None = None
        if (axis := constant_of(at)) is not None:
            if items.head == "shape":
                found = self._axis(items.parts[0], int(axis))
            elif items.head == "tuple" and -len(items.parts) <= axis < len(items.parts):
                found = items.parts[int(axis)]
        return found or self.algebra.term("index", items, at, kind=_item_kind(items))


def _item_kind(items: Term) -> str:
    return items.kind[1:] if items.kind.startswith(TUPLE_OF) else OTHER
