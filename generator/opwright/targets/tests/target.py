"""The `tests` target."""

from functools import partial

from ...render.target import Filters
from ...resolve.lazy import lazy
from ...resolve.view import OpView, extend, extend_library
from ..python.target import PythonTarget
from ..torch.target import TorchTarget
from .cases import resolve_tests
from .view import TestsLibrary, TestsOp, TestsView


class TestsTarget:
    name = folder = "tests"
    is_built_in = True
    filters: Filters = {}

    def __init__(self, python: PythonTarget, torch: TorchTarget | None = None) -> None:
        self._python = python
        ops = []
        for op in python.library.all_ops:
            in_torch = torch is not None and op.file_stem in torch.ops
            tests = lazy(TestsView, partial(resolve_tests, op, in_torch))
            ops.append(extend(op, TestsOp, tests=tests))
        self.library = extend_library(python.library, TestsLibrary, ops)

    def file_stem(self, op: OpView) -> str:
        return f"test{self._python.file_stem(op)}"
