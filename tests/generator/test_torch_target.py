"""What the PyTorch target writes. These tests need no PyTorch."""

import pytest

PROJECT = '[tool.opwright]\npackage = "my_ops"\ntargets = ["torch"]\n'
WITHOUT_TORCH = "import sys\nsys.modules['torch'] = None\n"


def test_it_is_written_only_on_request(workspace):
    workspace.add_scale_shift()
    workspace.generate()
    assert not any(b"torch" in text.lower() for text in workspace.snapshot().values())
    workspace.generate("--target", "torch")
    module = workspace.snapshot()["ops/torch/_scale_shift.py"].decode()
    schema = "scale_shift(Tensor x, Tensor scale, float shift=0.001, str mode='exact') "
    assert schema.strip() in module
    workspace.generate()
    assert not (workspace.root / "generated/ops/torch").exists()


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ('"torch"', 'targets must be a list, such as ["torch"]'),
        ('["pytorch"]', "did you mean 'torch'?"),
    ],
)
def test_a_wrong_setting(workspace, setting, message):
    workspace.write("pyproject.toml", f"[tool.opwright]\ntargets = {setting}\n")
    run = workspace.run("generate")
    assert run.status == 1 and "pyproject.toml:2:1: config " in run.output
    assert message in run.output


@pytest.mark.parametrize(
    ("part", "reason"),
    [
        ("inputs: {x: {dtype: string}}", "the input x has dtype string"),
        ("outputs: {y: {dtype: resource}}", "the output y has dtype resource"),
        ("attrs: {f: {type: func}}", "the attr f has type func"),
        ("attrs: {größe: {type: int}}", "doesn't take the name größe"),
    ],
)
def test_what_pytorch_cant_express_is_left_out(workspace, part, reason):
    workspace.add_scale_shift()
    workspace.write("specs/Odd.yaml", f"name: Odd\n{part}\n")
    run = workspace.run("generate", "--target", "torch", "--formatter", "none")
    assert run.status == 0 and run.lines[0].startswith("specs/Odd.yaml:2:")
    assert "not-in-torch warning: Odd is left out of ops.torch" in run.lines[0]
    assert reason in run.lines[0]
    files = workspace.snapshot()
    assert "ops/_odd.py" in files and "ops/torch/_odd.py" not in files
    assert "`ops.torch` leaves this op out: " in files["docs/Odd.md"].decode()
    assert b"odd" not in files["ops/torch/__init__.py"].lower()


def test_ops_that_share_a_reason_share_a_warning(workspace):
    workspace.write("specs/A.yaml", "name: A\ninputs: {x: {dtype: string}}")
    workspace.write("specs/B.yaml", "name: B\nattrs: {f: {type: func}}")
    workspace.write("specs/C.yaml", "name: C\noutputs: {y: {dtype: string}}")
    run = workspace.run("generate", "--target", "torch", "--formatter", "none")
    strings, functions, _ = run.lines
    assert strings == (
        "specs/A.yaml:2:10: not-in-torch warning: 2 ops are left out of ops.torch "
        "for a tensor of dtype string, which PyTorch lacks: A, C"
    )
    assert "B is left out of ops.torch: the attr f has type func" in functions
    assert b"the output y has dtype string" in workspace.snapshot()["docs/C.md"]


def test_a_package_cant_have_the_namespace_that_it_calls(workspace):
    workspace.write("specs/A.yaml", "name: A\nbackends: {b: {torch_op: 'ops::a'}}")
    run = workspace.run("generate", "--target", "torch")
    assert run.status == 1 and not workspace.snapshot()
    assert "name-taken ops.torch would register ops::a a second time" in run.output


def test_importing_operators_needs_pytorch(workspace):
    script = "from opwright.cli import main\nmain('import torch aten --out s'.split())"
    workspace.write("script.py", WITHOUT_TORCH + script)
    run = workspace.spawn("script")
    assert run.status == 1 and "pip install 'opwright[torch]'" in run.output


def test_an_op_called_torch_keeps_its_name_until_the_target_is_on(workspace):
    workspace.write("specs/Torch.yaml", "name: Torch\n")
    workspace.generate()
    assert b"def torch(" in workspace.snapshot()["ops/_torch.py"]
    workspace.generate("--target", "torch")
    assert b"def torch_(" in workspace.snapshot()["ops/torch/_torch_.py"]


def test_a_users_own_torch_templates_still_work(workspace):
    workspace.add_scale_shift()
    workspace.write("templates/torch/op.txt.jinja", "{{ op.name }}")
    workspace.generate("--templates", "templates")
    assert workspace.snapshot()["torch/ScaleShift.txt"] == b"ScaleShift"


def test_without_pytorch_the_library_works_and_its_test_is_skipped(workspace):
    workspace.add_scale_shift()
    workspace.write("pyproject.toml", PROJECT)
    workspace.write("conftest.py", WITHOUT_TORCH)
    workspace.generate()
    run = workspace.spawn("pytest", "-q", "-rs", "--import-mode=importlib")
    assert run.status == 0 and "1 skipped" in run.lines[-1], run.output
    assert "torch is not installed" in run.output


@pytest.mark.parametrize("is_on", [True, False])
def test_a_users_template_overrides_the_pytorch_section(workspace, is_on):
    workspace.add_scale_shift()
    workspace.write(
        "templates/docs/op.md.jinja",
        '{% extends "opwright/docs/op.md.jinja" %}\n'
        "{% block torch %}\n{{ super() }}\nMore on {{ op.name }}.\n{% endblock %}\n",
    )
    options = ["--target", "torch"] if is_on else []
    workspace.generate("--templates", "templates", *options)
    page = workspace.snapshot()["docs/ScaleShift.md"].decode()
    before, _ = page.split("More on ScaleShift.\n\n## Attrs")
    assert ("## PyTorch" in before) == is_on
