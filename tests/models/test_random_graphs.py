"""`optimize` never changes a result."""

from hypothesis import given, settings
from hypothesis import strategies as st

import opwright_models as models
from opwright_runtime.graph import Constant
from tests.models.building import Network, op_counts

# Every axis has one size, so that a fold along the wrong axis would go through.
SHAPE = (4, 4, 4, 4)
OPERAND_SHAPES = [(), (4,), (4, 1), (4, 1, 1), (1, 1, 1, 4), (1, 4, 1, 1), (4, 4)]
FORMATS = st.sampled_from(["NHWC", "NCHW"])


class Builder:
    def __init__(self, draw):
        self.draw = draw
        self.net = Network(SHAPE)
        self.tensors = [self.net.x]
        self.constants = {}
        self.statistics = []

    def pick(self, items):
        return self.draw(st.sampled_from(items))

    def constant(self, *shape):
        if shape not in self.constants or self.draw(st.booleans()):
            value = Constant(self.net.graph, self.net.values(*shape))
            self.constants[shape] = self.net.op("Identity", value)
        return self.constants[shape]

    def conv(self, x):
        opcode, depth = self.pick([("Conv2D", 4), ("DepthwiseConv2dNative", 1)])
        weights = self.constant(1, 2, 4, depth)
        return self.net.conv(x, weights, opcode, data_format=self.draw(FORMATS))

    def norm(self, x):
        norm = self.net.norm(
            x,
            data_format=self.draw(FORMATS),
            is_training=self.pick([False, False, True]),
            epsilon=0.1,
        )
        self.statistics.append(norm.outputs.batch_mean)
        return norm

    def bias(self, x):
        data_format = self.draw(FORMATS)
        return self.net.op("BiasAdd", x, self.constant(4), data_format=data_format)

    def arithmetic(self, x):
        pair = self.draw(
            st.permutations([x, self.constant(*self.pick(OPERAND_SHAPES))])
        )
        return self.net.op(self.pick(["Mul", "AddV2", "Sub"]), *pair)

    def unary(self, x):
        return self.net.op(self.pick(["Identity", "StopGradient", "Relu"]), x)

    def join(self, x):
        return self.net.op("AddV2", x, self.pick([*self.tensors, *self.statistics]))

    def reshape(self, x):
        return self.net.op("Reshape", x, self.net.op("Shape", self.pick(self.tensors)))

    def wait(self, x):
        identity = self.net.op("Identity", x)
        self.net.graph.add_control_edge(self.pick(self.tensors), identity)
        return identity

    def branch(self, x):
        default = self.draw(st.booleans())
        flag = self.net.op("PlaceholderWithDefault", default, shape=[])
        if self.draw(st.booleans()):
            self.net.feeds[flag.name] = not default
        sides = [self.step(side) for side in self.net.op("Switch", x, flag).outputs]
        self.statistics.clear()  # those of a branch may be dead
        return self.net.op("Merge", sides)

    def step(self, x):
        steps = [self.conv, self.norm, self.arithmetic] * 3
        steps += [self.bias, self.unary, self.reshape, self.wait]
        return self.pick(steps)(x)

    def build(self):
        x = self.conv(self.net.x)
        for _ in range(self.draw(st.integers(1, 8))):
            self.tensors.append(x)
            x = self.pick([self.step] * 4 + [self.join, self.branch])(x)
        inner = [*self.tensors[1:], *self.constants.values()]
        for fed in self.draw(st.lists(st.sampled_from(inner), max_size=1)):
            output = self.net.graph.output(fed)
            shape = [size or 4 for size in output.shape]
            self.net.feeds[output.name] = self.net.values(*shape)
        others = st.lists(st.sampled_from([*inner, *self.statistics]), max_size=2)
        return [x, *self.draw(others)]


@settings(max_examples=100)
@given(st.data())
def test_optimize_never_changes_a_result(tmp_path_factory, data):
    builder = Builder(data.draw)
    outputs, net = builder.build(), builder.net
    names = [net.graph.output(output).name for output in outputs]
    small = net.optimized(*names, tolerance=1e-4)

    path = tmp_path_factory.getbasetemp() / "random.pb"
    models.save(small, path)
    net.graph = models.load(path)
    assert op_counts(net.optimized(*names)) == op_counts(small)
