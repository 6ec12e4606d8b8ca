"""`opwright import torch`, and the library that its specs give."""

import importlib
import os

import pytest
import yaml

from opwright_runtime import errors
from tests.pytorch.libraries import compiled, exported, with_torch
from tests.workspace import Workspace

torch = pytest.importorskip("torch")

EXTENSION = """\
import torch

library = torch.library.Library("old", "FRAGMENT")
library.define("stretch(Tensor x, float by=2.0, Tensor? bias=None, *, str how='up') -> Tensor")
library.impl(
    "stretch",
    lambda x, by=2.0, bias=None, how="up": torch.from_numpy(x.detach().numpy() * by),
    "CPU",
)
for schema in [
    "pick(Tensor x) -> ()",
    "pick.from(Tensor x) -> ()",
    "pick_from(Tensor x) -> ()",
    "move(Tensor x, Device to) -> Tensor",
    "place(Device at) -> Tensor",
    "label(Tensor x) -> str",
    "count(int[](a!) seen) -> ()",
    "odd(Tensor attrs, int lambda, str[] names, float Tattrs=1) -> (Tensor a, Tensor a)",
]:
    library.define(schema)
library.impl("odd", lambda x, n, names, t=1: (x * n, x * len(names) * t), "CPU")
"""
ATEN = """add.Tensor add_.Tensor add.out max.dim split.Tensor cat t clamp randint
bernoulli sum.dim_IntList equal _softmax __and__.Tensor native_layer_norm_backward
zeros_like lstm.input"""
STRETCH = """\
inputs:
  x: {dtype: Tx, shape: [N]}
  bias: {dtype: Tbias, optional: true}
outputs: {result: {dtype: Tx, shape: [N]}}
requires: [by > 0]
gradient: {x: grad(result) * by}
examples: [{inputs: {x: [1.0, 2.0]}, outputs: {result: [2, 4]}}]
"""
FOOTER = """\
{% extends "opwright/torch/__init__.py.jinja" %}
{% block footer %}
import old_extension
{% endblock %}
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("adopted")) as workspace:
        workspace.write("old_extension.py", EXTENSION)
        yield workspace


@pytest.fixture(scope="module")
def report(project):
    only = [f"--only={name}" for name in ATEN.split()]
    runs = [
        project.run("import", "torch", "aten", "--out", "specs", *only),
        project.run(
            *["import", "torch", "old", "--module", "old_extension", "--out", "specs"]
        ),
    ]
    assert [run.status for run in runs] == [0, 0], runs
    return "".join(run.output for run in runs)


@pytest.fixture(scope="module")
def ops(project, report):
    path = project.root / "specs/Stretch.yaml"
    spec = yaml.safe_load(path.read_text()) | yaml.safe_load(STRETCH)
    del spec["attrs"]["Tresult"]
    path.write_text(yaml.safe_dump(spec, sort_keys=False))
    return with_torch(project, "adopted")


def test_names(ops):
    assert {"add_tensor", "add_tensor_", "AddTensor_", "sum_dim_int_list"} < {
        *ops.__all__
    }
    assert ops.private_softmax(torch.zeros(2), 0, False).tolist() == [0.5, 0.5]
    assert ops.dunder_and_tensor(torch.tensor(6), torch.tensor(3)) == 2
    assert "old.pick_from`" in ops.pick_from.__doc__
    assert "old.pick.from`" in ops.pick_from_2.__doc__
    assert [y.item() for y in ops.odd(torch.ones(1), 5, ["a", "b"], 3.0)] == [5, 6]


def test_order_defaults_and_output_names(ops):
    x = torch.tensor([[1.0, 5.0], [7.0, 2.0]])
    best = ops.max_dim(x, 1, True)
    assert best.values.tolist() == [[5], [7]] and best.indices.tolist() == [[1], [0]]
    assert ops.clamp(x, None, 3).tolist() == [[1, 3], [3, 2]]
    assert ops.add_tensor(x, x.long(), alpha=2).tolist() == [[3, 15], [21, 6]]
    with pytest.raises(TypeError):
        ops.add_tensor(x, x, 2)
    assert ops.randint(1, [2]).dtype == torch.int64
    assert ops.sum_dim_int_list(x, None, dtype=torch.float64).dtype == torch.float64


def test_changes_in_place(ops):
    def model(x, out):
        assert ops.add_tensor_(x, x) is None
        ops.add_out(x, x, out=out)

    for run in (model, compiled(model)):
        x, out = torch.ones(2), torch.zeros(2)
        run(x, out)
        assert x.tolist() == [2, 2] and out.tolist() == [4, 4]


def test_lists_compile_and_export(ops):
    def model(x):
        return ops.cat(ops.split_tensor(x, 1, 1)[::-1], 1)

    x = torch.tensor([[1.0, 2.0], [3.0, 4.0]])
    for run in (model, compiled(model), exported(model, [x]).module()):
        assert run(x).tolist() == [[2, 1], [4, 3]]


def test_lists_of_different_lengths(ops):
    x, state = torch.randn(4, 1, 2), [torch.zeros(1, 1, 3)] * 2
    arguments = x, state, [torch.randn(12, 2), torch.randn(12, 3)], False, 1, 0.0
    flags = False, False, False
    torch.testing.assert_close(
        ops.lstm_input(*arguments, *flags), torch.ops.aten.lstm(*arguments, *flags)
    )


def test_a_view_becomes_a_copy_that_keeps_its_gradient(ops):
    x = torch.ones(1, 2, requires_grad=True)
    y = ops.t(x)
    assert y.data_ptr() != x.data_ptr()
    y.backward(torch.tensor([[3.0], [4.0]]))
    assert x.grad.tolist() == [[3, 4]]


def test_a_masked_result_is_none(ops):
    x, row = torch.ones(1, 2), torch.ones(1, 1)
    found = ops.native_layer_norm_backward(
        x, x, [2], row, row, x[0], x[0], [False, False, True]
    )
    assert found[:2] == (None, None) and found.result2.tolist() == [1, 1]


def test_compiled_code_draws_anew_for_each_call(ops):
    model = compiled(lambda p: (ops.bernoulli(p), ops.bernoulli(p)), "inductor")
    torch.manual_seed(0)
    assert not torch.equal(*model(torch.full([64], 0.5)))


def test_rules_and_a_formula_supply_what_the_operator_lacks(ops):
    x = torch.ones(2, requires_grad=True)
    for run in (ops.stretch, compiled(ops.stretch)):
        assert torch.autograd.grad(run(x, 3.0).sum(), x)[0].tolist() == [3, 3]
    with pytest.raises(errors.InvalidArgumentError, match="by > 0 doesn't hold"):
        ops.stretch(x, -1.0)


def test_the_generated_tests_pass_with_the_import_in_a_template(project, ops):
    project.write("templates/torch/__init__.py.jinja", FOOTER)
    project.generate(
        *["--package", "adopted", "--target", "torch", "--templates", "templates"]
    )
    paths = filter(None, ["generated", os.environ.get("PYTHONPATH")])
    run = project.spawn(
        *[
            "pytest",
            "-v",
            "--import-mode=importlib",
            "-k",
            "stretch",
            "generated/tests",
        ],
        env=os.environ | {"PYTHONPATH": os.pathsep.join(paths)},
    )
    assert run.status == 0 and "test_torch PASSED" in run.output, run.output


@pytest.mark.parametrize(
    "warning",
    [
        "T: result is a copy, where PyTorch gives a view",
        "Equal: result is a scalar tensor, where PyTorch gives a Python number",
        "Bernoulli: a spec has no type for generator; PyTorch's default holds",
        "ZerosLike: a spec has no type for layout, device, memory_format;",
        "Randint: dtype has a default, and so can't be None as well",
        "no spec for 2 operators with an argument of type Device: move, place",
        "no spec for 1 operator with a result of type str: label",
        "no spec for 1 operator with a changed argument of type int[]: count",
    ],
)
def test_what_a_spec_cant_say_gets_a_warning(report, warning):
    assert f"warning: {warning}" in report


def test_importing_again_keeps_an_edit(project, ops):
    run = project.run(
        "import", "torch", "old", "--module", "old_extension", "--out=specs"
    )
    assert "0 written, 4 unchanged, 1 skipped" in run.output


def test_a_name_takes_all_its_overloads(workspace):
    workspace.run("import", "torch", "aten", "--only", "relu", "--out", "specs")
    assert workspace.snapshot("specs").keys() == {"Relu.yaml", "ReluOut.yaml"}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("atem", "no operators under 'atem'; did you mean 'aten'?"),
        ("xyzzy", "name the module that registers them with --module"),
        ("aten --module absent", "importing 'absent' raised ModuleNotFoundError"),
        ("aten --module broken", "importing 'broken' raised OSError: no CUDA"),
        ("aten --only add.tensor", "matches no op; did you mean 'add.Tensor'?"),
    ],
)
def test_a_mistake_writes_nothing(workspace, arguments, message):
    workspace.write("broken.py", "raise OSError('no CUDA')")
    importlib.invalidate_caches()
    run = workspace.run("import", "torch", *arguments.split(), "--out", "specs")
    assert run.status == 1 and message in run.output
    assert not (workspace.root / "specs").exists()
