"""What outlasts a spec or an import: PyTorch's registry, and its compile cache."""

import importlib
import os
import re
import sys

import pytest

from opwright_runtime import errors
from tests.pytorch.libraries import with_torch
from tests.workspace import REPOSITORY

torch = pytest.importorskip("torch")

SPEC = """\
name: {name}
inputs: {{x: {{dtype: float32}}}}
outputs: {{y: {{dtype: float32, shape: x.shape}}}}
kernel: numpy:{kernel}
{more}
"""


def import_again(workspace, package):
    for name in [name for name in sys.modules if name.partition(".")[0] == package]:
        del sys.modules[name]
    return with_torch(workspace, package)


def test_functions_from_before_a_second_import(workspace):
    for name, kernel in {"Negate": "negative", "Square": "square"}.items():
        workspace.write(
            f"specs/{name}.yaml", SPEC.format(name=name, kernel=kernel, more="")
        )
    old, x = with_torch(workspace, "twice_ops"), torch.tensor([3.0])
    new = import_again(workspace, "twice_ops")
    for ops in (old, new):
        assert [ops.negate(x).item(), ops.square(x).item()] == [-3, 9]

    workspace.write("twice_kernels.py", "def power(x, *, n): return x**n")
    text = SPEC.format(name="Square", kernel="", more="attrs: {n: {type: int}}")
    workspace.write("specs/Square.yaml", text.replace("numpy:", "twice_kernels:power"))
    newest = import_again(workspace, "twice_ops")
    assert newest.square(x, n=3).item() == 27 and old.negate(x).item() == -3
    with pytest.raises(errors.FailedPreconditionError, match="imported again"):
        old.square(x)


@pytest.mark.slow
def test_the_compile_cache_sees_a_corrected_formula_and_keeps_the_users_tag(workspace):
    workspace.write(
        "program.py",
        """
        import torch
        from cached_ops import torch as ops

        torch.compiler.config.cache_key_tag = "mine"
        x = torch.ones(1, requires_grad=True)
        torch.compile(lambda x: ops.negate(x))(x).sum().backward()
        hits = torch._dynamo.utils.counters["aot_autograd"]["autograd_cache_hit"]
        print(x.grad.item(), hits, torch.compiler.config.cache_key_tag[:4])
        """,
    )
    paths = [str(workspace.root / "generated"), os.environ.get("PYTHONPATH", "")]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths)}
    right = "lib.negate(grad(y))"
    for formula, printed in [
        (f"lib.negate({right})", "1.0 0 mine"),
        (right, "-1.0 0 mine"),
        (right, "-1.0 1 mine"),
    ]:
        more = f"gradient: {{x: {formula}}}"
        workspace.write(
            "specs/Negate.yaml",
            SPEC.format(name="Negate", kernel="negative", more=more),
        )
        workspace.generate("--package", "cached_ops", "--target", "torch")
        run = workspace.spawn("program", env=environment)
        assert printed in run.lines, run.output


def test_an_older_pytorch_is_told_the_version_that_is_needed(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "2.7.1+cu126")
    monkeypatch.delitem(sys.modules, "opwright_runtime.torch.private", raising=False)
    with pytest.raises(ImportError, match=r"PyTorch 2\.8 or later, but 2\.7\.1"):
        importlib.import_module("opwright_runtime.torch.private")


def test_one_module_holds_pytorchs_private_names():
    private = re.compile(
        r"\btorch(\.\w+)*\._[a-zA-Z]|from torch\S* import .*\b_[a-zA-Z]"
    )
    files = (REPOSITORY / "runtime").rglob("*.py")
    assert [path.name for path in files if private.search(path.read_text())] == [
        "private.py"
    ]
