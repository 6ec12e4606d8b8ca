import copy
import pickle
import subprocess
from shutil import which
from xml.etree import ElementTree

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import errors, override_kernels
from opwright_runtime.graph import OpaqueNode, passes, to_dot, verify
from tests.runtime.graph.helpers import names, placeholder, refused, run


def test_generic_creation_and_reading(graph):
    node = graph.add(ops.Sum, attrs={"keep_dims": True}, name="sum")
    x = graph.add(ops.Placeholder, attrs={"dtype": "int8"})
    graph.set_arg(node, 0, x)
    assert graph.inputs_of(node) == {"input": x.outputs[0], "reduction_indices": None}
    assert graph.attrs_of(node) == {"keep_dims": True}
    assert graph.attrs_of(node, inferred=True)["T"] == "int8"
    with refused("Placeholder: attr 'dtype' is required"):
        graph.add(ops.Placeholder)
    with refused("Add: there is no input 'z' to set; the op takes x, y"):
        graph.add(ops.Add, {"z": x})


def test_lookups(graph):
    placeholder(graph)
    with refused("the graph has no node 'y'", errors.NotFoundError):
        graph.output("y:0")
    with refused("node 'x' (Placeholder) has no output 1, only 1"):
        graph.output("x:1")
    with refused("node 'NoOp' (NoOp) has no outputs"):
        graph.output(ops.NoOp(graph))


def test_replacement_may_use_the_original(graph):
    x = placeholder(graph)
    user = ops.Add(graph, x, x)
    waiter = ops.NoOp(graph)
    graph.add_control_edge(x, waiter)
    new = ops.Add(graph, ops.Mul(graph, ops.Identity(graph, x), 2), x)
    graph.replace_uses(x, new)
    assert run(user, {x: 1}) == 6
    assert graph.control_inputs(waiter) == [new]
    assert not verify(graph)


def test_replacement_by_a_number_and_by_too_few_outputs(graph):
    x = placeholder(graph, dtype="int64")
    pair = ops.IdentityN(graph, [x, x], name="pair")
    user = ops.Add(graph, *pair.outputs.output)
    with refused("output 'pair:1' is in use, and the replacement has none for it"):
        graph.replace_uses(pair, x)
    assert graph.predecessors(user) == [pair]
    graph.replace_uses(x, 4)
    assert run(user) == 8 and user.outputs.z.dtype == "int64"


def test_removal(graph):
    x = placeholder(graph)
    user = ops.Identity(graph, x, name="user")
    with refused("cannot remove node 'x', which 'user' needs"):
        graph.remove(x)
    graph.remove(user)
    assert names(graph) == ["x"] and graph.uses(x) == []
    with refused("node 'user' was removed"):
        user.input = x


@pytest.mark.parametrize(
    "duplicate", [copy.copy, copy.deepcopy, lambda g: pickle.loads(pickle.dumps(g))]
)
def test_copies_are_whole_and_independent(graph, duplicate):
    merge = ops.Merge(graph, [np.float32([1, 2]), None], name="merge")
    loop = OpaqueNode(graph, "NextIteration", [merge], name="loop")
    graph.set_arg(merge, 1, loop)
    graph.declare_dtype(loop, "float32")
    graph.add_control_edge(ops.NoOp(graph), merge)
    merge.annot([loop, loop.outputs.outputs[0]])
    graph.annot({"producer": 22})

    twin = duplicate(graph)
    assert str(twin) == str(graph) and names(twin) == names(graph)
    assert twin.node("merge").annot(list) == [twin.node("loop"), twin.output("loop")]
    assert not twin.node("Constant").value.flags.writeable
    twin.annot(dict).clear()
    twin.node("merge").drop()
    assert graph.annot(dict) == {"producer": 22} and merge.arg(1).node is loop


def test_inference_follows_edits(graph):
    x = placeholder(graph, shape=[None, 3])
    last = ops.Identity(graph, ops.Add(graph, x, x)).outputs.output
    assert (last.dtype, last.shape) == ("float32", (None, 3))
    x.shape, x.dtype = [5], "int32"
    assert (last.dtype, last.shape) == ("int32", (5,))
    last.node.input = opaque = OpaqueNode(graph, "Mystery")
    assert (last.dtype, last.shape) == (None, None)
    graph.declare_dtype(opaque, np.int8)
    assert last.dtype == "int8"


