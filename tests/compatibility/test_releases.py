"""What each release wrote, and what was written against it, works today."""

import importlib
import inspect
import json
import pickle
import re
import shutil
import sys

import numpy as np
import pytest

import opwright_models as models
import opwright_tf as tf
from opwright_runtime import Func, Session, errors
from opwright_runtime.graph import Constant, OpaqueNode
from opwright_runtime.model.linking import load_function
from tests.compatibility.fixtures import (
    AS_RELEASED,
    GENERATED_AGAIN,
    RELEASES,
    STATES,
    import_public_names,
    upgraded,
)
from tests.workspace import Workspace

UPGRADED_LINK = re.compile(rb"(opwright_|frozen_ops_kernels.bundled_)[\w.]+:(\w+)")


@pytest.fixture(
    scope="module", params=STATES, ids=lambda state: f"{state[0].name} {state[1]}"
)
def state(request):
    return request.param


@pytest.fixture(scope="module")
def release(state):
    return state[0]


@pytest.fixture(scope="module")
def project(state, tmp_path_factory):
    with upgraded(*state, tmp_path_factory.mktemp("old")) as project:
        yield project


@pytest.fixture(scope="module", params=[AS_RELEASED, GENERATED_AGAIN])
def standalone(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("old")
    with upgraded(RELEASES[1], request.param, folder, "standalone") as project:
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


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_the_public_names_import(release):
    import_public_names(release, with_torch=False)


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
def test_upgraded_links_resolve_and_take_their_arguments(release, workspace):
    links = json.loads((release / "links.json").read_text())
    specs = [
        workspace.write(f"specs/{number}.yaml", f"kernel: {link}")
        for number, link in enumerate(links)
    ]
    assert workspace.run("upgrade").status == 0
    sys.path.insert(0, str(workspace.root))
    for spec, parameters in zip(specs, links.values(), strict=True):
        function = load_function(spec.read_text().removeprefix("kernel: "))
        if parameters:
            keywords = {name[:-1]: None for name in parameters if name.endswith("=")}
            inputs = [None] * (len(parameters) - len(keywords))
            inspect.signature(function).bind(*inputs, **keywords)


def test_a_package_of_the_first_release_says_at_import_what_mends_it(monkeypatch):
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    monkeypatch.setattr("opwright_runtime.dialect._versioned_packages", set())
    monkeypatch.syspath_prepend(RELEASES[0] / "project/generated")
    with pytest.raises(ImportError, match="`opwright upgrade` and then `opwright gen"):
        importlib.import_module("frozen_ops")


def test_a_link_that_has_gone_names_the_command(workspace):
    shutil.copytree(RELEASES[1] / "project", workspace.root, dirs_exist_ok=True)
    sys.path[:0] = [str(workspace.root), str(workspace.root / "generated")]
    ops, one = importlib.import_module("frozen_ops"), [[[[1.0]]]]
    assert ops.relu([-1.0, 2]).tolist() == [0, 2]
    with pytest.raises(errors.UnimplementedError, match="run `opwright upgrade`"):
        ops.conv2d(one, one, strides=[1] * 4, padding="SAME")
    run = workspace.run("check")
    assert run.status == 1
    assert "run `opwright upgrade`" in run.output


def test_the_generated_tests_pass(project):
    run = project.spawn("pytest", "-q", "-p", "no:cacheprovider")
    assert run.status == 0, run.output


def test_the_specs_pass_check(project):
    run = project.spawn("opwright", "check")
    assert run.status == 0, run.output


def test_the_templates_give_what_they_gave(release, project):
    def listing(workspace):
        files = workspace.snapshot("generated/listing")
        return {path: UPGRADED_LINK.sub(rb"\2", text) for path, text in files.items()}

    assert listing(project) == listing(Workspace(release / "project"))
    module = (project.root / "generated/frozen_ops/_relu.py").read_text()
    assert "# Copyright Example Ltd.\n" in module
    assert 'SPEC_PATH = "bundled/Relu.yaml"' in module


@pytest.mark.parametrize("release", RELEASES, ids=lambda path: path.name)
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


def test_a_pickle_keeps_the_version_of_each_op(release, ops):
    if release == RELEASES[0]:
        assert not hasattr(ops, "v1")  # 0.1 had no versions
        return
    graph, dialect = unpickle(release, "versions")
    assert dialect is ops.v1.dialect
    old, new = Session(graph).run(["old", "new"])
    assert (old.tolist(), new.tolist()) == ([1], [2])  # e ** 0, and then 2 ** 1


def test_a_standalone_library_passes_its_tests_and_check(standalone):
    for command in (["pytest", "-q", "-p", "no:cacheprovider"], ["opwright", "check"]):
        run = standalone.spawn(*command)
        assert run.status == 0, run.output


def test_the_pickles_of_a_standalone_library_load(standalone):
    with Workspace(standalone.root):
        sys.path[:0] = [str(standalone.root), str(standalone.root / "generated")]
        graph, attrs = unpickle(RELEASES[1], "standalone")
        ops = importlib.import_module("lone_ops")
        assert attrs == ops.EveryRule.Attrs(scale=2)
        assert ops.runtime.Session(graph).run(["weighed"])[0].tolist() == [3, 6]
