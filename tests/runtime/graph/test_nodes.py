import copy
import subprocess
import sys
import zlib

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import Graph, Session
from opwright_runtime.graph import Constant, OpaqueNode, Use, Visitor, verify
from tests.runtime.graph.helpers import names, placeholder, refused, run


def test_public_members_are_the_closed_list(graph):
    members = {name for name in dir(ops.NoOp(graph)) if not name.startswith("_")}
    assert members - {"Attrs", "Outputs"} == {
        *("graph", "name", "attrs", "outputs", "opcode", "opnum", "dialect"),
        *("arity", "arg", "drop", "accept", "annot"),
    }


def test_a_slot_keeps_both_ends_in_step(graph):
    a, b = placeholder(graph, "a"), placeholder(graph, "b")
    node = ops.Add(graph, a, a)
    node.x = b
    assert (graph.uses(a), graph.uses(b)) == ([Use(node, 1)], [Use(node, 0)])
    with refused("node 'Add' (Add) has arity 2, so it has no arg 2", IndexError):
        node.arg(2)


def test_numbers_adopt_the_other_inputs_dtype(graph):
    node = ops.Add(graph, 1, placeholder(graph, dtype="float64"))
    assert node.x.dtype == "float64"
    node.y = np.int8(3)
    node.x = 2
    assert node.x.dtype == "int8"
    with refused("node 'Add' (Add): x must be int8, which cannot hold 1.5"):
        node.x = 1.5


def test_an_array_in_a_slot_is_frozen(graph):
    array = np.ones(2)
    node = ops.Identity(graph, array)
    array[:] = 5
    assert isinstance(node.input.node, Constant)
    assert not node.input.node.value.flags.writeable
    assert run(node) == [1, 1]


def test_a_constant_does_not_take_its_users_name(graph):
    ops.Identity(graph, 1, name="Constant")
    assert names(graph) == ["Constant_1", "Constant"]


def test_a_failed_construction_leaves_nothing(graph):
    stranger = placeholder(Graph())
    with refused("Add: cannot set y: node 'x' is in another graph"):
        ops.Add(graph, np.ones(2), stranger)
    with refused("FusedBatchNorm: epsilon must be a float, got 'small'"):
        ops.FusedBatchNorm(graph, np.ones(2), epsilon="small")
    with refused("the first argument of Add must be a Graph, got int", TypeError):
        ops.Add(1, 2)
    with refused("AddN: inputs must be a list of nodes, outputs or arrays, got int"):
        ops.AddN(graph, 1)
    assert len(graph) == 0


def test_the_wrong_kind_of_argument_is_named(graph):
    x = placeholder(graph)
    with refused(
        "the first argument of Add must be a Graph, got Placeholder", TypeError
    ):
        ops.Add(x, 1)
    with refused("add takes an op's class, got 'Add'", TypeError):
        graph.add("Add")
    with refused(f"accept takes an instance of a Visitor, got {Visitor}", TypeError):
        x.accept(Visitor)
    with refused("fetches must be a list, got dict", TypeError):
        Session(graph).run({"x": x})
    assert names(graph) == ["x"]


def test_attrs_are_validated_and_merged(graph):
    attrs = ops.FusedBatchNorm.Attrs(epsilon=0.5, is_training=False)
    node = ops.FusedBatchNorm(graph, attrs=attrs, is_training=True, name="n")
    assert node.attrs == attrs.IsTraining(True)
    with refused("node 'n' (FusedBatchNorm): epsilon must be a float, got None"):
        node.epsilon = None
    with refused(
        "node 'n' (FusedBatchNorm): attrs must be of type FusedBatchNorm.Attrs, got Add.Attrs"
    ):
        node.attrs = ops.Add.Attrs()
    with refused("FusedBatchNorm has no field 'epsilom' to set", AttributeError):
        node.epsilom = 1.0
    node.attrs = attrs
    assert (node.epsilon, node.is_training) == (0.5, False)


