"""Parses the closed subset of Python that rules are written in."""

import ast
import math
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from opwright_runtime.model.operations import MAX_INT
from opwright_runtime.model.trees import ACCESSORS, Tree

from ...diagnostics import suggest
from .functions import FUNCTIONS

MAX_LENGTH = 2000
MAX_DEPTH = 50
MAX_NODES = 2000

_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Sub: "-",
    ast.Mult: "*",
    ast.Div: "/",
    ast.FloorDiv: "//",
    ast.Mod: "%",
    ast.Pow: "**",
    ast.Eq: "==",
    ast.NotEq: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.And: "and",
    ast.Or: "or",
}
_INSTEAD = {
    "ndim": "; did you mean 'rank'?",
    "size": "; write prod(x.shape)",
    "tuple": "; a comprehension in brackets is a tuple already",
    "list": "; a comprehension in brackets is a tuple already",
    "abs": "; write max(a, -a)",
}
_OTHER_NOTATIONS = {
    "&&": "and",
    "||": "or",
    "=": "==",
    "?": "if",
    "≥": ">=",
    "≤": "<=",
    "≠": "!=",
    "…": "...",
}
_ASK_FOR_QUOTES = "; inside [...] or {...} YAML ends a value at a comma, so quote it"


class ExpressionError(Exception):
    def __init__(self, offset: int, rule: str, message: str) -> None:
        super().__init__(message)
        self.offset = offset
        """In characters, from the start of the expression."""
        self.rule = rule
        self.message = message
        self.is_in_let = False
        """Whether the mistake lies in a let that the expression uses."""


class Node(NamedTuple):
    """A part of a tree (see the runtime's `trees`), and where it was written."""

    head: str
    parts: tuple[Any, ...]
    offset: int

    @property
    def height(self) -> int:
        return 1 + max((p.height for p in self.parts if isinstance(p, Node)), default=0)

    @property
    def tree(self) -> Tree:
        parts = [part.tree if isinstance(part, Node) else part for part in self.parts]
        return parts[0] if self.head in ("name", "constant") else (self.head, *parts)


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Node:
    return Parser(text).parse()


