"""What each release wrote, and what was written against it, works today."""

import importlib.util
import inspect
import json
import pickle
import shutil
import sys
from pathlib import Path

import numpy as np
import pytest

import opwright_models as models
import opwright_tf as tf
from opwright_runtime import Func, Session, errors
from opwright_runtime.graph import Constant, OpaqueNode
from opwright_runtime.model.linking import load_function
from tests.workspace import Workspace

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())[1:]
DELETED_NAMES = {
    "opwright_runtime.graph": ["Session"],
    "opwright_runtime.testing": ["check_made_up_call"],
}


@pytest.fixture(scope="module", params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(scope="module", params=["as released", "generated again"])
def project(request, release, tmp_path_factory):
    root = shutil.copytree(release / "project", tmp_path_factory.mktemp("old") / "ops")
    with Workspace(root) as project:
        if request.param == "generated again":
            project.generate()
        yield project


@pytest.fixture
def ops(project):
    with Workspace(project.root):
        sys.path[:0] = [str(project.root), str(project.root / "generated")]
        yield importlib.import_module("frozen_ops")


def unpickle(release, name):
    return pickle.loads((release / "stored" / f"{name}.pickle").read_bytes())


def assert_is_the_stored_graph(graph, ops):
    (y,) = Session(graph).run(["y"], {"x": [[1, 2]]})
    assert y.tolist() == [[8, 18], [8, 18]]
    assert isinstance(graph.node("every"), ops.EveryAttr)
    assert graph.node("every").body == Func("body", {"steps": 3})
    assert isinstance(graph.node("opaque"), OpaqueNode)
    assert graph.node("opaque").opcode == "Foreign"
    assert graph.control_inputs(graph.node("y")) == [graph.node("first")]


def test_the_public_names_import(release):
    for module, names in json.loads((release / "names.json").read_text()).items():
        if module.endswith(".torch") and not importlib.util.find_spec("torch"):
            continue  # tests/pytorch imports these
        for name in {*names} - {*DELETED_NAMES.get(module, ())}:
            exec(f"from {module} import {name}", {})


def test_the_links_of_bundled_specs_resolve_and_take_their_arguments(release):
    for link, parameters in json.loads((release / "links.json").read_text()).items():
        function = load_function(link)
        assert callable(function), link
        if parameters:
            keywords = {name[:-1]: None for name in parameters if name.endswith("=")}
            inputs = [None] * (len(parameters) - len(keywords))
            inspect.signature(function).bind(*inputs, **keywords)


def test_the_generated_tests_pass(project):
    run = project.spawn("pytest", "-q", "-p", "no:cacheprovider")
    assert run.status == 0, run.output


def test_the_specs_pass_check(project):
    run = project.spawn("opwright", "check")
    assert run.status == 0, run.output


def test_the_templates_give_what_they_gave(release, project):
    listing = project.snapshot("generated/listing")
    assert listing == Workspace(release / "project").snapshot("generated/listing")
    module = (project.root / "generated/frozen_ops/_relu.py").read_text()
    assert "# Copyright Example Ltd.\n" in module
    assert 'SPEC_PATH = "bundled/Relu.yaml"' in module


def test_the_manifest_still_says_which_files_to_remove(release, workspace):
    shutil.copytree(release / "project", workspace.root, dirs_exist_ok=True)
    (workspace.root / "specs/custom/Counter.yaml").unlink()
    workspace.write("generated/frozen_ops/mine.py", "")
    workspace.generate()
    files = workspace.snapshot()
    assert "frozen_ops/mine.py" in files
    assert not [path for path in files if "counter" in path.lower()]


def test_attrs_are_set_and_merged(ops):
    attrs = ops.ScaleShift.Attrs().Shift(1)
    assert attrs == ops.ScaleShift.Attrs(shift=1)
    assert ops.scale_shift([[1.0, 2.0]], [3, 4], attrs=attrs).tolist() == [[4, 9]]
    with pytest.raises(errors.InvalidArgumentError, match="EveryAttr: times must be"):
        ops.every_attr([[[1]]], times=101)


@pytest.mark.parametrize("name", ["graph.pb", "graph.pbtxt"])
def test_a_saved_graph_loads(release, ops, name):
    graph = models.load(release / "stored" / name, dialects=[ops])
    assert_is_the_stored_graph(graph, ops)


def test_a_pickled_graph_loads(release, ops):
    graph = unpickle(release, "graph")
    assert_is_the_stored_graph(graph, ops)
    assert f"{graph}\n" == (release / "stored/graph.txt").read_text()
    assert isinstance(graph.node("scale"), Constant)
    assert graph.node("y").annot(str) == "a note"


def test_a_pickle_keeps_what_a_graph_file_said(release, ops, tmp_path):
    graph = unpickle(release, "loaded_graph")
    assert_is_the_stored_graph(graph, ops)
    models.save(graph, tmp_path / "again.pbtxt")
    original = (release / "stored/graph.pbtxt").read_text()
    assert 'device: "/cpu:1"' in original
    assert (tmp_path / "again.pbtxt").read_text() == original


def test_pickled_nodes_load(release, ops):
    node, output, graph = unpickle(release, "nodes")
    assert node is graph.node("y")
    assert output is graph.node("every").outputs.repeated[1]


def test_pickled_attrs_load(release, ops):
    own, bundled = unpickle(release, "attrs")
    assert bundled == tf.LeakyRelu.Attrs(alpha=0.5)
    assert own == ops.EveryAttr.Attrs(
        rate=0.5,
        flag=True,
        mode="fast",
        kind="bfloat16",
        frame=[None, 3],
        table=np.int16([[7]]),
        body=Func("body", {"steps": 3}),
        lambda_=[4],
    )


def test_pickled_dialects_results_and_errors_load(release, ops):
    builtin = importlib.import_module("opwright_runtime.graph").dialect
    assert unpickle(release, "dialects") == [ops.dialect, tf.dialect, builtin]
    results = unpickle(release, "results")
    assert isinstance(results, ops.EveryAttr.Outputs)
    assert results.repeated[0].tolist() == [[1, 2]]
    error = unpickle(release, "error")
    assert isinstance(error, errors.InvalidArgumentError)
    assert str(error) == "EveryAttr: too large"
