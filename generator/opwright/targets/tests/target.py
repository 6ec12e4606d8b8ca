"""The `tests` target."""

from ...render.target import Filters
from ...resolve.view import OpView, extend, extend_library
from ..python.target import PythonTarget
from .cases import resolve_tests
from .view import TestsLibrary, TestsOp


class TestsTarget:
    name = folder = "tests"
    is_built_in = True
    filters: Filters = {}

    def __init__(self, python: PythonTarget) -> None:
        self._python = python
        ops = [
            extend(op, TestsOp, tests=resolve_tests(op)) for op in python.library.ops
        ]
        self.library = extend_library(python.library, TestsLibrary, ops)

    def file_stem(self, op: OpView) -> str:
        return f"test{self._python.file_stem(op)}"
