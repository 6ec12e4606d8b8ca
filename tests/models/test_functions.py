import numpy as np
import pytest

import opwright_models as models
import opwright_tf as ops
from opwright_graphdef import GraphDef, read_message
from opwright_runtime import Graph, Session, errors
from opwright_runtime.graph import Function, OpaqueNode
from tests.models.building import FLOAT, Network, X, load_text, node, op_counts

FLOATS = f"list {{ {FLOAT} }}"


def define(graph, name, build, dtypes=("float32",)):
    body = Graph()
    inputs = [ops.Placeholder(body, dtype=dtype) for dtype in dtypes]
    outputs = build(body, *inputs)
    effects = [each for each in body if body.is_stateful(each)]
    graph.functions[name] = Function(body, inputs, outputs, effects)


def call(graph, f, *inputs, count=1, **options):
    types = ["float32"] * count
    return ops.StatefulPartitionedCall(graph, inputs, Tout=types, f=f, **options)


def library(*nodes, result):
    """A function `f` of `a`, as text."""
    body = "".join(nodes).replace("node {", "node_def {")
    return f"""library {{ function {{
      signature {{ name: "f" input_arg {{ name: "a" {FLOAT} }} output_arg {{ name: "b" {FLOAT} }} }}
      {body} ret {{ key: "b" value: "{result}" }} }} }}"""


CALL = X + node(
    "y", "PartitionedCall", "x", Tin=FLOATS, Tout=FLOATS, f='func { name: "f" }'
)


def test_batch_norm_folds_across_calls():
    net = Network()
    weights, statistics = net.values(2, 2, 4, 4), net.statistics()
    options = {"strides": [1] * 4, "padding": "SAME"}
    define(
        net.graph,
        "conv",
        lambda g, x, w: [ops.Conv2D(g, x, w, **options)],
        ["float32"] * 2,
    )
    define(
        net.graph,
        "norm",
        lambda g, x: [ops.FusedBatchNorm(g, x, *statistics, is_training=False)],
    )
    define(
        net.graph, "model", lambda g, x: [call(g, "norm", call(g, "conv", x, weights))]
    )
    small = net.optimized(call(net.graph, "model", net.x))
    assert op_counts(small) == {"Conv2D": 1, "BiasAdd": 1, "Identity": 1}
    assert not small.functions and len(net.graph.functions) == 3


def test_constants_move_into_a_loop_and_fold_there(tmp_path):
    net = Network((2, 4))
    types = ["float32", "float32", "int32"]
    define(net.graph, "holds", lambda g, w, x, i: [ops.Less(g, i, 3)], types)
    define(
        net.graph,
        "step",
        lambda g, w, x, i: [w, ops.Mul(g, ops.MatMul(g, x, w), 0.5), ops.Add(g, i, 1)],
        types,
    )
    loop = ops.While(net.graph, [net.values(4, 4), net.x, 0], cond="holds", body="step")
    w, x, _ = loop.outputs.output
    small = net.optimized(net.op("MatMul", x, w, name="y"))
    (loop,) = (each for each in small if each.opcode == "While")
    assert loop.arity == 2 and len(small.functions) == 2
    assert op_counts(small.functions[loop.body.name].graph) == {"MatMul": 1, "Add": 1}
    models.save(small, tmp_path / "m.pb")
    results = [
        Session(g).run(["y"], net.feeds)
        for g in (small, models.load(tmp_path / "m.pb"))
    ]
    np.testing.assert_array_equal(*results)


def test_a_decided_condition_becomes_its_branch():
    net = Network()
    define(net.graph, "negate", lambda g, x: [ops.Neg(g, x)])
    define(net.graph, "square", lambda g, x: [ops.Square(g, x)])
    branches = {"then_branch": "negate", "else_branch": "square"}
    chosen = net.op("If", net.op("Less", 2, 1), [net.x], Tout=["float32"], **branches)
    y = net.op("Case", 0, [chosen], Tout=["float32"], branches=["negate", "square"])
    assert op_counts(net.optimized(net.op("Abs", y))) == {
        "Square": 1,
        "Neg": 1,
        "Abs": 1,
    }


