"""The `tests` target."""

from functools import partial

from ...render.target import Filters
from ...resolve.lazy import lazy
from ...resolve.view import OpView, extend, extend_library
from ..python.target import PythonTarget
from ..python.view import PythonOp
from ..sections import OptionalTargets
from .cases import resolve_tests
from .view import TestsLibrary, TestsOp, TestsView


class TestsTarget:
    name = folder = "tests"
    is_built_in = True
    filters: Filters = {}

    def __init__(self, python: PythonTarget, optional: OptionalTargets) -> None:
        self._python = python
        ops = [
            extend(op, TestsOp, tests=lazy(TestsView, partial(_tests, op, optional)))
            for op in python.library.all_ops
        ]
        self.library = extend_library(python.library, TestsLibrary, ops)

    def file_stem(self, op: OpView) -> str:
        return f"test{self._python.file_stem(op)}"


def _tests(op: PythonOp, optional: OptionalTargets) -> TestsView:
    checks = {f"checks_{k}": bool(t and t.has_test(op)) for k, t in optional.items()}
    return extend(resolve_tests(op), TestsView, **checks)
