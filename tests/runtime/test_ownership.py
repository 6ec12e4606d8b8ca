"""A result is the caller's own, and is copied only if it might not be."""

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import Graph, Session, vjp
from opwright_runtime.graph import Constant
from tests.workspace import Workspace

SPECS = {
    "One": "outputs: {y: {dtype: float32, shape: [N]}}\ngradient: {x: 'lib.one(x, how=how)'}",
    "Two": "outputs: {y: {dtype: float32, shape: [N]}, z: {dtype: float32, shape: [N]}}",
}
KERNELS = """
import numpy as np

kept, addresses = [], []

def one(x, *, how):
    y = np.ones(len(x), "float32")
    addresses.append(y.ctypes.data)
    kept.append({"array": y, "base": y, "view": y[:]}.get(how))
    if how == "buffer":
        kept.append(bytearray(y.tobytes()))
        y = np.frombuffer(kept[-1], "float32")
        addresses[-1] = y.ctypes.data
    return y[:] if how in ("base", "fresh view") else y

def two(x, *, how):
    y = one(x, how=how)
    result = y, (y if how == "twice" else y + 0)
    kept.append(result if how == "tuple" else None)
    return result
"""
KEPT = ["array", "base", "view", "buffer"]


@pytest.fixture(scope="module")
def own(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("ownership")) as workspace:
        for name, text in SPECS.items():
            workspace.write(
                f"specs/{name}.yaml",
                f"name: {name}\n{text}\ninputs: {{x: {{dtype: float32, shape: [N]}}}}\n"
                f"attrs: {{how: {{type: string}}}}\nkernel: own_kernels:{name.lower()}",
            )
        workspace.write("own_kernels.py", KERNELS)
        yield workspace.library("own_ops")


def in_session(own, x, how):
    graph = Graph()
    return Session(graph).run([own.One(graph, Constant(graph, x), how=how)])[0]


WAYS = {
    "function": lambda own, x, how: own.one(x, how=how),
    "several outputs": lambda own, x, how: own.two(x, how=how).y,
    "session": in_session,
    "vjp": lambda own, x, how: vjp(own.one, {"x": x}, {}, how=how)["x"],
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("how", [*KEPT, "fresh", "fresh view"])
def test_only_what_a_kernel_can_still_reach_is_copied(own, way, how):
    # Repeated sizes get one kind of shortcut, and new sizes another.
    for size in [3] * 6 + [*range(4, 16)]:
        y = WAYS[way](own, np.zeros(size, "float32"), how)
        address = __import__("own_kernels").addresses[-1]
        assert (y.ctypes.data != address) == (how in KEPT) and y.tolist() == [1] * size


@pytest.mark.parametrize("how", ["tuple", "twice"])
def test_results_share_nothing_with_a_kept_tuple_or_each_other(own, how):
    for _ in range(6):
        y, z = own.two(np.zeros(3, "float32"), how=how)
        others = [z, *(__import__("own_kernels").kept[-1] or ())]
        assert not any(np.shares_memory(y, other) for other in others)


def test_a_bundled_op_returns_no_view_of_its_input():
    x = np.ones((2, 2), "float32")
    assert not any(np.shares_memory(ops.reshape(x, [4]), x) for _ in range(6))
