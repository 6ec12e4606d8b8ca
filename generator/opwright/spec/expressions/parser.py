"""Parses the closed subset of Python that rules are written in."""

import ast
import math
import warnings
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, TypeVar

from opwright_runtime.model import expressions as e
from opwright_runtime.model.expressions import MEMBERS, Expr
from opwright_runtime.model.functions import FUNCTIONS
from opwright_runtime.model.operations import MAX_INT
from opwright_runtime.model.records import replace

from ...diagnostics import suggest

MAX_LENGTH = 2000
MAX_DEPTH = 50
MAX_NODES = 2000

_Expr = TypeVar("_Expr", bound=Expr)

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
NEVER_NONE = "only an optional input or attr can be None"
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


@lru_cache(maxsize=4096)
def parse_expression(text: str) -> Expr:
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

    def parse(self) -> Expr:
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

    def node(self, source: ast.AST, kind: type[_Expr], *fields: Any) -> _Expr:
        return kind(*fields, offset=self.offset(source))

    def convert_all(self, sources: Sequence[ast.expr]) -> tuple[Expr, ...]:
        return tuple(map(self.convert, sources))

    def convert(self, source: ast.AST) -> Expr:
        self._depth += 1
        self._nodes += 1
        if self._depth > MAX_DEPTH or self._nodes > MAX_NODES:
            raise self._too_deep(self.offset(source))
        method = getattr(self, f"_{type(source).__name__}", self._outside)
        node: Expr = method(source)
        self._depth -= 1
        return node

    def _outside(self, source: ast.AST) -> Expr:
        written = ast.get_source_segment(self._source, source) or ""
        written = self._text.strip() if "\n" in written else written
        raise self.refusal(source, f"{written!r} is not among what {self.user} can use")

    def _Name(self, source: ast.Name) -> Expr:
        return self.node(source, e.Name, self._spelling(source))

    def _Constant(self, source: ast.Constant, sign: int = 1) -> Expr:
        value: Any = source.value
        if isinstance(value, str):
            return self.node(source, e.Constant, value)
        if value is None:
            raise self.refusal(source, "None is only for `x is None`")
        if isinstance(value, bool):
            return self.node(source, e.Constant, value)
        if not isinstance(value, int | float):
            return self._outside(source)
        is_int = isinstance(value, int)
        if not (
            -MAX_INT - 1 <= sign * value <= MAX_INT if is_int else value < math.inf
        ):
            raise self.refusal(source, "this number doesn't fit in 64 bits")
        return self.node(source, e.Constant, sign * value)

    def _UnaryOp(self, source: ast.UnaryOp) -> Expr:
        operand = source.operand
        if isinstance(source.op, ast.Not):
            return self.node(source, e.Not, self.convert(operand))
        if isinstance(source.op, ast.UAdd):
            zero = self.node(source, e.Constant, 0)
            return self.node(source, e.Arithmetic, "+", (zero, self.convert(operand)))
        if not isinstance(source.op, ast.USub):
            return self._outside(source)
        if isinstance(operand, ast.Constant) and type(operand.value) in (int, float):
            return replace(self._Constant(operand, -1), offset=self.offset(source))
        return self.node(source, e.Arithmetic, "-", (self.convert(operand),))

    def _BinOp(self, source: ast.BinOp) -> Expr:
        if type(source.op) not in _OPERATORS:
            return self._outside(source)
        terms = self.convert_all((source.left, source.right))
        return self.node(source, e.Arithmetic, _OPERATORS[type(source.op)], terms)

    def _BoolOp(self, source: ast.BoolOp) -> Expr:
        conditions = self.convert_all(source.values)
        return self.node(source, e.Logic, _OPERATORS[type(source.op)], conditions)

    def _Compare(self, source: ast.Compare) -> Expr:
        sides = [source.left, *source.comparators]
        links = tuple(map(self._comparison, source.ops, sides, sides[1:]))
        return links[0] if len(links) == 1 else self.node(source, e.Logic, "and", links)

    def _comparison(self, op: ast.cmpop, left: ast.expr, right: ast.expr) -> Expr:
        if type(op) in _OPERATORS:
            sides = self.convert_all((left, right))
            return self.node(left, e.Comparison, _OPERATORS[type(op)], *sides)
        test: Expr
        if isinstance(op, ast.In | ast.NotIn):
            test = self.node(left, e.Comparison, "in", *self.convert_all((left, right)))
        elif isinstance(right, ast.Constant) and right.value is None:
            if not isinstance(left, ast.Name):
                raise ExpressionError(self.offset(left), "wrong-type", NEVER_NONE)
            test = self.node(left, e.Absent, self.convert(left))
        else:
            is_null = isinstance(right, ast.Name) and right.id.lower() in (
                "null",
                "none",
            )
            meant = "None" if is_null else "=="
            raise self.refusal(right, f"`is` is only for None; did you mean {meant!r}?")
        return test if isinstance(op, ast.In | ast.Is) else self.node(left, e.Not, test)

    def _IfExp(self, source: ast.IfExp) -> Expr:
        parts = map(self.convert, (source.test, source.body, source.orelse))
        return self.node(source, e.If, *parts)

    def _Tuple(self, source: ast.Tuple | ast.List) -> Expr:
        if not any(isinstance(item, ast.Starred) for item in source.elts):
            return self.node(source, e.Tuple, self.convert_all(source.elts))
        groups = [
            (
                self.convert(item.value)
                if isinstance(item, ast.Starred)
                else self.node(item, e.Tuple, (self.convert(item),))
            )
            for item in source.elts
        ]
        return self.node(source, e.Flatten, self.node(source, e.Tuple, (*groups,)))

    _List = _Tuple

    def _Subscript(self, source: ast.Subscript) -> Expr:
        items, at = self.convert(source.value), source.slice
        if not isinstance(at, ast.Slice):
            return self.node(source, e.Index, items, self.convert(at))
        limits = (n and self.convert(n) for n in (at.lower, at.upper, at.step))
        return self.node(source, e.Slice, items, tuple(limits))

    def _Attribute(self, source: ast.Attribute) -> Expr:
        owner, name = self.convert(source.value), source.attr
        if name not in MEMBERS:
            hint = _INSTEAD.get(name) or suggest(name, MEMBERS)
            hint = hint or f"; it has {', '.join(MEMBERS)}"
            raise self.refusal(source, f"a tensor has no {name!r}{hint}")
        return self.node(source, e.Access, owner, name)

    def _Call(self, source: ast.Call) -> Expr:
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
        return self.node(source, e.Call, name, self.convert_all(source.args))

    def _ListComp(self, source: ast.ListComp | ast.GeneratorExp) -> Expr:
        return self._loops(source, source.generators)

    _GeneratorExp = _ListComp

    def _loops(
        self,
        source: ast.ListComp | ast.GeneratorExp,
        loops: Sequence[ast.comprehension],
    ) -> Expr:
        loop, *inner = loops
        if loop.is_async:
            return self._outside(source)
        if 2 * len(loops) > MAX_DEPTH:
            raise self._too_deep(self.offset(source))
        element = self._loops(source, inner) if inner else self.convert(source.elt)
        parts = [self.convert(loop.iter), element, self.convert_all(loop.ifs)]
        node = self.node(source, e.For, self._target(loop.target), *parts)
        return self.node(source, e.Flatten, node) if inner else node

    def _target(self, source: ast.expr) -> Any:
        if isinstance(source, ast.Tuple | ast.List):
            return tuple(map(self._target, source.elts))
        if isinstance(source, ast.Name):
            return self._spelling(source)
        return self._outside(source)
