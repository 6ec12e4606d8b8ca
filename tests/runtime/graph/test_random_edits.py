"""After any edits, a graph agrees with itself and with a fresh copy."""

from contextlib import contextmanager

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

import opwright_tf as ops
from opwright_runtime import Graph, Session, errors
from opwright_runtime.graph import OpaqueNode, Use, passes, verify

picks = st.integers(0, 50)
shapes = st.sampled_from([None, [], [2], [3], [None]])


def has_cycle(graph):
    return any("cycle" in problem.message for problem in verify(graph))


class Edits(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.graph = Graph()
        self.session = Session(self.graph)
        ops.Const(self.graph, value=1, dtype="float32")

    def node(self, pick):
        nodes = list(self.graph) or [ops.NoOp(self.graph)]
        return nodes[pick % len(nodes)]

    def source(self, pick):
        outputs = [out for node in self.graph for out in self.graph.outputs_of(node)]
        choices = [*outputs, 2.0, None]
        return choices[pick % len(choices)]

    @contextmanager
    def all_or_nothing(self):
        before = str(self.graph)
        try:
            yield
        except errors.InvalidArgumentError:
            assert str(self.graph) == before

    @rule(shape=shapes, dtype=st.sampled_from(["float32", "int32"]))
    def add_placeholder(self, shape, dtype):
        ops.Placeholder(self.graph, dtype=dtype, shape=shape)

    @rule(cls=st.sampled_from([ops.Add, ops.Mul]), x=picks, y=picks)
    def add_binary(self, cls, x, y):
        with self.all_or_nothing():
            cls(self.graph, self.source(x), self.source(y))

    @rule(items=st.lists(picks, max_size=3), opaque=st.booleans())
    def add_list(self, items, opaque):
        sources = list(map(self.source, items))
        if opaque:
            OpaqueNode(self.graph, "Mystery", sources, output_count=2)
        else:
            ops.IdentityN(self.graph, sources)

    @rule(pick=picks, items=st.lists(picks, min_size=1, max_size=3), shape=shapes)
    def set_field(self, pick, items, shape):
        node, sources = self.node(pick), list(map(self.source, items))
        with self.all_or_nothing():
            if isinstance(node, ops.IdentityN):
                node.input = sources
            elif isinstance(node, ops.Add | ops.Mul):
                node.y = sources[0]
            elif isinstance(node, ops.Placeholder):
                node.shape = shape
            elif isinstance(node, OpaqueNode):
                node.output_count = len(items)

    @rule(pick=picks)
    def drop(self, pick):
        self.node(pick).drop()

    @rule(a=picks, b=picks)
    def toggle_control_edge(self, a, b):
        before, after = self.node(a), self.node(b)
        if before in self.graph.control_inputs(after):
            self.graph.remove_control_edge(before, after)
        else:
            self.graph.add_control_edge(before, after)

    @rule(a=picks, b=picks)
    def replace(self, a, b):
        old, new, had_cycle = self.node(a), self.node(b), has_cycle(self.graph)
        with self.all_or_nothing():
            self.graph.replace_uses(old, new)
        assert had_cycle or not has_cycle(self.graph)

    @rule(pick=picks)
    def remove(self, pick):
        node = self.node(pick)
        with self.all_or_nothing():
            self.graph.remove(node)

    @rule(pick=picks)
    def optimize(self, pick):
        node = self.node(pick)
        before = outcome(self.session, node.name)
        rewrites = [passes.fold_constants, passes.merge_common_subexpressions]
        passes.run_passes(self.graph, rewrites, [node])
        assert outcome(self.session, node.name) == before

    @invariant()
    def edges_agree(self):
        graph = self.graph
        slots = {Use(n, i): n.arg(i) for n in graph for i in range(n.arity) if n.arg(i)}
        outputs = [out for node in graph for out in graph.outputs_of(node)]
        assert {use: out for out in outputs for use in graph.uses(out)} == slots
        forward = {(a, b) for a in graph for b in graph.successors(a)}
        assert forward == {(a, b) for b in graph for a in graph.predecessors(b)}
        assert all(graph.node(node.name) is node for node in graph)

    @invariant()
    def nothing_is_stale(self):
        twin = self.graph.copy()
        if not has_cycle(twin):
            assert str(self.graph) == str(twin)
        for node in list(twin)[-2:]:
            assert outcome(self.session, node.name) == outcome(Session(twin), node.name)


def outcome(session, name):
    try:
        return repr(session.run([name]))
    except (errors.InvalidArgumentError, errors.UnimplementedError):
        return "refused"


TestEdits = Edits.TestCase
TestEdits.settings = settings(max_examples=60, stateful_step_count=30)
