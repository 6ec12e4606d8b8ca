import numpy as np
import pytest

import opwright_models as models
from opwright_runtime import Session, errors
from opwright_runtime.graph import OpaqueNode
from tests.models.building import FLOAT, LOOP, X, const, load_text, node


def test_nodes_come_in_any_order_and_may_leave_out_defaults(tmp_path):
    graph = load_text(
        tmp_path,
        node("y", "LeakyRelu", "sum", "^x", T=FLOAT)
        + node("sum", "AddN", "x:0", "c", "c", T=FLOAT, N="i: 3")
        + const("c", [2], "float_val: -5")
        + X,
    )
    assert graph.control_inputs(graph.node("y")) == [graph.node("x")]
    (y,) = Session(graph).run(["y"], {"x": [0, 12]})
    np.testing.assert_allclose(y, [-2, 2])


@pytest.mark.parametrize("producer, shape", [(0, None), (21, None), (22, ())])
def test_a_placeholders_empty_shape_depends_on_the_version(tmp_path, producer, shape):
    text = node("x", "Placeholder", dtype=FLOAT, shape="shape {}")
    graph = load_text(tmp_path, f"{text} versions {{ producer: {producer} }}")
    assert graph.output("x").shape == shape


def test_unknown_ops_fail_only_the_runs_that_need_them(tmp_path):
    graph = load_text(
        tmp_path,
        X
        + node("a", "Decode", "x")
        + node("b", "Spectrum", "a:2")
        + node("y", "Neg", "b:1", T=FLOAT),
    )
    assert isinstance(graph.node("a"), OpaqueNode)
    assert graph.output("b:1").dtype == "float32"
    assert Session(graph).run(["y"], {"b:1": 2}) == [-2]
    with pytest.raises(errors.UnimplementedError, match="Decode .*, Spectrum"):
        Session(graph).run(["y"], {"x": 1})


def test_a_loop_runs_as_loaded_and_as_optimised(tmp_path):
    loaded = load_text(tmp_path, LOOP)
    models.save(models.optimize(loaded, ["x"], ["exit"]), tmp_path / "small.pb")
    for graph in (loaded, models.load(tmp_path / "small.pb")):
        assert graph.node("merge").arg(1).name == "next:0"
        assert Session(graph).run(["exit"], {"x": 1}) == [16]


def test_an_unknown_attr_gives_a_warning_and_survives(tmp_path):
    with pytest.warns(UserWarning, match=r"'y' \(Neg\): the op has no attr 'fast'"):
        graph = load_text(tmp_path, X + node("y", "Neg", "x", T=FLOAT, fast="b: true"))
    assert Session(graph).run(["y"], {"x": 1}) == [-1]
    models.save(graph, tmp_path / "again.pbtxt")
    assert 'key: "fast"' in (tmp_path / "again.pbtxt").read_text()


def test_a_variant_constant_is_opaque(tmp_path):
    value = "tensor { dtype: DT_VARIANT variant_val { type_name: 'List' } }"
    with pytest.warns(UserWarning, match="variant tensor can't be read"):
        graph = load_text(
            tmp_path, node("c", "Const", dtype="type: DT_VARIANT", value=value)
        )
    assert isinstance(graph.node("c"), OpaqueNode)


def test_weights_are_views_of_bytes_and_one_value_stays_one(tmp_path):
    graph = load_text(
        tmp_path,
        const("dense", [2], 'tensor_content: "abcdefgh"')
        + const("zeros", [10**4, 10**4], ""),
    )
    assert isinstance(graph.node("dense").value.base.base, bytes)
    assert graph.node("zeros").value.strides == (0, 0)
    models.save(models.optimize(graph), tmp_path / "small.pb")
    assert (tmp_path / "small.pb").stat().st_size < 300


