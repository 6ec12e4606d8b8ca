"""Small graphs and graph files for the tests."""

from collections import Counter

import numpy as np

import opwright_models as models
import opwright_tf as ops
from opwright_runtime import Graph, Session

FLOAT = "type: DT_FLOAT"


def node(name, op, *inputs, extra="", **attrs):
    """A NodeDef as text. Each attr is the text of an AttrValue."""
    parts = [f'name: "{name}" op: "{op}"', *(f'input: "{text}"' for text in inputs)]
    parts += [f'attr {{ key: "{k}" value {{ {v} }} }}' for k, v in attrs.items()]
    return f"node {{ {' '.join(parts)} {extra} }}\n"


def const(name, shape, values, *inputs):
    dims = " ".join(f"dim {{ size: {size} }}" for size in shape)
    tensor = f"tensor {{ dtype: DT_FLOAT tensor_shape {{ {dims} }} {values} }}"
    return node(name, "Const", *inputs, dtype=FLOAT, value=tensor)


X = node("x", "Placeholder", dtype=FLOAT)
LOOP = (
    X
    + node("enter", "Enter", "x", T=FLOAT, frame_name='s: "loop"')
    + node("merge", "Merge", "enter", "next", T=FLOAT, N="i: 2")
    + const("limit", [], "float_val: 9", "^merge")
    + node("less", "Less", "merge", "limit", T=FLOAT)
    + node("go", "LoopCond", "less")
    + node("switch", "Switch", "merge", "go", T=FLOAT)
    + node("body", "Identity", "switch:1", T=FLOAT)
    + node("double", "Add", "body", "body", T=FLOAT)
    + node("next", "NextIteration", "double", T=FLOAT)
    + node("exit", "Exit", "switch", T=FLOAT)
)


def load_text(folder, text, **options):
    (folder / "graph.pbtxt").write_text(text)
    return models.load(folder / "graph.pbtxt", **options)


def op_counts(graph):
    return Counter(n.opcode for n in graph if n.opcode not in ("Const", "Placeholder"))


class Network:
    """A graph with an input `x`, and seeded values for its weights."""

    def __init__(self, shape=(2, 4, 4, 4), dtype="float32"):
        self.graph = Graph()
        self.dtype = dtype
        self.rng = np.random.default_rng(0)
        self.x = ops.Placeholder(self.graph, dtype=dtype, shape=shape, name="x")
        self.feeds = {"x:0": self.values(*(size or 2 for size in shape))}

    def values(self, *shape):
        return self.rng.uniform(-1, 1, shape).astype(self.dtype)

    def op(self, opcode, *inputs, **attrs):
        return getattr(ops, opcode)(self.graph, *inputs, **attrs)

    def conv(self, x, weights=None, opcode="Conv2D", **attrs):
        weights = self.values(2, 2, 4, 4) if weights is None else weights
        return self.op(opcode, x, weights, strides=[1] * 4, padding="SAME", **attrs)

    def statistics(self, channels=4):
        return self.rng.uniform(0.5, 2, (4, channels)).astype("float32")

    def norm(self, x, channels=4, **attrs):
        attrs = {"is_training": False, **attrs}
        return self.op("FusedBatchNormV3", x, *self.statistics(channels), **attrs)

    def optimized(self, *outputs, tolerance=1e-5):
        """The optimised graph, once it has given the same results as this one."""
        names = [self.graph.output(output).name for output in outputs]
        text = str(self.graph)
        before = Session(self.graph).run(names, self.feeds)
        small = models.optimize(self.graph, inputs=list(self.feeds), outputs=names)
        assert str(self.graph) == text
        for graph, allowed in ((small, tolerance), (self.graph, 0)):
            after = Session(graph).run(names, self.feeds)
            for got, want in zip(after, before, strict=True):
                scale = np.abs(want[np.isfinite(want)]).max(initial=1)
                np.testing.assert_allclose(got, want, 0, allowed * scale, strict=True)
        return small
