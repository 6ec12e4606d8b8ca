"""Small libraries with the PyTorch target, and ways to trace their functions."""

import importlib
import io
import sys
import textwrap
from contextlib import contextmanager

from tests.workspace import Workspace


def with_torch(workspace, package, *options):
    workspace.generate("--package", package, "--target", "torch", *options)
    sys.path[:0] = [str(workspace.root), str(workspace.root / "generated")]
    importlib.invalidate_caches()
    return importlib.import_module(f"{package}.torch")


@contextmanager
def library(folder, package, specs, kernels):
    """`specs` are separated by `---`, and link to the module `PACKAGE_kernels`."""
    with Workspace(folder) as workspace:
        for number, spec in enumerate(textwrap.dedent(specs).split("---\n")):
            workspace.write(f"specs/{number}.yaml", spec)
        workspace.write(f"{package}_kernels.py", kernels)
        yield with_torch(workspace, package)


def compiled(function, backend="aot_eager"):
    import torch

    fast = torch.compile(function, fullgraph=True, dynamic=True, backend=backend)
    # Later versions imply this from `fullgraph`.
    return torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True)(fast)


def exported(function, arguments, dynamic_shapes=None):
    """The program, after it was saved and loaded."""
    import torch

    class Model(torch.nn.Module):
        def forward(self, *arguments):
            return function(*arguments)

    shapes = dynamic_shapes and (tuple(dynamic_shapes),)
    program = torch.export.export(Model(), tuple(arguments), dynamic_shapes=shapes)
    file = io.BytesIO()
    torch.export.save(program, file)
    file.seek(0)
    return torch.export.load(file)


def output_shapes(program):
    (results,) = program.graph.output_node().args
    return [node.meta["val"].shape for node in results]


def input_shapes(program):
    return [n.meta["val"].shape for n in program.graph.find_nodes(op="placeholder")]
