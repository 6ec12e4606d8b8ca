"""A standalone library in one program with the shared runtime."""

import importlib
import pickle

import numpy as np
import pytest

import opwright_models
import opwright_runtime
import opwright_tf as tf
from opwright_runtime.graph import Constant, passes, to_dot, verify
from tests.workspace import Workspace

SETTINGS = '[tool.opwright]\npackage = "solo"\nstandalone = true\n'
REFUSING = """\
name: {name}
inputs:
  x: {{dtype: float32}}
outputs:
  y: {{dtype: float32}}
kernel: my_kernels:refuse
{more}
"""
KERNELS = """\
import opwright_runtime

def scale_shift(x, scale, *, shift, mode):
    return x * scale + shift

def refuse(x):
    if x.shape == (2,):
        raise opwright_runtime.errors.InvalidArgumentError("no pairs")
    return x + 1

def refuse_shape(x):
    if x.shape == (2,):
        raise opwright_runtime.errors.InvalidArgumentError("no pairs")
"""


@pytest.fixture(scope="module")
def solo(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("solo")) as project:
        project.write("pyproject.toml", SETTINGS)
        project.add_scale_shift()
        project.write("my_kernels.py", KERNELS)
        rule = "shape_function: my_kernels:refuse_shape"
        for name, more in [("ByKernel", ""), ("ByShape", rule)]:
            project.write(f"specs/{name}.yaml", REFUSING.format(name=name, more=more))
        yield project.library("solo")


def test_a_standalone_library_calls_runs_and_pickles(solo):
    graph = solo.runtime.Graph()
    solo.ScaleShift(graph, [[1.0, 2.0]], [3, 4], shift=1, name="y")
    data = pickle.dumps([graph, graph.node("Constant").dialect])
    assert b"opwright_runtime" not in data
    graph, dialect = pickle.loads(data)
    assert dialect is importlib.import_module("solo.runtime.graph").dialect
    (y,) = solo.runtime.Session(graph).run(["y"])
    assert tf.add(y, 1).tolist() == [[5, 10]]


@pytest.mark.parametrize(
    "mistake",
    [
        "solo.ScaleShift(graph)",
        "tf.Relu(own_graph)",
        "tf.Relu(graph, own)",
        "tf.Relu(graph, own.outputs.y)",
        "tf.AddN(graph, [node, own])",
        "tf.relu(own)",
        "solo.ScaleShift(own_graph, node)",
        "node.features = own",
        "node.attrs = own.attrs",
        "tf.leaky_relu(1.0, attrs=own.attrs)",
        "solo.scale_shift([[1.0]], [1.0], attrs=node.attrs)",
        "graph.add(solo.ScaleShift, {}, {})",
        "graph.add_control_edge(own, node)",
        "graph.replace_uses(node, own)",
        "graph.set_arg(node, 0, own)",
        "graph.infer(own.outputs.y)",
        "graph.remove(own)",
        "node.accept(solo.Visitor())",
        "rt.Session(own_graph)",
        "solo.runtime.Session(graph)",
        "rt.Session(graph).run([own])",
        "rt.Session(graph).run(own)",
        "rt.Session(graph).run([node], {own: 1})",
        "rt.override_kernels({solo.ScaleShift: abs}).__enter__()",
        "solo.runtime.override_kernels({tf.relu: abs}).__enter__()",
        "verify(own_graph)",
        "to_dot(own_graph)",
        "passes.run_passes(own_graph, [passes.remove_dead_nodes], [])",
        "passes.run_passes(graph, [passes.remove_dead_nodes], [own])",
        "passes.fold_constants(own_graph, [])",
        "passes.remove_dead_nodes(own_graph, [])",
        "passes.merge_common_subexpressions(own_graph, [])",
        "models.save(own_graph, file)",
        "models.optimize(own_graph)",
        "models.save(graph, file); models.load(file, dialects=[solo])",
        # A graph pickled before its library became standalone.
        "pickle.loads(pickle.dumps(own_graph, 0).replace(b'solo.runtime', b'opwright_runtime'))",
    ],
)
def test_mixing_names_both(solo, mistake, tmp_path):
    graph, own_graph = opwright_runtime.Graph(), solo.runtime.Graph()
    node = tf.LeakyRelu(graph, Constant(graph, 1.0))
    own = solo.ScaleShift(own_graph, [[1.0]], [1.0])
    names = {
        "solo": solo,
        "tf": tf,
        "rt": opwright_runtime,
        "models": opwright_models,
        "passes": passes,
        "verify": verify,
        "to_dot": to_dot,
        "pickle": pickle,
        "graph": graph,
        "own_graph": own_graph,
        "node": node,
        "own": own,
        "file": tmp_path / "graph.pb",
    }
    with pytest.raises(TypeError, match="two runtimes don't mix") as caught:
        exec(mistake, names)
    assert "solo.runtime" in str(caught.value)
    assert "opwright_runtime" in str(caught.value)
    assert (len(graph), len(own_graph)) == (2, 3)


@pytest.mark.parametrize("name", ["ByKernel", "ByShape"])
def test_an_error_of_the_other_runtime_is_explained(solo, name):
    pair = np.ones(2, "float32")
    expected = rf"{name}.*no pairs.*raise the errors of solo\.runtime\.errors"
    for _ in range(6):  # a repeated call takes a shortcut
        with pytest.raises(solo.runtime.errors.InternalError, match=expected):
            solo.dialect.function(name)(pair)
    graph = solo.runtime.Graph()
    node = solo.dialect.node_class(name)(graph, pair)
    with pytest.raises(solo.runtime.errors.InternalError, match=expected):
        solo.runtime.Session(graph).run([node])
