"""The `torch` target."""

from ...diagnostics import Diagnostic
from ...render.target import Filters
from ...resolve.categories import group_by_category
from ...resolve.view import OpView, extend
from ..python.target import PythonTarget
from .modules import resolve_operator
from .obstacles import find_obstacle
from .view import TorchLibrary, TorchOp

RULE = "not-in-torch"


class TorchTarget:
    name = "torch"
    is_built_in = True

    def __init__(self, python: PythonTarget) -> None:
        self._python = python
        self.filters: Filters = python.filters
        self.folder = f"{python.folder}/torch"
        self.left_out: dict[str, str] = {}
        """Why PyTorch can't express an op, by its file stem."""
        self.warnings: list[Diagnostic] = []
        ops = []
        for op in python.library.ops:
            if (obstacle := find_obstacle(op)) is None:
                ops.append(extend(op, TorchOp, operator=resolve_operator(op)))
                continue
            location, reason = obstacle
            self.left_out[op.file_stem] = reason
            message = f"{op.name} is left out of {python.folder}.torch: {reason}"
            self.warnings.append(
                op.spec.problem(location, RULE, message, key=True, severity="warning")
            )
        self.ops = {op.file_stem: op for op in ops}
        by_module = python.library.ops_by_module
        self.library = extend(
            python.library,
            TorchLibrary,
            ops=ops,
            categories=group_by_category(ops),
            ops_by_module=[op for op in by_module if op.file_stem in self.ops],
            exports=sorted(n for op in ops for n in (op.class_name, op.function_name)),
        )

    def file_stem(self, op: OpView) -> str:
        return self._python.file_stem(op)
