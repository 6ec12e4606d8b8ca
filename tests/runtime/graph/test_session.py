import threading
import time
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import Session, errors, override_kernels
from opwright_runtime.graph import OpaqueNode, verify
from tests.runtime.graph.helpers import (
    dequeue,
    enqueue,
    int_queue,
    names,
    placeholder,
    refused,
    run,
)


def ran(graph, fetches, feeds=None):
    session, nodes = Session(graph), []
    session.run(fetches, feeds, on_step=lambda node, seconds: nodes.append(node))
    return names(nodes)


def test_each_kind_of_fetch(graph):
    y = ops.Add(graph, 1, 2, name="y")
    fetches = [y, y.outputs.z, "y:0", "y", ops.NoOp(graph), "NoOp"]
    assert Session(graph).run(fetches) == [3, 3, 3, 3, None, None]
    assert Session(graph).run("y:0") == [3]
    with refused("a fetch must be an output, a node or a name, got list", TypeError):
        Session(graph).run([[y]])


def test_feeds_cut_the_graph(graph):
    x = placeholder(graph)
    pair = ops.IdentityN(graph, [ops.Neg(graph, x, name="neg"), 5.0], name="pair")
    total = ops.Add(graph, *pair.outputs.output, name="total")
    graph.add_control_edge(x, total)
    assert run(total, {x: 1, "pair:1": 10}) == 9
    assert ran(graph, [total], {x: 0, "neg": 1}) == ["pair", "total"]


def test_bad_feeds(graph):
    x = placeholder(graph, shape=[None, 2])
    prefix = "node 'x' (Placeholder): the feed for 'x:0' must"
    with refused(f"{prefix} be float32, got float64"):
        run(x, {x: np.ones((1, 2))})
    with refused(f"{prefix} have shape [?, 2], got [2]"):
        run(x, {x: [1, 2]})
    with refused("'x:0' is fed twice"):
        run(x, {x: 1, "x:0": 1})
    with refused("node 'x' (Placeholder): it must be fed, as must 'y'"):
        run(ops.Add(graph, x, placeholder(graph, "y")))


def test_a_default_serves_until_fed(graph):
    node = ops.PlaceholderWithDefault(graph, [1], shape=[None], name="p")
    assert (run(node), run(node, {node: [2, 3]})) == ([1], [2, 3])
    node.shape = [2]
    with refused(
        "node 'p' (PlaceholderWithDefault): input must have shape [2], got [1]"
    ):
        run(node)


def test_results_are_the_callers_own(graph):
    x, fed = placeholder(graph), np.ones(2, "float32")
    constant = ops.Const(graph, value=[1, 1], dtype="float32")
    product = ops.Mul(graph, x, constant)
    fetches = [x, ops.Identity(graph, x), constant, product, product]
    session = Session(graph)
    for _ in range(2):
        for array in session.run(fetches, {x: fed}):
            assert array.tolist() == [1, 1]
            array[:] = 7


def test_an_intermediate_is_freed_after_its_last_use(graph):
    made, alive = [], []

    def negate(x):
        alive.append(sum(reference() is not None for reference in made))
        result = -x
        made.append(weakref.ref(result))
        return result

    last = np.ones(3)
    for _ in range(5):
        last = ops.Neg(graph, last)
    with override_kernels({ops.Neg: negate}):
        run(last)
    assert alive == [0, 1, 1, 1, 1]


def test_plans_follow_edits_and_overrides(graph):
    node, session = ops.Add(graph, 1, 2), Session(graph)
    assert session.run([node]) == [3]
    for kernel, wanted in ((np.subtract, -1), (np.multiply, 2)):
        with override_kernels({ops.Add: kernel}):
            assert session.run([node]) == [wanted]
    node.y.node.value = 10
    assert session.run([node]) == [11]


def test_checks_repeat_only_when_what_they_read_changes(graph, monkeypatch):
    x, axis = placeholder(graph), placeholder(graph, "axis", "int32")
    total, session = ops.Sum(graph, x, axis, name="sum"), Session(graph)
    checks, check = [], ops.Sum._op.check
    monkeypatch.setattr(
        ops.Sum._op, "check", lambda *args: checks.append(1) or check(*args)
    )
    for rows, along, count in [(1, 0, 1), (1, 0, 1), (2, 0, 2), (2, 1, 3), (2, 1, 3)]:
        session.run([total], {x: [[1, 2]] * rows, axis: along})
        assert len(checks) == count
    with pytest.raises(errors.InvalidArgumentError, match=r"^node 'sum' \(Sum\): .*2"):
        session.run([total], {x: [[1, 2]] * 2, axis: 2})


def test_errors_name_the_node(graph):
    with refused("node 'Add' (Add): input y is empty"):
        run(ops.Add(graph, 1))
    with refused(
        "node 'Const' (Const): value must be int8, as dtype says, got float64"
    ):
        run(ops.Const(graph, value=np.ones(1), dtype="int8"))
    with (
        override_kernels({ops.Neg: lambda x: {}["key"]}),
        refused("node 'Neg' (Neg): KeyError: 'key'", errors.InternalError),
    ):
        run(ops.Neg(graph, 1))


def test_every_missing_op_is_listed_at_once(graph, workspace):
    workspace.write("specs/Idle.yaml", "name: Idle\noutputs: {y: {dtype: float32}}")
    idle = workspace.library().Idle(graph)
    opaque = [OpaqueNode(graph, opcode) for opcode in ("Foo", "Bar", "Foo")]
    total = ops.AddN(graph, [idle, *opaque])
    with refused(
        "the run needs ops that no library defines: Bar ('Bar'), Foo ('Foo' and 1 more)"
        "; and ops that have no kernel: Idle ('Idle')",
        errors.UnimplementedError,
    ):
        run(total)
    with override_kernels({type(idle): lambda: np.float32(1)}):
        assert run(total, dict.fromkeys(opaque, 2.0)) == 7


