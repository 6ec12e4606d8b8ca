"""Expressions as generated code stores them, so that the runtime needs no parser.

Packages that users have committed hold this format, so it only ever grows. A number, a
bool or None stands for itself, and a `str` is a name. All else is a tuple: a head such
as "%", "len" or "shape", then the operands.
"""

from typing import Any, TypeAlias

from . import expressions as e
from . import tensor_expressions as t
from .operations import ARITHMETIC, ORDERINGS

Tree: TypeAlias = "bool | int | float | str | None | tuple[Any, ...]"

_BY_HEAD: dict[str, Any] = {
    "absent": e.Absent,
    "not": e.Not,
    "if": e.If,
    "flatten": e.Flatten,
    "index": e.Index,
    "grad": t.Grad,
    "conj": t.Conj,
}
_HEADS = {kind: head for head, kind in _BY_HEAD.items()}


def from_tree(tree: Tree) -> e.Expr:
    if not isinstance(tree, tuple):
        return e.Name(tree) if isinstance(tree, str) else e.Constant(tree)
    match tree:
        case "text", text:
            return e.Constant(text)
        case "slice", items, *limits:
            given = (None if limit is None else from_tree(limit) for limit in limits)
            return e.Slice(from_tree(items), tuple(given))
        case "for", target, *rest:
            source, element, *conditions = map(from_tree, rest)
            return e.For(target, source, element, tuple(conditions))
        case "add_axes", tensor, *index:
            return t.AddAxes(from_tree(tensor), tuple(index))
        case "keyword", (_, name), value:
            return t.Keyword(name, from_tree(value))
        case "lib", (_, name), *rest:
            parts = [*map(from_tree, rest)]
            keywords = tuple(part for part in parts if isinstance(part, t.Keyword))
            return t.LibraryCall(
                name, (*parts[: len(parts) - len(keywords)],), keywords
            )
    head, operands = tree[0], tuple(map(from_tree, tree[1:]))
    if head in _BY_HEAD:
        found: e.Expr = _BY_HEAD[head](*operands)
        return found
    if head in e.MEMBERS:
        return e.Access(operands[0], head)
    if head in ARITHMETIC or head == "neg":
        return e.Arithmetic("-" if head == "neg" else head, operands)
    if head in ORDERINGS or head in ("==", "!=", "in"):
        return e.Comparison(head, *operands)
    if head in ("and", "or"):
        return e.Logic(head, operands)
    return e.Tuple(operands) if head == "tuple" else e.Call(head, operands)


def to_tree(expression: e.Expr) -> Tree:
    operands = map(to_tree, expression.operands)
    match expression:
        case e.Name(name):
            return name
        case e.Constant(value):
            return ("text", value) if isinstance(value, str) else value
        case e.Slice(items, limits):
            return "slice", to_tree(items), *(n and to_tree(n) for n in limits)
        case e.For(target):
            return "for", target, *operands
        case t.AddAxes(_, index):
            return "add_axes", *operands, *index
        case t.Keyword(name):
            return "keyword", ("text", name), *operands
        case t.LibraryCall(name):
            return "lib", ("text", name), *operands
        case e.Arithmetic(_, (_,)):
            return "neg", *operands
        case e.Tuple():
            return "tuple", *operands
        case e.Access(_, head) | e.Logic(head) | e.Call(head):
            return head, *operands
        case e.Arithmetic(symbol) | e.Comparison(symbol):
            return symbol, *operands
    return _HEADS[type(expression)], *operands
