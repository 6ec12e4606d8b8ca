"""A pass that rewrites an inference FusedBatchNorm into a Mul and an Add."""

from collections.abc import Collection

import numpy as np

import opwright_tf as ops
from opwright_runtime import Graph, Node, Session
from opwright_runtime.graph.passes import remove_dead_nodes, run_passes


def fold_batch_norm(graph: Graph, keep: Collection[Node]) -> bool:
    changed = False
    for node in graph:
        if not isinstance(node, ops.FusedBatchNorm) or node.is_training:
            continue
        y, *statistics = node.outputs
        if node in keep or any(map(graph.uses, statistics)) or y.shape is None:
            continue
        slots = (node.scale, node.offset, node.mean, node.variance)
        values = [graph.infer(slot).value for slot in slots if slot]
        constants = [value for value in values if value is not None]
        if len(constants) < 4 or not set(keep).isdisjoint(s.node for s in slots if s):
            continue  # not constant, or it may be fed
        scale, offset, mean, variance = constants
        factor = scale / np.sqrt(variance + node.epsilon)
        trailing_axes = len(y.shape) - 2 if node.data_format == "NCHW" else 0
        per_channel = (-1,) + (1,) * trailing_axes
        scaled = ops.Mul(graph, node.x, factor.reshape(per_channel))
        shifted = ops.Add(graph, scaled, (offset - mean * factor).reshape(per_channel))
        for before in graph.control_inputs(node):
            graph.add_control_edge(before, scaled)
        graph.replace_uses(node, shifted)
        graph.remove(node)
        shifted.name = node.name
        changed = True
    return changed


def main() -> None:
    graph = Graph()
    image = ops.Placeholder(graph, dtype="float32", shape=[None, 4, 4, 2], name="image")
    norm = ops.FusedBatchNorm(
        graph, image, [2, 3], [0.5, -1], [1, 2], [4, 9], is_training=False, name="norm"
    )
    result = ops.Relu(graph, norm, name="result")
    pixels = np.random.default_rng(0).normal(size=(3, 4, 4, 2)).astype("float32")
    session = Session(graph)
    (before,) = session.run([result], {image: pixels})
    print(f"Before:\n{graph}\n")

    run_passes(graph, [fold_batch_norm, remove_dead_nodes], keep=[image, result])

    (after,) = session.run([result], {image: pixels})
    print(f"After:\n{graph}\n")
    print(f"Largest difference: {np.abs(after - before).max():.1e}")
    np.testing.assert_allclose(after, before, atol=1e-5)


if __name__ == "__main__":
    main()
