"""The `jax` target."""

from ...resolve.identifiers import Scope
from ..frameworks.modules import resolve_operator
from ..frameworks.target import FrameworkTarget
from ..frameworks.view import OperatorView
from ..python.imports import Imports
from ..python.view import PythonOp
from .obstacles import find_obstacle
from .page import jax_section


class JaxTarget(FrameworkTarget):
    name = "jax"
    find_obstacle = staticmethod(find_obstacle)
    resolve_section = staticmethod(jax_section)

    def resolve_module(self, op: PythonOp) -> OperatorView:
        """A spec's own `key` keeps its name."""
        taken = [*op.names.input_params.values(), *op.names.attr_params.values()]
        key = Scope(taken).claim("key") if op.random else ""
        return resolve_operator(op, Imports(op.names.all()), key=key)