@pytest.mark.parametrize(
    "text, message",
    [
        (node("y", "Neg", "gone"), r"'y' \(Neg\): its input 'gone' is not in the"),
        (node("y", "Neg", "x", "^gone"), "its control input 'gone' is not in the"),
        (node("y", "Neg", "x:1"), r"'x' \(Placeholder\) has no output 1, only 1"),
        (node("y", "Neg", "x", "x"), "its input count must be 1, got 2"),
        (node("y", "Neg", ""), "its input x is blank"),
        (node("y", "AddN", "x", N=f"i: {2**40}"), "input count must be 1099511627776"),
        (node("y", "Neg", "x", T="type: DT_INT32"), "'x:0' must be int32, got float32"),
        (node("y", "Softmax", "x", T="i: 1"), "attr 'T': the value must be dtype"),
        (node("y", "Cast", "x"), "attr 'DstT' is required"),
        (node("y", "BiasAdd", "x", "x", data_format='s: "CHW"'), "one of .*got 'CHW'"),
        (const("c", [3], 'tensor_content: "abcd"'), "takes 12 bytes, but 4 are stored"),
        (X, "already has a node 'x'"),
        ('node { name: "y" }', "a node has no name or op"),
    ],
)
def test_a_node_that_does_not_fit_is_refused(tmp_path, text, message):
    with pytest.raises(errors.InvalidArgumentError, match=f"graph.pbtxt: .*{message}"):
        load_text(tmp_path, X + text)


@pytest.mark.parametrize(
    "text, message",
    [
        (const("c", [10**6, 10**6], ""), "4,000,000,000,000 bytes, which is too large"),
        (
            "".join(const(f"c{n}", [10**8], "float_val: [1, 2]") for n in range(9)),
            "the limit for all of a graph's tensors is 2 GiB",
        ),
        (node("a", "New") + node("b", "New", "a:999999999"), "at most 1,000,000"),
    ],
    ids=["one tensor", "many tensors", "outputs"],
)
def test_a_small_file_cannot_ask_for_much(tmp_path, text, message):
    with pytest.raises(errors.OpError, match=message):
        load_text(tmp_path, text)


@pytest.mark.parametrize("count", [1, 2])
def test_tensors_may_declare_exactly_2_gib(tmp_path, count):
    size = 2**29 // count
    text = "".join(const(f"c{n}", [size], "float_val: 1") for n in range(count))
    assert load_text(tmp_path, text).output("c0").shape == (size,)


@pytest.mark.parametrize(
    "name, data, message",
    [
        ("m.pb", b"", "holds no graph"),
        ("m.pb", b"\x0a\x09\x0a\x01x", "truncated"),
        ("m.pbtxt", b"saved_model_schema_version: 1", "the SavedModel holds no graph"),
        ("m.pb", b"\x1c\0\0\0TFL3", "a TFLite model"),
        ("m.pb", b"\x08\x09\x12\x07pytorch", "an ONNX model"),
        ("m.meta", b"\x0a\x02\x38\x01", "a checkpoint's MetaGraph"),
        ("m.pb", b"\x89HDF\r\n", "Keras HDF5"),
        ("m.pb", b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
    ],
)
def test_other_formats_are_named(tmp_path, name, data, message):
    (tmp_path / name).write_bytes(data)
    with pytest.raises(errors.InvalidArgumentError, match=f"{name}: .*{message}"):
        models.load(tmp_path / name)


def test_a_folder_must_be_a_saved_model(tmp_path):
    with pytest.raises(errors.InvalidArgumentError, match="has no saved_model.pb"):
        models.load(tmp_path)


def test_dialects_must_be_generated_packages(tmp_path):
    with pytest.raises(errors.InvalidArgumentError, match="generated packages.*'mine'"):
        load_text(tmp_path, X, dialects=["mine"])


def test_an_attr_loads_under_an_alias_and_is_saved_under_its_name(workspace, tmp_path):
    workspace.write(
        "specs/Scale.yaml",
        """\
        name: Scale
        outputs: {y: {dtype: float32}}
        attrs: {factor: {type: int, default: 2, aliases: [scale]}}
        """,
    )
    dialects = [workspace.library()]
    graph = load_text(tmp_path, node("y", "Scale", scale="i: 5"), dialects=dialects)
    assert graph.node("y").factor == 5
    models.save(graph, tmp_path / "again.pbtxt")
    text = (tmp_path / "again.pbtxt").read_text()
    assert 'key: "factor"' in text and 'key: "scale"' not in text
    both = node("y", "Scale", scale="i: 5", factor="i: 6")
    with pytest.raises(errors.InvalidArgumentError, match="old name of 'factor'"):
        load_text(tmp_path, both, dialects=dialects)
