import numpy as np
import pytest

import opwright_models as models
import opwright_tf as ops
from opwright_runtime import Session, errors
from tests.models.building import FLOAT, Network, X, const, load_text, node, op_counts


@pytest.fixture
def net():
    return Network(shape=(None, 4))


def branches(net, predicate, x=None):
    """-x if the predicate is false, else x + 1 with a constant tied to its branch."""
    switch = net.op("Switch", x or net.x, predicate)
    taken = net.op("Identity", switch.outputs.output_true)
    one = ops.Const(net.graph, value=1, dtype="float32")
    net.graph.add_control_edge(taken, one)
    both = [net.op("Neg", switch), net.op("AddV2", taken, one)]
    return net.op("Merge", both)


def test_identities_constants_and_dead_nodes_go(net):
    net.op("Exp", net.x)
    six = net.op("Identity", net.op("Mul", 2.0, 3.0))
    y = net.op("AddV2", net.op("StopGradient", net.x), six)
    small = net.optimized(net.op("Identity", y, name="out"))
    assert op_counts(small) == {"AddV2": 1, "Identity": 1}
    assert [n.value for n in small if n.opcode == "Const"] == [6]


def test_what_tensorflows_swish_adds_goes(net):
    swish = net.op("Mul", net.x, net.op("Sigmoid", net.op("Mul", 1.0, net.x)))
    y = net.op("Neg", net.op("IdentityN", [swish, net.x]))
    assert op_counts(net.optimized(y)) == {"Sigmoid": 1, "Mul": 1, "Neg": 1}


def test_an_identity_n_that_joins_a_branch_stays(net):
    net.feeds["flag:0"] = True
    switch = net.op("Switch", net.x, net.op("Placeholder", dtype="bool", name="flag"))
    joined = net.op("IdentityN", [net.op("Neg", net.x), switch])
    y = net.op("Merge", [joined, switch.outputs.output_true])
    assert op_counts(net.optimized(y))["IdentityN"] == 1


def test_an_output_may_be_a_constant_an_input_or_a_bypassed_node(net):
    six, same = net.op("Mul", 2.0, 3.0), net.op("StopGradient", net.x)
    small = net.optimized(six, net.x, same)
    assert small.node(six.name).opcode == "Const"
    assert small.node(same.name).opcode == "Identity"


def test_outputs_default_to_what_nothing_reads_and_may_be_actions(net):
    net.op("Neg", net.x, name="y")
    net.graph.add_control_edge(net.op("Exp", net.x), net.op("NoOp", name="all"))
    assert op_counts(models.optimize(net.graph)) == {"Neg": 1}
    assert op_counts(models.optimize(net.graph, "x", "all")) == {"Exp": 1, "NoOp": 1}


def test_an_inner_input_becomes_a_placeholder_and_is_not_folded(net):
    inner = net.op("Mul", [2.0], [3.0], name="inner")
    net.feeds["inner:0"] = np.float32([5])
    small = net.optimized(net.op("Neg", inner))
    assert op_counts(small) == {"Neg": 1}
    assert (small.node("inner").dtype, small.node("inner").shape) == ("float32", (1,))
    assert "x" in small


@pytest.mark.parametrize("port", [0, 1])
def test_one_of_a_nodes_outputs_can_be_an_input(net, port):
    halves = net.op("Unpack", [[1.0], [2.0]], num=2, name="halves")
    net.feeds[f"halves:{port}"] = np.float32([7])
    small = net.optimized(net.op("Sub", *halves.outputs.output), f"halves:{port}")
    assert op_counts(small) == {"Unpack": 1, "Sub": 1}


def test_an_input_cuts_off_unknown_ops(tmp_path):
    text = X + node("a", "Decode", "x") + node("y", "Neg", "a", T=FLOAT)
    small = models.optimize(load_text(tmp_path, text), ["a:0"], ["y:0"])
    assert {n.name: n.opcode for n in small} == {"a": "Placeholder", "y": "Neg"}


