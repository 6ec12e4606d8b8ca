"""Parses gradient formulas: expressions that may also work on tensors."""

import ast
from functools import lru_cache

from opwright_runtime.model.expressions import Constant, Expr
from opwright_runtime.model.functions import FUNCTIONS
from opwright_runtime.model.tensor_expressions import (
    AddAxes,
    Conj,
    Grad,
    Keyword,
    LibraryCall,
)

from ...diagnostics import suggest
from .parser import ExpressionError, Parser

LIBRARY = "lib"
TENSOR_INDICES = "only :, ... and None can index a tensor"


@lru_cache(maxsize=4096)
def parse_formula(text: str) -> Expr:
    return FormulaParser(text).parse()


class FormulaParser(Parser):
    user = "a formula"

    def _Subscript(self, source: ast.Subscript) -> Expr:
        items = (
            source.slice.elts if isinstance(source.slice, ast.Tuple) else [source.slice]
        )
        index = tuple(map(ast.unparse, items))
        if len(items) == 1 and index[0] not in ("...", "None"):
            return super()._Subscript(source)
        for item, written in zip(items, index, strict=True):
            if written not in (":", "...", "None"):
                raise self.refusal(item, TENSOR_INDICES)
        if index.count("...") > 1:
            raise self.refusal(source.slice, "an index may have only one ...")
        return self.node(source, AddAxes, self.convert(source.value), index)

    def _Call(self, source: ast.Call) -> Expr:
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
        return self.node(
            source, Grad if name == "grad" else Conj, self.convert(source.args[0])
        )

    def _library_call(self, source: ast.Call, function: ast.Attribute) -> Expr:
        if not isinstance(function.value, ast.Name) or function.value.id != LIBRARY:
            message = (
                "a formula can call only the library's own functions, "
                f"as in {LIBRARY}.{function.attr}(...)"
            )
            raise self.refusal(source, message)
        arguments, keywords = tuple(map(self._argument, source.args)), []
        for keyword in source.keywords:
            if keyword.arg is None:
                return self._outside(keyword)
            value = self._argument(keyword.value)
            keywords.append(self.node(keyword, Keyword, keyword.arg, value))
        return self.node(source, LibraryCall, function.attr, arguments, (*keywords,))

    def _argument(self, source: ast.expr) -> Expr:
        is_none = isinstance(source, ast.Constant) and source.value is None
        return self.node(source, Constant, None) if is_none else self.convert(source)
