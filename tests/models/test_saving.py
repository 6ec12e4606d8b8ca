import os
import pickle

import numpy as np
import pytest

import opwright_models as models
import opwright_tf as ops
from opwright_graphdef import GraphDef, read_message
from opwright_runtime import Graph, Session, errors
from opwright_runtime.graph import OpaqueNode
from tests.models.building import FLOAT, LOOP, X, const, load_text, node

SHAPE_OF_TWO = "list { shape { dim { size: 2 } } }"
RICH = (
    LOOP
    + node("old", "Placeholder", dtype=FLOAT, shape="shape {}")
    + const("short", [1000], "float_val: [1, 2]")
    + const("long", [400], f'tensor_content: "{"abcd" * 400}"')
    + node(
        "y",
        "LeakyRelu",
        "short",
        "^x",
        T=FLOAT,
        alpha="f: 0.2",
        _class='list { s: "loc:@x" }',
        _output_shapes="list { shape { dim { size: -1 } } }",
        extra='device: "/gpu:0" experimental_debug_info { original_node_names: "z" } '
        "experimental_type { type_id: TFT_PRODUCT args { type_id: TFT_TENSOR } }",
    )
    + node(
        "call", "Call", "y", f='func { name: "f" attr { key: "s" value { s: "" } } }'
    )
    + """
    versions { producer: 20 min_consumer: 12 bad_consumers: 13 }
    library { function {
      signature { name: "f" input_arg { name: "a" type: DT_FLOAT } }
      node_def { name: "n" op: "Neg" input: "a" }
      ret { key: "b" value: "n:y:0" }
    } }
    debug_info { files: "a.py" frames_by_id { key: 1 value { line: 0 } } }
    """
)


def saved(graph, folder, name="saved.pb"):
    models.save(graph, folder / name)
    return read_message(folder / name, GraphDef)


@pytest.mark.parametrize("name", ["saved.pb", "saved.PBTXT"])
def test_load_then_save_loses_nothing(tmp_path, name):
    graph = load_text(tmp_path, RICH)
    original = read_message(tmp_path / "graph.pbtxt", GraphDef)
    assert saved(graph, tmp_path, name) == original
    assert saved(graph.copy(), tmp_path, name) == original
    assert (tmp_path / name).read_bytes().startswith(b"node {") == ("TXT" in name)


def test_a_pickled_graph_keeps_what_its_file_said(tmp_path):
    graph = pickle.loads(pickle.dumps(load_text(tmp_path, RICH)))
    message = saved(graph, tmp_path)
    assert (message.versions.producer, message.node[-2].device) == (20, "/gpu:0")


def test_fields_of_a_later_format_survive_in_binary_only(tmp_path):
    data = b"\x0a\x0b\x0a\x01x\x12\x04NoOp\x78\x01" + b"\x78\x02"
    (tmp_path / "new.pb").write_bytes(data)
    graph = models.load(tmp_path / "new.pb")
    assert saved(graph, tmp_path).SerializeToString() == data
    with pytest.raises(errors.InvalidArgumentError, match="which text would lose"):
        models.save(graph, tmp_path / "new.pbtxt")


def test_edits_are_saved_and_what_they_made_wrong_is_dropped(tmp_path):
    hints = {"_class": 'list { s: "loc:@c" }', "_output_shapes": SHAPE_OF_TWO}
    graph = load_text(
        tmp_path, const("c", [2], "") + node("y", "LeakyRelu", "c", T=FLOAT, **hints)
    )
    graph.node("c").value = [1, 2, -4]
    graph.node("c").name = "renamed"
    graph.node("y").alpha = 0.5
    assert set(saved(graph, tmp_path).node[1].attr) == {"T", "alpha"}
    (y,) = Session(models.load(tmp_path / "saved.pb")).run(["y"])
    assert y.tolist() == [1, 2, -2]


