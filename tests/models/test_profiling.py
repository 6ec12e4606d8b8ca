import opwright_tf as ops
from opwright_models.profiling import profile
from opwright_runtime import Graph


def test_each_node_that_runs_is_counted_once():
    graph = Graph()
    x = ops.Placeholder(graph, dtype="float32")
    y = ops.Neg(graph, ops.Exp(graph, ops.Neg(graph, x)))
    ops.Log(graph, y)
    first, second = profile(graph, [y], {x: 1.0})
    assert {first[:2], second[:2]} == {("Neg", 2), ("Exp", 1)}
    assert first.seconds >= second.seconds > 0
