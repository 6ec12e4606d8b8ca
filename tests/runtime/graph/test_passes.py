import functools

import numpy as np

import opwright_tf as ops
from examples.fold_batch_norm import fold_batch_norm
from opwright_runtime import Session, errors
from opwright_runtime.graph import Constant, OpaqueNode
from opwright_runtime.graph.passes import (
    fold_constants,
    merge_common_subexpressions,
    remove_dead_nodes,
    run_passes,
)
from tests.runtime.graph.helpers import names, placeholder, refused, run


def test_passes_repeat_until_nothing_changes(graph):
    x = placeholder(graph)
    left = ops.Mul(graph, x, ops.Add(graph, 1.0, 2.0, name="three"), name="left")
    ops.Add(graph, left, ops.Mul(graph, x, 3), name="y")
    rewrites = [merge_common_subexpressions, fold_constants, remove_dead_nodes]
    assert run_passes(graph, rewrites, ["x", "y:0"]) == [
        ("fold_constants", 8, 8),
        ("remove_dead_nodes", 8, 6),
        ("merge_common_subexpressions", 6, 4),
    ]
    assert sorted(names(graph)) == ["left", "three", "x", "y"]
    assert run(graph.node("y"), {x: 2}) == 12


def test_keep_may_be_one_tensor_as_a_fetch_may(graph):
    x = placeholder(graph)
    for keep in (x, x.outputs.output, "x:0"):
        ops.Identity(graph, x)
        assert remove_dead_nodes(graph, keep) and names(graph) == ["x"]


def test_the_manager_is_bounded(graph):
    def restless(graph, keep, answer):
        return answer

    with refused(
        "the graph was still being changed after 3 rounds, by restless",
        errors.FailedPreconditionError,
    ):
        run_passes(graph, [functools.partial(restless, answer=True)], [], max_rounds=3)
    with refused("pass restless must return whether it changed the graph", TypeError):
        run_passes(graph, [functools.partial(restless, answer=None)], [])


def test_dead_cycles_go_and_control_inputs_stay(graph):
    loop = ops.Identity(graph)
    loop.input = ops.Neg(graph, loop)
    graph.add_control_edge(ops.NoOp(graph, name="effect"), placeholder(graph))
    assert remove_dead_nodes(graph, ["x"]) and names(graph) == ["effect", "x"]
    assert not remove_dead_nodes(graph, ["x"])


def test_what_may_differ_is_neither_folded_nor_merged(graph):
    shape, fed = Constant(graph, [2]), Constant(graph, [2])
    for _ in range(2):
        for node in (
            ops.RandomUniform(graph, shape, dtype="float32", seed=1),
            ops.PlaceholderWithDefault(graph, shape, shape=[1]),
            ops.Placeholder(graph, dtype="float32"),
            OpaqueNode(graph, "Mystery", [shape]),
        ):
            ops.Neg(graph, node)
    ops.Neg(graph, ops.Neg(graph, fed))
    assert run_passes(graph, [fold_constants, merge_common_subexpressions], [fed]) == []


def test_merging_tells_attrs_and_control_inputs_apart(graph):
    Constant(graph, 0.0), Constant(graph, -0.0), Constant(graph, 0)
    graph.add_control_edge(ops.NoOp(graph), Constant(graph, 0))
    assert not merge_common_subexpressions(graph)


def test_folding_has_a_size_limit(graph):
    column, row = np.ones((100, 1), "int8"), np.ones(100, "int8")
    grown = ops.Neg(graph, ops.Add(graph, column, row))
    same_size = ops.Neg(graph, ops.Neg(graph, np.ones(5000)))
    assert fold_constants(graph, max_bytes=9_999)
    assert (grown.x.node.opcode, same_size.x.node.opcode) == ("Add", "Constant")
    assert fold_constants(graph, max_bytes=10_000)
    assert grown.x.node.opcode == "Constant"


def test_a_failing_kernel_is_left_for_the_run(graph):
    ops.Neg(graph, ops.FloorDiv(graph, 1, 0))
    assert not fold_constants(graph)


def test_folding_keeps_a_constant_in_its_branch(graph):
    flag = placeholder(graph, dtype="bool")
    no, yes = ops.Switch(graph, 0, flag).outputs
    one = Constant(graph, 1)
    graph.add_control_edge(ops.Identity(graph, yes), one)
    pair = ops.IdentityN(graph, [one, 2])
    merge = ops.Merge(graph, [ops.Add(graph, *pair.outputs.output), no])
    assert fold_constants(graph)
    assert merge.arg(0).node.opcode == "Constant"
    assert (run(merge, {flag: True}), run(merge, {flag: False})) == (3, 0)


def test_the_example_pass_handles_channels_first_and_spares_training(graph):
    x = np.arange(8, dtype="float32").reshape(1, 2, 2, 2)
    statistics = [2, 3], [1, -1], [1, 2], [4, 9]
    norms = [
        ops.FusedBatchNorm(graph, x, *statistics, data_format="NCHW", is_training=mode)
        for mode in (False, True)
    ]
    outputs = [ops.Identity(graph, norm) for norm in norms]
    before = Session(graph).run(outputs)
    assert fold_batch_norm(graph, outputs)
    assert [out.input.node.opcode for out in outputs] == ["Add", "FusedBatchNorm"]
    np.testing.assert_allclose(Session(graph).run(outputs), before, atol=1e-5)