def test_an_inlined_call_keeps_its_effects_its_branch_and_its_names():
    graph = Graph()

    def checked(g, x):
        ops.CheckNumerics(g, x, message="x")
        return [ops.Const(g, value=7, dtype="float32"), x]

    define(graph, "f", checked)
    x = ops.Placeholder(graph, dtype="float32", name="x")
    no, yes = ops.Switch(graph, x, ops.Less(graph, 0.0, x)).outputs
    ops.Merge(graph, [call(graph, "f", yes, count=2, name="c"), no], name="y")
    session = Session(models.optimize(graph, ["x"], ["y", "c:1"]))
    assert session.run(["y", "c:1"], {"x": 2}) == [7, 2]
    assert session.run(["y"], {"x": -2}) == [-2]
    with pytest.raises(errors.InvalidArgumentError, match="'c/CheckNumerics'"):
        session.run(["y"], {"x": np.inf})
    cut = models.optimize(graph, ["x", "c:1"], ["y", "c:1"])
    assert Session(cut).run(["y", "c:1"], {"x": 2, "c:1": 5}) == [7, 5]


def test_recursive_and_enormous_calls_stay():
    graph = Graph()
    define(graph, "self", lambda g, x: [call(g, "self", x)])
    define(graph, "f0", lambda g, x: [x])
    for n in range(40):
        define(graph, f"f{n + 1}", lambda g, x, f=f"f{n}": [call(g, f, call(g, f, x))])
    y = call(graph, "f40", call(graph, "self", 1.0))
    assert op_counts(models.optimize(graph, [], [y])) == {"StatefulPartitionedCall": 2}


def test_a_files_function_runs_and_an_edit_of_it_is_saved(tmp_path):
    split = node("parts", "Unpack", "a", T=FLOAT, num="i: 2")
    less = node("less", "Sub", "parts:output:1", "parts:output:0", T=FLOAT)
    graph = load_text(tmp_path, CALL + library(less, split, result="less:z:0"))
    assert Session(graph).run(["y"], {"x": [1, 5]}) == [4]
    graph.functions["f"].graph.node("less").y = 2
    models.save(graph.copy(), tmp_path / "m.pb")
    assert Session(models.load(tmp_path / "m.pb")).run(["y"], {"x": [1, 5]}) == [3]


def test_a_mistake_in_a_function_fails_only_the_runs_that_call_it(tmp_path):
    graph = load_text(tmp_path, CALL + library(node("n", "Neg", "a"), result="n:z:0"))
    assert Session(graph).run(["x"], {"x": 1}) == [1]
    message = "in the function 'f': there is no tensor 'n:z:0'"
    with pytest.raises(errors.InvalidArgumentError, match=message):
        Session(models.optimize(graph)).run(["y"], {"x": 1})


def test_an_unknown_op_stays_where_its_outputs_have_names(tmp_path):
    text = CALL + library(node("u", "Unknown", "a"), result="u:second:0")
    models.save(models.optimize(load_text(tmp_path, text)), tmp_path / "m.pb")
    message = read_message(tmp_path / "m.pb", GraphDef)
    assert message.node[1].op == "PartitionedCall"
    assert message.library.function[0].ret == {"b": "u:second:0"}


def test_a_function_that_is_called_as_an_op_is_inlined(tmp_path):
    text = X + node("y", "f", "x") + library(node("n", "Neg", "a"), result="n:y:0")
    assert Session(models.optimize(load_text(tmp_path, text))).run(["y"], {"x": 1}) == [
        -1
    ]


def test_a_functions_stateful_nodes_run_though_nothing_needs_them(tmp_path):
    check = node("check", "CheckNumerics", "a", T=FLOAT, message='s: "bad"')
    unknown = node("idle", "Unknown", "a")  # the function says it has no state
    loaded = load_text(tmp_path, CALL + library(check, unknown, result="a"))
    for graph in (loaded, models.optimize(loaded)):
        assert Session(graph).run(["y"], {"x": 1}) == [1]
        with pytest.raises(errors.InvalidArgumentError, match="check.*bad"):
            Session(graph).run(["y"], {"x": np.nan})


def test_one_error_lists_what_all_the_functions_of_a_run_lack():
    graph = Graph()
    for name in ("First", "Second"):
        define(graph, name, lambda g, x, name=name: [OpaqueNode(g, name, [x])])
    y = call(graph, "Second", call(graph, "First", 1.0))
    with pytest.raises(errors.UnimplementedError, match="First .*, Second"):
        Session(graph).run([y])
    with pytest.raises(errors.UnimplementedError, match="First .*, Second .*, Third"):
        Session(graph).run([OpaqueNode(graph, "Third", [y])])


def test_inlining_keeps_the_dtypes_of_an_unknown_ops_tensors(tmp_path):
    shapes = "list { shape { unknown_rank: true } }"
    inner = node("u", "Unknown", "a", _output_shapes=shapes)
    text = X + node("y", "f", "x") + library(inner, result="u:out:0")
    models.save(models.optimize(load_text(tmp_path, text)), tmp_path / "m.pb")
    assert models.load(tmp_path / "m.pb").output("y").dtype == "float32"
