"""The `torch` target."""

from ..frameworks.target import FrameworkTarget
from ..python.target import PythonTarget
from .modules import resolve_module
from .obstacles import find_obstacle, refuse_taken_names
from .page import torch_section


class TorchTarget(FrameworkTarget):
    name = "torch"
    find_obstacle = staticmethod(find_obstacle)
    resolve_module = staticmethod(resolve_module)
    resolve_section = staticmethod(torch_section)

    def __init__(self, python: PythonTarget) -> None:
        super().__init__(python)
        refuse_taken_names(self.ops.values(), python.folder)