def test_a_tensor_attr_adopts_its_dtype_attr(graph):
    node = ops.Const(graph, value=1, dtype="float64")
    node.value = [2]
    assert node.value.dtype == np.float64


def test_list_outputs_follow_list_inputs(graph):
    x = placeholder(graph)
    node = ops.IdentityN(graph, [x, x], name="n")
    first, second = node.outputs.output
    user = ops.Identity(graph, second, name="user")
    with refused(
        "node 'n' (IdentityN): the change would remove output 'n:1', which 'user' uses"
    ):
        node.input = [1]
    assert (len(graph), node.arity) == (3, 2)
    user.drop()
    node.input = [x]
    assert node.outputs.output == [first]
    with refused("node 'user' (Identity): cannot set input: output 'n:1' was removed"):
        user.input = second


def test_names(graph):
    nodes = [ops.NoOp(graph), ops.NoOp(graph, name="NoOp_1"), ops.NoOp(graph)]
    assert names(nodes) == ["NoOp", "NoOp_1", "NoOp_2"]
    with refused("NoOp: the graph already has a node 'NoOp'"):
        ops.NoOp(graph, name="NoOp")
    with pytest.raises(ValueError, match="does not end like an output's"):
        nodes[0].name = "a:0"
    nodes[0].name = "first"
    assert names(graph)[0] == "first" and "NoOp" not in graph


@pytest.mark.parametrize("duplicate", [copy.copy, copy.deepcopy])
def test_a_node_cannot_be_copied(graph, duplicate):
    with pytest.raises(TypeError, match="can't be copied; copy the graph instead"):
        duplicate(ops.NoOp(graph))


def test_annotations(graph):
    node = ops.NoOp(graph)
    node.annot(3)
    node.annot("text")
    node.annot(4)
    assert (node.annot(int), node.annot(str), node.annot(float)) == (4, "text", None)
    node.annot(int, None)
    assert node.annot(int) is None
    with pytest.raises(TypeError, match="annot takes an instance to attach"):
        node.annot(int, 3)


def test_an_opaque_node_is_never_taken_for_a_known_op(graph):
    class Probe(ops.Visitor[str]):
        def visit_add(self, node):
            return "add"

        def fallback(self, node):
            return "other"

    node = OpaqueNode(graph, "Add", [None, 1], output_count=3)
    assert (node.name, node.opnum, node.arity) == ("Add", zlib.crc32(b"Add"), 2)
    assert node.accept(Probe()) == "other"
    with pytest.raises(NotImplementedError, match=r"no method for node 'Add' \(Add\)"):
        node.accept(Visitor())


def test_a_visitor_loads_no_op():
    code = (
        "import sys, opwright_tf as ops; ops.Visitor;"
        "print([m for m in ('opwright_tf._add', 'numba', 'dataclasses',"
        "'opwright_runtime.graph.passes') if m in sys.modules])"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "[]\n"


def test_two_libraries_share_a_graph(graph, workspace):
    workspace.add_scale_shift()
    workspace.write("specs/Add.yaml", "name: Add\ndeprecated: {note: Use none.}")
    mine = workspace.library()
    x = placeholder(graph, shape=[None, 2])
    node = mine.ScaleShift(graph, ops.Add(graph, x, 1), [3, 4], shift=1)
    result = ops.Mul(graph, node, 2)
    assert result.outputs.z.shape == (None, 2) and not verify(graph)
    assert run(result, {x: [[0, 1]]}) == [[8, 18]]

    class Bundled(ops.Visitor[str]):
        def visit_add(self, node):
            return "add"

        def fallback(self, node):
            return "other"

    class Both(Bundled, mine.Visitor[str]):
        def visit_scale_shift(self, node):
            return "mine"

    with pytest.warns(DeprecationWarning, match="Add is deprecated. Use") as caught:
        namesake = mine.Add(graph)
    assert caught[0].filename == __file__
    assert namesake.accept(Bundled()) == "other"
    assert [n.accept(Both()) for n in (node.x.node, node)] == ["add", "mine"]
