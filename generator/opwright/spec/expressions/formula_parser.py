"""Parses gradient formulas: expressions that may also use `grad`, `conj` and `lib`."""

import ast
from functools import lru_cache

from ...diagnostics import suggest
from .functions import FUNCTIONS
from .parser import ExpressionError, Node, Parser

LIBRARY = "lib"


@lru_cache(maxsize=4096)
def parse_formula(text: str) -> Node:
    return FormulaParser(text).parse()


class FormulaParser(Parser):
    user = "a formula"

    def _Call(self, source: ast.Call) -> Node:
        function = source.func
        if isinstance(function, ast.Attribute):
            return self._library_call(source, function)
        if not isinstance(function, ast.Name) or function.id in FUNCTIONS:
            return super()._Call(source)
        name = function.id
        if name not in ("grad", "conj"):
            hint = suggest(name, ["grad", "conj", *FUNCTIONS])
            hint = hint or f"; for one of the library's, write {LIBRARY}.{name}(...)"
            message = f"there is no function {name!r}{hint}"
            raise ExpressionError(self.offset(source), "unknown-name", message)
        if source.keywords or len(source.args) != 1:
            raise self.refusal(source, f"{name} takes one argument")
        if name == "grad" and not isinstance(source.args[0], ast.Name):
            raise self.refusal(source.args[0], "grad takes the name of an output")
        return self.node(source, name, self.convert(source.args[0]))

    def _library_call(self, source: ast.Call, function: ast.Attribute) -> Node:
        if not isinstance(function.value, ast.Name) or function.value.id != LIBRARY:
            message = (
                "a formula can call only the library's own functions, "
                f"as in {LIBRARY}.{function.attr}(...)"
            )
            raise self.refusal(source, message)
        name = Node("text", (function.attr,), self.offset(source) + len(LIBRARY) + 1)
        arguments = [*map(self._argument, source.args)]
        for keyword in source.keywords:
            if keyword.arg is None:
                return self._outside(keyword)
            key = self.node(keyword, "text", keyword.arg)
            value = self._argument(keyword.value)
            arguments.append(self.node(keyword, "keyword", key, value))
        return self.node(source, "lib", name, *arguments)

    def _argument(self, source: ast.expr) -> Node:
        is_none = isinstance(source, ast.Constant) and source.value is None
        return self.node(source, "constant", None) if is_none else self.convert(source)