class Parser:
    """`_Name` converts an `ast.Name`, and so on. What has no method is refused."""

    user = "a rule"

    def __init__(self, text: str) -> None:
        self._text = text
        # In parentheses, an expression may span lines.
        self._source = "(" + text.replace("\r", " ") + "\n)"
        self._lines = self._source.split("\n")
        self._depth = self._nodes = 0

    def parse(self) -> Node:
        text = self._text
        if len(text) > MAX_LENGTH:
            message = f"an expression may have at most {MAX_LENGTH:,} characters"
            raise ExpressionError(0, "limit", message)
        if not text.strip():
            raise ExpressionError(0, "bad-expression", "the expression is empty")
        if sum(map(text.count, "([")) != sum(map(text.count, ")]")):
            self._syntax_tree(f"the brackets of {text!r} don't match{_ASK_FOR_QUOTES}")
        body = self._syntax_tree().body
        if isinstance(body, ast.GeneratorExp) and (body.lineno, body.col_offset) == (
            1,
            0,
        ):
            message = (
                "a comprehension needs brackets; YAML reads [...] as a list, so quote "
                f'it whole: "[{text.strip()}]"'
            )
            raise ExpressionError(0, "bad-expression", message)
        node = self.convert(body)
        if node.height > MAX_DEPTH:
            raise self._too_deep(0)
        return node

    def _syntax_tree(self, explanation: str = "") -> ast.Expression:
        try:
            with warnings.catch_warnings(action="ignore"):
                # Without our parentheses too, or `a) + (b` would pass.
                ast.parse(f"[{self._source[1:-1]}]", mode="eval")
                return ast.parse(self._source, mode="eval")
        except SyntaxError as error:
            offset = self._offset_at(error.lineno or 1, (error.offset or 1) - 1)
            if "too many nested" in error.msg:
                raise self._too_deep(0) from None
            message = explanation or f"cannot read {self._text!r}{self._advice()}"
            raise ExpressionError(
                0 if explanation else offset, "bad-expression", message
            ) from None
        except (RecursionError, MemoryError):  # how CPython's parser says "too deep"
            raise self._too_deep(0) from None
        except ValueError as error:  # a NUL, or half of a surrogate pair
            raise ExpressionError(0, "bad-expression", str(error)) from None

    def _advice(self) -> str:
        words = self._text.split()
        if ("for" in words) != ("in" in words):
            return _ASK_FOR_QUOTES
        for wrong, right in _OTHER_NOTATIONS.items():
            if wrong in words:
                return f"; did you mean {right!r}?"
        return ": it is not a Python expression"

    def _too_deep(self, offset: int) -> ExpressionError:
        message = f"an expression may nest at most {MAX_DEPTH} deep"
        return ExpressionError(offset, "limit", message)

    def offset(self, source: ast.AST) -> int:
        line = getattr(source, "lineno", 1)
        before = self._lines[line - 1].encode()[: getattr(source, "col_offset", 0)]
        return self._offset_at(line, len(before.decode()))

    def _offset_at(self, line: int, column: int) -> int:
        above = sum(len(text) + 1 for text in self._lines[: line - 1])
        return min(max(above + column - 1, 0), len(self._text))

    def _spelling(self, source: ast.Name) -> str:
        """Python folds letters such as µ into others; a spec's names stay as written."""
        line = self._lines[source.lineno - 1].encode()
        return line[source.col_offset : source.end_col_offset].decode()

    def refusal(self, source: ast.AST, message: str) -> ExpressionError:
        return ExpressionError(self.offset(source), "bad-expression", message)

    def node(self, source: ast.AST, head: str, *parts: Any) -> Node:
        return Node(head, parts, self.offset(source))

    def convert(self, source: ast.AST) -> Node:
        self._depth += 1
        self._nodes += 1
        if self._depth > MAX_DEPTH or self._nodes > MAX_NODES:
            raise self._too_deep(self.offset(source))
        method = getattr(self, f"_{type(source).__name__}", self._outside)
        node: Node = method(source)
        self._depth -= 1
        return node

    def _outside(self, source: ast.AST) -> Node:
        written = ast.get_source_segment(self._source, source) or ""
        written = self._text.strip() if "\n" in written else written
        raise self.refusal(source, f"{written!r} is not among what {self.user} can use")

    def _Name(self, source: ast.Name) -> Node:
        return self.node(source, "name", self._spelling(source))

    def _Constant(self, source: ast.Constant, sign: int = 1) -> Node:
        value: Any = source.value
        if isinstance(value, str):
            return self.node(source, "text", value)
        if value is None:
            raise self.refusal(source, "None is only for `x is None`")
        if isinstance(value, bool):
            return self.node(source, "constant", value)
        if not isinstance(value, int | float):
            return self._outside(source)
        is_int = isinstance(value, int)
        if not (
            -MAX_INT - 1 <= sign * value <= MAX_INT if is_int else value < math.inf
        ):
            raise self.refusal(source, "this number doesn't fit in 64 bits")
        return self.node(source, "constant", sign * value)

    def _UnaryOp(self, source: ast.UnaryOp) -> Node:
        operand = source.operand
        if isinstance(source.op, ast.Not):
            return self.node(source, "not", self.convert(operand))
        if isinstance(source.op, ast.UAdd):
            zero = self.node(source, "constant", 0)
            return self.node(source, "+", zero, self.convert(operand))
        if not isinstance(source.op, ast.USub):
            return self._outside(source)
        if isinstance(operand, ast.Constant) and type(operand.value) in (int, float):
            return self._Constant(operand, -1)._replace(offset=self.offset(source))
        return self.node(source, "neg", self.convert(operand))

    def _BinOp(self, source: ast.BinOp) -> Node:
        if type(source.op) not in _OPERATORS:
            return self._outside(source)
        operands = map(self.convert, (source.left, source.right))
        return self.node(source, _OPERATORS[type(source.op)], *operands)

    def _BoolOp(self, source: ast.BoolOp) -> Node:
        operands = map(self.convert, source.values)
        return self.node(source, _OPERATORS[type(source.op)], *operands)

    def _Compare(self, source: ast.Compare) -> Node:
        sides = [source.left, *source.comparators]
        links = list(map(self._comparison, source.ops, sides, sides[1:]))
        return links[0] if len(links) == 1 else self.node(source, "and", *links)

    def _comparison(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> Node:
        if type(op) in _OPERATORS:
            operands = map(self.convert, (left, right))
            return self.node(left, _OPERATORS[type(op)], *operands)
        if isinstance(op, ast.In | ast.NotIn):
            test = self.node(left, "in", self.convert(left), self.convert(right))
        elif isinstance(right, ast.Constant) and right.value is None:
            test = self.node(left, "absent", self.convert(left))
        else:
            is_null = isinstance(right, ast.Name) and right.id.lower() in (
                "null",
                "none",
            )
            meant = "None" if is_null else "=="
            raise self.refusal(right, f"`is` is only for None; did you mean {meant!r}?")
        return test if isinstance(op, ast.In | ast.Is) else self.node(left, "not", test)

    def _IfExp(self, source: ast.IfExp) -> Node:
        parts = map(self.convert, (source.test, source.body, source.orelse))
        return self.node(source, "if", *parts)

    def _Tuple(self, source: ast.Tuple | ast.List) -> Node:
        if not any(isinstance(item, ast.Starred) for item in source.elts):
            return self.node(source, "tuple", *map(self.convert, source.elts))
        groups = [
            (
                self.convert(item.value)
                if isinstance(item, ast.Starred)
                else self.node(item, "tuple", self.convert(item))
            )
            for item in source.elts
        ]
        return self.node(source, "flatten", self.node(source, "tuple", *groups))

    _List = _Tuple

    def _Subscript(self, source: ast.Subscript) -> Node:
        items, at = self.convert(source.value), source.slice
        if not isinstance(at, ast.Slice):
            return self.node(source, "index", items, self.convert(at))
        limits = (n and self.convert(n) for n in (at.lower, at.upper, at.step))
        return self.node(source, "slice", items, *limits)

    def _Attribute(self, source: ast.Attribute) -> Node:
        owner, name = self.convert(source.value), source.attr
        if name not in ACCESSORS:
            hint = _INSTEAD.get(name) or suggest(name, ACCESSORS)
            hint = hint or f"; it has {', '.join(ACCESSORS)}"
            raise self.refusal(source, f"a tensor has no {name!r}{hint}")
        return self.node(source, name, owner)

    def _Call(self, source: ast.Call) -> Node:
        if not isinstance(source.func, ast.Name):
            return self._outside(source)
        name = source.func.id
        if name not in FUNCTIONS:
            hint = _INSTEAD.get(name) or suggest(name, FUNCTIONS)
            hint = hint or f"; the functions are {', '.join(FUNCTIONS)}"
            message = f"there is no function {name!r}{hint}"
            raise ExpressionError(self.offset(source), "unknown-name", message)
        if source.keywords:
            raise self.refusal(source.keywords[0], f"{name} takes no keywords")
        return self.node(source, name, *map(self.convert, source.args))

    def _ListComp(self, source: ast.ListComp | ast.GeneratorExp) -> Node:
        return self._loops(source, source.generators)

    _GeneratorExp = _ListComp

    def _loops(
        self,
        source: ast.ListComp | ast.GeneratorExp,
        loops: Sequence[ast.comprehension],
    ) -> Node:
        loop, *inner = loops
        if loop.is_async:
            return self._outside(source)
        if 2 * len(loops) > MAX_DEPTH:
            raise self._too_deep(self.offset(source))
        element = self._loops(source, inner) if inner else self.convert(source.elt)
        parts = [self.convert(loop.iter), element, *map(self.convert, loop.ifs)]
        node = self.node(source, "for", self._target(loop.target), *parts)
        return self.node(source, "flatten", node) if inner else node

    def _target(self, source: ast.expr) -> Any:
        if isinstance(source, ast.Tuple | ast.List):
            return tuple(map(self._target, source.elts))
        is_name = isinstance(source, ast.Name)
        return self.convert(source).tree if is_name else self._outside(source)