def test_a_cycle_is_refused_only_if_needed(graph):
    a = ops.Identity(graph, name="a")
    a.input = b = ops.Neg(graph, a, name="b")
    with refused(
        "the run needs a loop, which a session can't run: "
        "there is a cycle through 'a', 'b'"
    ):
        run(b)
    assert run(b, {a: 1}) == -1


def test_optional_inputs_and_outputs(graph, workspace):
    workspace.write(
        "specs/Maybe.yaml",
        """
        name: Maybe
        inputs:
          x: {dtype: int32, optional: true}
          y: {dtype: int32}
        outputs:
          same: {dtype: int32, optional: true}
          total: {dtype: int32}
        kernel: maybe:maybe
        """,
    )
    workspace.write("maybe.py", "def maybe(x, y): return x, y if x is None else x + y")
    maybe = workspace.library().Maybe
    first = maybe(graph, y=1)
    second = maybe(graph, first.outputs.same, 2)
    assert not verify(graph)
    assert Session(graph).run([*first.outputs, *second.outputs]) == [None, 1, None, 2]
    with refused("node 'Neg' (Neg): x is required, but comes from an absent output"):
        run(ops.Neg(graph, first.outputs.same))


def test_only_the_live_branch_runs(graph):
    flag = placeholder(graph, "flag", "bool")
    no, yes = ops.Switch(graph, 3, flag, name="switch").outputs
    pivot = ops.Identity(graph, no, name="pivot")
    group = ops.NoOp(graph, name="group")
    seven = ops.Const(graph, value=7, dtype="int32", name="seven")
    graph.add_control_edge(pivot, group)
    graph.add_control_edge(group, seven)
    negated = ops.Neg(graph, yes, name="neg")
    merge = ops.Merge(graph, [seven, negated], name="merge")
    graph.add_control_edge(group, merge)
    session = Session(graph)
    assert session.run([*merge.outputs, group], {flag: True}) == [-3, 1, None]
    assert session.run(merge.outputs, {flag: False}) == [7, 0]
    assert ran(graph, [merge], {flag: True}) == ["switch", "neg", "merge"]
    with refused(
        "node 'Merge' (Merge): cannot fetch 'Merge:0': its branch was not taken"
    ):
        run(ops.Merge(graph, [pivot, seven]), {flag: True})


def test_a_direct_switch_gives_none_for_the_other_output():
    assert ops.switch(1, True) == (None, 1)
    assert ops.switch(1, False) == (1, None)


def test_stateful_nodes_run_in_order_of_creation(graph):
    queue = int_queue(graph)
    puts = [enqueue(queue, value) for value in (0, 2, 3)]
    puts[0].components = [ops.Identity(graph, 1)]
    takes = [dequeue(queue) for _ in puts]
    assert Session(graph).run([*takes[::-1], *puts[::-1]])[:3] == [3, 2, 1]
    graph.add_control_edge(puts[2], puts[1])
    assert Session(graph).run([*takes, *puts])[:3] == [1, 3, 2]


@pytest.mark.parametrize(("shared_name", "seen"), [("", 0), ("shared", 1)])
def test_a_queue_belongs_to_its_session_unless_named(graph, shared_name, seen):
    queue = int_queue(graph, shared_name=shared_name)
    first = Session(graph)
    first.run([enqueue(queue, 1)])
    size = ops.QueueSizeV2(graph, queue)
    assert (first.run([size]), Session(graph).run([size])) == ([1], [seen])


def test_state_restarts_when_attrs_change(graph):
    node = ops.RandomUniform(graph, [2], dtype="float32", seed=1)
    session = Session(graph)
    assert session.run([node])[0].tolist() != session.run([node])[0].tolist()
    node.seed = 2
    assert session.run([node])[0].tolist() == run(node)


def test_a_producer_and_a_consumer_share_a_session(graph):
    x, queue = placeholder(graph, dtype="int32"), int_queue(graph, capacity=2)
    put, take = enqueue(queue, x), dequeue(queue)
    with ThreadPoolExecutor(1) as threads, Session(graph) as session:
        threads.submit(lambda: [session.run([put], {x: n}) for n in range(50)])
        assert [session.run([take], timeout=60)[0] for _ in range(50)] == [*range(50)]


def test_closing_releases_a_blocked_run(graph):
    queue = int_queue(graph)
    take, session, started = dequeue(queue), Session(graph), threading.Event()
    with ThreadPoolExecutor(1) as threads:
        blocked = threads.submit(
            session.run, [take], timeout=60, on_step=lambda *_: started.set()
        )
        started.wait(60)
        session.close()
        assert isinstance(blocked.exception(), errors.CancelledError)
    with refused("the session is closed", errors.CancelledError):
        session.run([queue])


def test_timeouts(graph):
    queue, session = int_queue(graph), Session(graph)
    take = dequeue(queue)
    with pytest.raises(errors.DeadlineExceededError, match="^node 'QueueDequeueV2'"):
        session.run([take], timeout=0.01)
    with refused("timeout must be 0 or more seconds, got -1"):
        session.run([take], timeout=-1)
    with override_kernels({ops.Neg: lambda x: time.sleep(0.02) or -x}):
        late = ops.Identity(graph, ops.Neg(graph, 1), name="late")
        with refused(
            "node 'late' (Identity): the run's timeout has passed",
            errors.DeadlineExceededError,
        ):
            session.run([late], timeout=0.01)
        session.run([enqueue(queue, 5)], timeout=float("inf"))
        late.input.node.x = take
        assert session.run([late], timeout=0.01) == [-5]