def test_a_built_graph_saves_with_its_inferred_attrs(tmp_path):
    graph = Graph()
    x = ops.Placeholder(graph, dtype="int64", shape=[], name="x")
    ops.AddN(graph, [x, 2], name="y")
    message = saved(graph, tmp_path)
    _, two, y = message.node
    assert (two.op, two.attr["value"].tensor.int64_val) == ("Const", [2])
    assert (y.input, y.attr["N"].i, y.attr["T"].type) == (["x", two.name], 2, 9)
    assert models.load(tmp_path / "saved.pb").output("x").shape == ()


def test_a_users_ops_save_and_load_by_their_specs(workspace, tmp_path):
    workspace.add_scale_shift()
    workspace.write(
        "specs/Relu.yaml",
        """\
        name: Relu
        inputs:
          low: {dtype: float32, optional: true}
          x: {dtype: float32}
          high: {dtype: float32, optional: true}
        outputs: {y: {dtype: float32}}
        attrs: {limit: {type: int, optional: true}}
        """,
    )
    mine = workspace.library()
    graph = Graph()
    x = ops.Placeholder(graph, dtype="float32", name="x")
    y = mine.ScaleShift(graph, x, [3, 4], shift=1e-4, mode="fast", name="y")
    mine.Relu(graph, None, y, name="z")
    assert saved(graph, tmp_path).node[-1].input == ["", "y"]

    loaded = models.load(tmp_path / "saved.pb", dialects=[mine])
    assert (loaded.node("y").shift, loaded.node("y").mode) == (1e-4, "fast")
    assert isinstance(loaded.node("z"), mine.Relu)
    assert (loaded.node("z").low, loaded.node("z").limit) == (None, None)
    (result,) = Session(loaded).run(["y"], {"x": [[1, 2]]})
    np.testing.assert_allclose(result, [[3.0001, 8.0001]], 1e-6)


@pytest.mark.parametrize(
    "build, message",
    [
        (lambda g: ops.Neg(g, name="y"), r"'y' \(Neg\): input x is empty"),
        (lambda g: ops.Neg(g, OpaqueNode(g, "New")), "attr 'T' is unknown, since"),
        (lambda g: ops.Mul(g, np.float32(1), np.int32(1)), "y must be float32 like x"),
        (lambda g: ops.NoOp(g, name="^y"), "a leading . marks a control input"),
        (lambda g: ops.NoOp(g, name="\udcff"), "must be valid Unicode"),
    ],
)
def test_a_graph_that_cannot_be_saved_leaves_the_old_file(tmp_path, build, message):
    graph = Graph()
    build(graph)
    (tmp_path / "old.pb").write_text("old")
    with pytest.raises(errors.InvalidArgumentError, match=message):
        models.save(graph, tmp_path / "old.pb")
    assert (tmp_path / "old.pb").read_text() == "old"


def test_a_name_that_tensorflow_refuses_gives_a_warning(tmp_path):
    graph = Graph()
    ops.NoOp(graph, name="my node")
    with pytest.warns(UserWarning, match="will refuse the node name 'my node'"):
        models.save(graph, tmp_path / "saved.pb")


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path, monkeypatch):
    def fail(descriptor):
        raise OSError(28, "No space left on device")

    graph = load_text(tmp_path, X)
    monkeypatch.setattr(os, "fsync", fail)
    with pytest.raises(errors.OpError, match="can't be written: No space left"):
        models.save(graph, tmp_path / "graph.pbtxt")
    assert [path.read_text() for path in tmp_path.iterdir()] == [X]


def test_a_save_keeps_links_and_modes_and_spares_folders(tmp_path):
    graph = load_text(tmp_path, X)
    real, link = tmp_path / "real.pb", tmp_path / "link.pb"
    real.touch(0o600)
    link.symlink_to(real)
    models.save(graph, link)
    assert link.is_symlink() and real.stat().st_mode & 0o777 == 0o600
    assert "x" in models.load(real)
    with pytest.raises(errors.OpError, match="it is not a regular file"):
        models.save(graph, tmp_path)
