"""Nothing that keeps a tensor shares memory that a caller can still write to."""

import mmap
import pickle

import numpy as np
import pytest

import opwright_tf as ops
from opwright_graphdef.messages import AttrValue
from opwright_graphdef.tensor_values import read_tensor, write_tensor
from opwright_runtime import Attrs, Func, Graph, Session
from opwright_runtime import library as rt
from opwright_runtime.graph import Constant

SIZE = 1024  # numpy copies a small array when it unpickles one


def read_only(array):
    view = array.view()
    view.flags.writeable = False
    return view


def unpickled(protocol):
    array = pickle.loads(pickle.dumps(np.ones(SIZE), protocol))
    return array, array


def locked_after_a_view():
    array, _ = unpickled(4)
    view = array[:]
    array.flags.writeable = False
    return array, view


def over(memory):
    array = np.frombuffer(memory)
    array[:] = 1
    return np.frombuffer(memoryview(memory).toreadonly()), array


def repeated():
    one = np.ones(1)
    return np.broadcast_to(one, SIZE), one


# Each gives an array of ones to pass, and one through which its memory can be changed.
SOURCES = {
    "pickle 4": lambda: unpickled(4),
    "pickle 5": lambda: unpickled(5),
    "read-only view": lambda: (read_only(array := np.ones(SIZE)), array),
    "read-only view of a pickle": lambda: (read_only(a := unpickled(4)[0]), a),
    "bytes of a pickle": lambda: (np.frombuffer((a := unpickled(4)[0]).base), a),
    "locked after a view": locked_after_a_view,
    "bytearray": lambda: over(bytearray(8 * SIZE)),
    "mmap": lambda: over(mmap.mmap(-1, 8 * SIZE)),
    "repeated": repeated,
}

TABLES = rt.Op(
    "Tables",
    ops.dialect,
    attrs=[
        rt.Attr("one", "tensor", default=0),
        rt.Attr("many", "list(tensor)", default=()),
    ],
)


class TableAttrs(Attrs, op=TABLES):
    one = rt.Field("one")
    many = rt.Field("many")

    def __init__(self, one, many):
        self._assign(one, many)


def set_attr(array):
    node = ops.Const(Graph(), value=0.0, dtype="float64")
    node.value = array
    return node.value


def replace_uses(array):
    node = ops.Identity(Graph(), np.zeros(1))
    node.graph.replace_uses(node.input, array)
    return node.input.node.value


KEEPERS = {
    "slot": lambda array: ops.Identity(Graph(), array).input.node.value,
    "attr": lambda array: ops.Const(Graph(), value=array, dtype="float64").value,
    "set attr": set_attr,
    "replacement": replace_uses,
    "Attrs": lambda array: TableAttrs(array, []).one,
    "list in Attrs": lambda array: TableAttrs(0, [array]).many[0],
    "Func": lambda array: Func("f", {"tables": [array]}).attrs["tables"][0],
}


@pytest.mark.parametrize("source", SOURCES)
def test_a_kept_tensor_is_out_of_the_callers_reach(source):
    array, writable = SOURCES[source]()
    kept = {name: keep(array) for name, keep in KEEPERS.items()}
    writable[:] = 0
    assert not array.any()
    assert {name: a.sum() for name, a in kept.items()} == dict.fromkeys(kept, SIZE)
    for tensor in kept.values():
        with pytest.raises(ValueError, match="WRITEABLE"):
            tensor.flags.writeable = True


def test_a_pickle_does_not_keep_the_callers_buffers():
    graph, ones = Graph(), np.ones(SIZE)
    Constant(graph, ones, name="ones")
    buffers = []
    things = graph, TableAttrs(ones, []), Func("f", {"table": ones})
    data = pickle.dumps(things, 5, buffer_callback=buffers.append)
    memories = [bytearray(buffer) for buffer in buffers]
    graph, attrs, func = pickle.loads(data, buffers=memories)
    assert memories
    for memory in memories:
        memory[:] = bytes(len(memory))
    for array in (*Session(graph).run(["ones"]), attrs.one, func.attrs["table"]):
        assert array.sum() == SIZE


def test_a_files_weights_and_a_graphs_own_are_not_copied():
    message = AttrValue().tensor
    write_tensor(np.arange(6.0).reshape(2, 3), message)
    stored = read_tensor(message)
    first = Constant(Graph(), stored)
    assert np.shares_memory(first.value, stored)
    assert np.shares_memory(Constant(Graph(), first.value).value, stored)
    assert not np.shares_memory(Constant(Graph(), stored[0]).value, stored)
