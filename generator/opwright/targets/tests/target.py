"""The `tests` target."""

from functools import partial

from ...render.target import Filters
from ...resolve.callers import callers_of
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
        callers, ops = callers_of(python.library.all_ops), []
        for op in python.library.all_ops:
            files = [f"{self.file_stem(each)}.py" for each in callers[op.file_stem]]
            tests = lazy(TestsView, partial(_tests, op, files, optional))
            ops.append(extend(op, TestsOp, tests=tests))
        self.library = extend_library(python.library, TestsLibrary, ops)

    def file_stem(self, op: OpView) -> str:
        return f"test{self._python.file_stem(op)}"


def _tests(op: PythonOp, called_by: list[str], optional: OptionalTargets) -> TestsView:
    checks = {f"checks_{k}": bool(t and t.has_test(op)) for k, t in optional.items()}
    return extend(resolve_tests(op, called_by), TestsView, **checks)