def test_inference_computes_small_constants(graph):
    x = placeholder(graph, shape=[2, 3, 4])
    one = ops.Const(graph, value=1, dtype="int32")
    total = ops.Sum(graph, x, ops.Add(graph, ops.Identity(graph, one), 1))
    with override_kernels({ops.Add: lambda x, y: x - y}):
        assert total.outputs.output.shape == (2, 3)
    one.value = 0
    assert total.outputs.output.shape == (2, 4)
    assert graph.infer(ops.PlaceholderWithDefault(graph, one, shape=[])).value is None
    assert graph.infer(ops.Identity(graph, np.zeros(65))).value is None
    assert graph.infer(ops.Neg(graph, ops.FloorDiv(graph, 1, 0))).value is None


def test_merge_infers_what_all_branches_share(graph):
    a, b = placeholder(graph, "a", shape=[2, 3]), placeholder(graph, "b", shape=[2, 4])
    output = ops.Merge(graph, [a, b]).outputs.output
    assert output.shape == (2, None)
    b.shape = [2]
    assert output.shape is None


def test_the_verifier_lists_every_problem(graph):
    ops.AddN(graph, [1, None], name="empty")
    ops.Add(graph, np.float32(1), np.int32(1), name="dtypes")
    clash = ops.Add(graph, [1, 2], [1, 2, 3], name="shapes")
    after = ops.Identity(graph, clash)
    a = ops.Identity(graph, name="a")
    a.input = ops.Identity(graph, a, name="b")
    ops.Identity(graph, a)
    alone = ops.NoOp(graph, name="alone")
    graph.add_control_edge(alone, alone)
    assert list(map(str, verify(graph))) == [
        "node 'empty' (AddN): input inputs[1] is empty",
        "node 'dtypes' (Add): y must be float32 like x, got int32",
        "node 'shapes' (Add): x and y must broadcast together, got [2] and [3]",
        "node 'a' (Identity): there is a cycle through 'a', 'b'",
        "node 'alone' (NoOp): there is a cycle through 'alone'",
    ]
    assert after.outputs.output.dtype == "int32"


def test_text_form(graph):
    x = placeholder(graph, "my x", shape=[None])
    switch = ops.Switch(graph, x, name="s")
    total = ops.AddN(graph, [switch.outputs.output_true, np.zeros(9, "f4")], name="sum")
    graph.add_control_edge(total, ops.NoOp(graph))
    assert str(graph).splitlines() == [
        "'my x' = Placeholder(dtype='float32', shape=[None]) -> float32[?]",
        "s = Switch('my x', _) -> float32[?], float32[?]",
        "Constant = Constant(value=<float32[9]>) -> float32[9]",
        "sum = AddN([s:1, Constant]) -> float32[9]",
        "NoOp = NoOp(^sum)",
    ]


NAME = 'a"] -> b; \\N &lt; <i>\\'


def test_dot_escapes_names(graph):
    graph.add_control_edge(placeholder(graph, NAME), ops.NoOp(graph))
    assert r'n0 [label="a\"] -> b; \\N &amp;lt; <i>\\\nPlaceholder"]' in to_dot(graph)
    assert "n0 -> n1 [style=dashed]" in to_dot(graph)


@pytest.mark.skipif(not which("dot"), reason="needs Graphviz")
def test_graphviz_shows_names_as_they_are(graph):
    ops.Identity(graph, placeholder(graph, NAME, shape=[2]))
    svg = subprocess.check_output(["dot", "-Tsvg"], input=to_dot(graph).encode())
    texts = {item.text for item in ElementTree.fromstring(svg).findall(".//{*}text")}
    assert texts == {NAME, "Placeholder", "Identity", "float32[2]"}


def test_nothing_recurses_along_a_chain(graph):
    last = one = ops.Const(graph, value=1, dtype="int32")
    for _ in range(3000):
        last = ops.Add(graph, last, one)
    assert not verify(graph) and graph.infer(last).value == 3001
    one.value = 2
    twin = pickle.loads(pickle.dumps(graph.copy()))
    assert run(twin.node(last.name)) == 6002
    passes.run_passes(graph, [passes.fold_constants, passes.remove_dead_nodes], [last])
    assert len(graph) == 3 and run(last) == 6002


def test_set_inputs_goes_by_spec_name_and_may_resize_a_list(graph):
    total = ops.AddN(graph, [1, 2, 4])
    kept = [total.arg(0), total.arg(2)]
    graph.set_inputs(total, {"inputs": kept})
    assert graph.inputs_of(total) == {"inputs": tuple(kept)}
    with refused("node 'AddN' (AddN) has no input 'x'"):
        graph.set_inputs(total, {"x": 1})


def test_a_graph_tells_a_nodes_role_and_whether_it_can_run(graph):
    switch = ops.Switch(graph, 1, True)
    nodes = switch, ops.Neg(graph, switch), OpaqueNode(graph, "New", [switch])
    assert [graph.role_of(node) for node in nodes[:2]] == ["switch", None]
    assert [graph.can_run(node) for node in nodes] == [True, True, False]