def test_known_shapes_and_known_parts_of_shapes_fold(net):
    shape = net.op("Shape", net.x)
    rows, columns = (
        net.op("StridedSlice", shape, [n], [n + 1], [1], shrink_axis_mask=1)
        for n in (0, 1)
    )
    assert op_counts(net.optimized(columns)) == {}
    assert op_counts(net.optimized(rows)) == {"Shape": 1, "StridedSlice": 1}
    assert op_counts(net.optimized(net.op("Shape", net.op("Sum", net.x, 0)))) == {}


def test_a_shape_inside_a_branch_stays_there():
    net = Network()
    net.feeds["flag:0"] = True
    switch = net.op("Switch", net.x, net.op("Placeholder", dtype="bool", name="flag"))
    true_shape = net.op("Shape", net.op("Sum", switch.outputs.output_true, 0))
    net.optimized(net.op("Merge", [net.op("Shape", switch), true_shape]))


def test_random_ops_are_not_folded(net):
    noise = net.op("RandomUniform", [4], dtype="float32", seed=1, seed2=2)
    assert op_counts(net.optimized(noise)) == {"RandomUniform": 1}


@pytest.mark.parametrize("flag, left", [(False, "Neg"), (True, "AddV2")])
def test_a_default_counts_as_constant_unless_it_is_an_input(net, flag, left):
    predicate = net.op("PlaceholderWithDefault", flag, shape=[], name="flag")
    merge = branches(net, predicate)
    y, index = net.op("Exp", merge), net.op("Cast", merge.outputs[1], DstT="float32")
    assert op_counts(net.optimized(y)) == {left: 1, "Exp": 1}
    assert not {"Switch", "Merge"} & set(op_counts(net.optimized(y, index)))
    net.optimized(merge, merge.outputs[1])
    net.feeds["flag:0"] = not flag
    assert op_counts(net.optimized(y))["Merge"] == 1


def test_a_constant_branch_inside_a_live_one(net):
    outer = net.op("Switch", net.x, net.op("Placeholder", dtype="bool", name="flag"))
    inner = branches(net, True, outer.outputs.output_false)
    y = net.op("Merge", [inner, net.op("Exp", outer.outputs.output_true)])
    for net.feeds["flag:0"] in (False, True):
        assert op_counts(net.optimized(y))["Switch"] == 1


def test_an_output_on_a_dead_branch_still_fails(net):
    y = net.op("Neg", net.op("Switch", net.x, True), name="y")
    with pytest.raises(errors.InvalidArgumentError, match="its branch was not taken"):
        Session(models.optimize(net.graph, ["x"], [y])).run(["y"], net.feeds)


def test_a_loop_on_a_dead_branch_goes(tmp_path):
    no = "tensor { dtype: DT_BOOL }"
    text = (
        X
        + node("no", "Const", dtype="type: DT_BOOL", value=no)
        + node("switch", "Switch", "x", "no")
        + node("enter", "Enter", "switch:1", frame_name='s: "loop"')
        + node("head", "Merge", "enter", "next")
        + node("next", "NextIteration", "head")
        + node("exit", "Exit", "head")
        + node("y", "Merge", "exit", "switch")
    )
    small = models.optimize(load_text(tmp_path, text), ["x"], ["y"])
    assert op_counts(small) == {"Identity": 1}


def test_effects_and_variable_reads_stay_but_idle_control_edges_go(tmp_path):
    text = (
        const("c", [], "")
        + node("idle", "NoOp", "^c")
        + node("log", "PrintV2", "c")
        + node("v", "VariableV2")
        + node("read", "Identity", "v", T=FLOAT)
        + node("after", "Identity", "read", "^log", T=FLOAT)
        + node("free", "Identity", "after", "^idle", T=FLOAT)
        + node("y", "Neg", "free", T=FLOAT)
    )
    small = models.optimize(load_text(tmp_path, text), outputs=["y"])
    assert [n.name for n in small] == ["c", "log", "v", "read", "after", "y"]


def test_a_wrong_name_is_refused(net):
    with pytest.raises(errors.NotFoundError, match="no node 'y'"):
        models.optimize(net.graph, ["x"], ["y:0"])
    with pytest.raises(errors.InvalidArgumentError, match="at least one tensor"):
        models.optimize(net.graph, ["x"], [])
