"""Parsed expressions. Generated code holds them, so this form only ever grows.

A number or bool stands for itself, and a `str` is a name. All else is a tuple:

    ("text", "NHWC")                      a string
    ("%", a, b), ("<", a, b), ("len", a)  an operator or a function, then its operands
    ("shape", x)                          x.shape, and so for each of ACCESSORS
    ("absent", x)                         x is None
    ("if", condition, a, b)
    ("slice", a, start, stop, step)       with None for a part that is left out
    ("for", target, source, item, *conditions)   the target is a name or a tuple of them

A gradient formula may also hold:

    ("grad", y), ("conj", a)
    ("lib", ("text", name), *arguments)   an argument may be None, or a keyword:
    ("keyword", ("text", name), a)
"""

from collections.abc import Iterator, Mapping
from typing import Any, TypeAlias

Tree: TypeAlias = Any

ACCESSORS = ("shape", "rank", "dtype", "value", "flat")

_NONLINEAR = 2


def operands(tree: Tree) -> tuple[Tree, ...]:
    if not isinstance(tree, tuple) or tree[0] == "text":
        return ()
    return tree[2:] if tree[0] == "for" else tree[1:]


def node_count(tree: Tree) -> int:
    return 1 + sum(map(node_count, operands(tree)))


def mentions(tree: Tree, local: frozenset[str] = frozenset()) -> Iterator[Tree]:
    """Each free name, in order; `x.shape` and its like whole."""
    if isinstance(tree, str):
        if tree not in local:
            yield tree
    elif not isinstance(tree, tuple):
        return
    elif tree[0] in ACCESSORS and isinstance(tree[1], str):
        if tree[1] not in local:
            yield tree
    elif tree[0] == "for":
        yield from mentions(tree[2], local)
        for part in tree[3:]:
            yield from mentions(part, local.union(_targets(tree[1])))
    else:
        for part in operands(tree):
            yield from mentions(part, local)


def names_in(tree: Tree, lets: Mapping[str, Tree]) -> list[str]:
    """The free names, and those of each `let` among them, each once."""
    found: dict[str, None] = {}
    trees = [tree]
    for each in trees:
        for mention in mentions(each):
            name = mention if isinstance(mention, str) else mention[1]
            if name in lets and name not in found:
                trees.append(lets[name])
            found[name] = None
    return list(found)


def is_linear(tree: Tree, name: str, lets: Mapping[str, Tree]) -> bool:
    """Whether the tree is `a * name + b`, so that its value gives the name's."""
    degrees = {name: 1}

    def degree(part: Tree) -> int:
        if isinstance(part, str):
            if part in lets and part not in degrees:
                degrees[part] = degree(lets[part])
            return degrees.get(part, 0)
        head = part[0] if isinstance(part, tuple) else None
        if head in ("+", "-", "neg"):
            return max(map(degree, part[1:]))
        if head == "*":
            return sum(map(degree, part[1:]))
        return _NONLINEAR if name in names_in(part, lets) else 0

    return degree(tree) == 1


def _targets(target: Any) -> Iterator[str]:
    if isinstance(target, str):
        yield target
    else:
        for part in target:
            yield from _targets(part)
