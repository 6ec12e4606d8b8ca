"""Outputs and ops that only serve a library's formulas."""

import numpy as np
import pytest

from opwright_runtime import Graph, Session, vjp

SCALE = """\
name: Scale
inputs: {x: {dtype: float64, shape: [N, D]}}
outputs:
  y: {dtype: float64, shape: [N, D]}
  factor: {dtype: float64, shape: [N], saved: true}
kernel: kernels:scale
gradient: {x: "lib.times(grad(y), factor[:, None])"}
examples:
  - inputs: {x: [[1, 2], [3, 4]]}
    outputs: {y: [[1, 2], [6, 8]], factor: [1, 2]}
"""
TIMES = """\
name: Times
private: true
inputs: {a: {dtype: float64, shape: [N, D]}, b: {dtype: float64, shape: [N, 1]}}
outputs: {c: {dtype: float64, shape: [N, D]}}
kernel: numpy:multiply
examples: [{inputs: {a: [[1, 2]], b: [[3]]}, outputs: {c: [[3, 6]]}}]
"""
KERNELS = """\
import numpy as np

def scale(x):
    factor = np.arange(1.0, len(x) + 1)
    return x * factor[:, None], factor

def twice(x):
    return *scale(x), -x
"""


@pytest.fixture(autouse=True)
def specs(workspace):
    workspace.write("specs/Scale.yaml", SCALE)
    workspace.write("specs/Times.yaml", TIMES)
    workspace.write("kernels.py", KERNELS)


def test_only_the_function_drops_a_saved_output(workspace):
    ops, x = workspace.library(), np.ones((2, 1))
    for _ in range(6):  # repeated calls take a shortcut
        assert ops.scale(x).tolist() == [[1], [2]]
    graph = Graph()
    (factor,) = Session(graph).run([ops.Scale(graph, x).outputs.factor])
    assert factor.tolist() == [1, 2]
    assert vjp(ops.scale, {"x": x}, {"y": 5 * x})["x"].tolist() == [[5], [10]]


def test_the_other_outputs_keep_their_names(workspace):
    more = "outputs: {minus: {dtype: float64}}\nkernel: kernels:twice"
    workspace.write("specs/Twice.yaml", f"name: Twice\nextends: Scale\n{more}")
    ops = workspace.library()
    result = ops.twice([[1.0]])
    assert type(result) is ops.Twice.Outputs
    assert result._asdict() == {"y": [[1]], "minus": [[-1]]}


@pytest.mark.parametrize(("factor", "status"), [("[1, 2]", 0), ("[1, 3]", 1)])
def test_an_example_checks_a_saved_output(workspace, factor, status):
    workspace.write(
        "specs/Scale.yaml", SCALE.replace("factor: [1, 2]", f"factor: {factor}")
    )
    workspace.generate()
    run = workspace.spawn(
        "pytest", "-q", "generated/tests/test_scale.py", "-k", "example"
    )
    assert run.status == status, run.output
    page = (workspace.root / "generated/docs/Scale.md").read_text()
    assert "y = ops.scale(x=" in page


def test_a_private_op_is_not_exported(workspace):
    ops = workspace.library()
    assert {"scale", "Scale"} <= {*ops.__all__}
    assert not {"times", "Times"} & {*ops.__all__, *ops.raw_ops.__all__}
    assert (workspace.root / "generated/tests/test_times.py").exists()


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("[N, D]}}", "[N, D], saved: true}}", "saved is for an output"),
        ("saved: true", "layout: xs", "no input is named 'xs'; did you mean 'x'?"),
        ("kernel: kernels:scale", "arrays: torch", "the spec has no kernel"),
        ("kernel:", "independent: [M]\nkernel:", "has the size or run 'M'"),
        ("kernel:", "independent: [N...]\nkernel:", "write N"),
        ("kernel:", "independent: ['...']\nkernel:", "has the size or run '...'"),
        ("kernel:", "independent: [N]\nrandom: true\nkernel:", "with `random`"),
        ("[N, D]}}", "[N, D], values: {also: 1}}}", "also is an exception"),
    ],
)
def test_mistakes(workspace, old, new, message):
    workspace.write("specs/Scale.yaml", SCALE.replace(old, new, 1))
    run = workspace.run("check")
    assert run.status == 1
    assert message in run.output
