"""Rules in a generated library: direct calls, repeated ones, graphs and sessions."""

import numpy as np
import pytest

from opwright_runtime import Graph, Session, TensorInfo, errors, infer, override_kernels
from opwright_runtime.graph import Constant, verify
from opwright_runtime.graph.passes import (
    fold_constants,
    merge_common_subexpressions,
    run_passes,
)
from tests.workspace import Workspace

SPECS = {
    "Take": """
        inputs:
          table: {dtype: float32, shape: [V]}
          ids: {dtype: int64, shape: [S], values: {minimum: 0, maximum: V - 1}}
        outputs: {rows: {dtype: float32, shape: [S]}}
    """,
    "Share": """
        inputs:
          p: {dtype: T, values: {exclusive_minimum: 0, maximum: 0.1}}
        attrs: {T: {type: dtype, choices: [floats]}}
    """,
    "Positive": """
        inputs: {x: {dtype: float32, shape: [N]}}
        outputs:
          at: {dtype: int64, shape: [K]}
          padded: {dtype: float32, shape: [K + 1], optional: true, when: pad}
        attrs: {pad: {type: bool, default: false}}
        dynamic: {K: {maximum: N}}
    """,
    "Double": "inputs: {x: {dtype: float32, mutable: true}}",
    "Copy": """
        inputs: {x: {dtype: float32}}
        outputs: {y: {dtype: float32, shape: x.shape}}
    """,
    "Echo": """
        inputs: {x: {dtype: float32}}
        outputs: {text: {dtype: string, shape: []}}
        attrs:
          axes: {type: list(int), default: [-1], axis_of: x, maximum: 2}
          value: {type: number, default: 1}
          pair: {type: list(int), default: [1, 1], length: 2}
          p: {type: float, default: 0, minimum: 0, exclusive_maximum: 1}
    """,
    "Halves": """
        inputs: {xs: {dtype: float32, count: N, shapes: "[xs[0].shape[:1] + x.shape[1:] for x in xs]"}}
        outputs: {ys: {dtype: float32, count: N, shapes: "[x.shape[1:] for x in xs]"}}
        attrs: {N: {type: int, minimum: 1, maximum: 3}}
    """,
    "_limited": """
        inputs: {x: {dtype: float32, shape: {by: mode, cases: {a: [N], b: [N, N]}}}}
        attrs: {mode: {type: string, choices: [a, b], default: a}}
        let: {least: 1, most: 9}
        requires: [N >= least]
    """,
    "Limited": """
        extends: _limited
        inputs: {x: {shape: {cases: {b: [N, 2]}}}}
        let: {most: 3}
        requires: [{that: N <= most, else: too long, raises: UnimplementedError}]
    """,
}
KERNELS = """
import numpy as np
take = lambda table, ids: table[ids]
share = lambda p: None
limited = lambda x, *, mode: None
copy = lambda x: x
halves = lambda xs: [x[0] for x in xs]
echo = lambda x, *, axes, value, pair, p: repr((axes, value)).encode()
def positive(x, *, pad):
    return np.flatnonzero(x > 0), np.append(x[x > 0], x[:1]) if pad else None
def double(x):
    x *= 2
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("rules")) as workspace:
        for name, text in SPECS.items():
            spec = workspace.write(f"specs/{name}.yaml", text)
            head = f"name: {name}\nkernel: rule_kernels:{name.lower()}\n"
            spec.write_text(head * (name[0] != "_") + spec.read_text())
        workspace.write("rule_kernels.py", KERNELS)
        yield workspace.library("rule_ops")


def floats(*values):
    return np.array(values, "float32")


def test_values_are_checked_on_every_call(ops):
    table, graph = floats(5, 6, 7), Graph()
    ids = Constant(graph, np.array([0, 0]))
    node, session = ops.Take(graph, table, ids), Session(graph)
    calls = (lambda i: ops.take(table, i), lambda i: session.run([node], {ids: i})[0])
    for call in calls:
        for _ in range(6):
            assert call(np.array([2, 0])).tolist() == [7, 5]
        for wrong in (3, -1):
            with pytest.raises(errors.InvalidArgumentError, match=f"2, got {wrong}"):
                call(np.array([0, wrong]))


@pytest.mark.parametrize("dtype", ["float16", "bfloat16", "float32", "float64"])
def test_a_bound_on_floats(ops, dtype):
    ops.share(np.array([0.1], dtype))
    ops.share(np.array([], dtype))
    for wrong in (0, 0.11, np.nan):
        with pytest.raises(
            errors.InvalidArgumentError, match="more than 0 and at most"
        ):
            ops.share(np.array([0.05, wrong], dtype))


def test_dynamic_sizes_and_when(ops):
    for _ in range(6):
        at, padded = ops.positive(floats(1, -1, 3), pad=True)
        assert (at.tolist(), padded.tolist()) == ([0, 2], [1, 3, 1])
    assert ops.positive(floats(1)).padded is None
    assert ops.Positive(Graph(), floats(1, 2)).outputs.at.shape == (None,)
    assert ops.Positive(Graph(), floats()).outputs.at.shape == (0,)


@pytest.mark.parametrize(
    ("pad", "lengths", "message"),
    [
        (False, (3, None), "at has K = 3, but its maximum is 2"),
        (True, (1, 1), r"padded must have shape \[K \+ 1\] with K = 1"),
        (True, (1, None), "an array for padded, since pad is True"),
        (False, (1, 2), "None for padded, since pad is False"),
    ],
)
def test_a_kernel_is_held_to_them(ops, pad, lengths, message):
    def kernel(x, *, pad):
        return np.arange(lengths[0]), lengths[1] and np.ones(lengths[1], "float32")

    graph = Graph()
    node = ops.Positive(graph, floats(1, 2), pad=pad)
    with override_kernels({ops.Positive: kernel}):
        with pytest.raises(errors.InternalError, match=message):
            ops.positive(floats(1, 2), pad=pad)
        with pytest.raises(errors.InternalError, match=message):
            Session(graph).run([node])


def test_a_mutable_input_is_the_callers_array(ops):
    x = floats(1, 10, 1, 10)
    for _ in range(6):
        assert ops.double(x[::2]) is None
    assert x.tolist() == [64, 10, 64, 10]
    for lost in ([1.0], 1.0, np.float32(1), x.astype(">f4"), np.broadcast_to(x[:2], 2)):
        with pytest.raises(errors.InvalidArgumentError, match="changed in place"):
            ops.double(lost)


def test_a_session_changes_no_constant_or_feed(ops):
    graph, fed = Graph(), floats(5)
    x = Constant(graph, floats(1))
    before = ops.Copy(graph, x)
    change = ops.Double(graph, x)
    after = ops.Copy(graph, x)
    assert graph.infer(after).value is None and graph.is_stateful(change)
    keep = [ops.Copy(graph, after), change, ops.Copy(graph, before)]
    run_passes(graph, [fold_constants, merge_common_subexpressions], keep)
    session = Session(graph)
    for _ in range(2):
        assert session.run(keep) == [2, None, 1]
        assert session.run(keep, {x: fed}) == [10, None, 5]
    assert fed == 5 and x.value == 1


def test_a_session_changes_nothing_through_a_view(ops):
    graph, fed = Graph(), floats(5)
    x = Constant(graph, floats(1))
    view = ops.Copy(graph, x)
    assert Session(graph).run([view, ops.Double(graph, view), x], {x: fed}) == [
        10,
        None,
        5,
    ]
    assert fed == 5


def test_the_kernel_gets_axes_from_the_front(ops):
    x = np.ones((1, 1, 1), "float32")
    assert ops.echo(x, axes=[-1, 0]) == b"((2, 0), 1)"
    with pytest.raises(errors.InvalidArgumentError, match=r"axes must be in \[-3, 3\)"):
        ops.echo(x, axes=[3])
    node = ops.Echo(Graph(), x)
    assert node.graph.attrs_of(node, inferred=True)["axes"] == (-1,)


def test_a_number_is_kept_as_given(ops):
    for _ in range(5):
        for value in (1, 1.0, True, 1 + 0j):
            assert ops.echo([1], value=value) == f"((0,), {value!r})".encode()
    assert ops.Echo.Attrs(value=np.float32(2)).value.hex() == (2.0).hex()
    assert ops.Echo.Attrs(value=True) != ops.Echo.Attrs(value=1)


@pytest.mark.parametrize(
    ("attrs", "message"),
    [
        ({"p": 1}, "p must be at least 0 and less than 1, got 1"),
        ({"p": np.nan}, "p must be at least 0 and less than 1, got nan"),
        ({"pair": [1]}, "pair must be a list of 2, got [1]"),
        ({"axes": [0, 0, 0]}, "axes must be a list of at most 2, got [0, 0, 0]"),
        ({"value": "1"}, "value must be a number, got '1'"),
    ],
)
def test_an_attr_is_checked_when_it_is_set(ops, attrs, message):
    with pytest.raises(errors.InvalidArgumentError) as caught:
        ops.Echo.Attrs(**attrs)
    assert str(caught.value) == f"Echo: {message}"


def test_a_shape_for_each_tensor_of_a_list(ops):
    a, b = TensorInfo("float32", (2, 3)), TensorInfo("float32", (None, 4, 5))
    assert [y.shape for y in infer(ops.Halves, {"xs": [a, b]})["ys"]] == [(3,), (4, 5)]
    with pytest.raises(
        errors.InvalidArgumentError, match=r"xs\[1\] must have shape \[2\]"
    ):
        infer(ops.halves, {"xs": [a, floats(1)]})
    with pytest.raises(
        errors.InvalidArgumentError, match="hold at most 3|and at most 3"
    ):
        ops.halves([floats(1)] * 4)


def test_rules_merge_in_a_family(ops):
    ops.limited(np.ones((3, 2), "float32"), mode="b")
    with pytest.raises(errors.InvalidArgumentError, match="N >= least doesn't hold"):
        ops.limited(floats())
    with pytest.raises(errors.UnimplementedError) as caught:
        ops.limited(floats(1, 2, 3, 4))
    assert str(caught.value) == (
        "Limited: N <= most doesn't hold, with N = 4 (from x) and most = 3; too long"
    )
    graph = Graph()
    ops.Limited(graph, floats())
    assert "doesn't hold" in verify(graph)[0].message
