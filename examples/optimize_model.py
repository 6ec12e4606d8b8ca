"""Build a small network, save it, load it, fold its batch norm and run it."""

import tempfile
from pathlib import Path

import numpy as np

import opwright_models as models
import opwright_tf as ops
from opwright_runtime import Graph, Session

rng = np.random.default_rng(0)


def weights(*shape: int) -> np.ndarray:
    return rng.uniform(0.1, 1, shape).astype("float32")


graph = Graph()
image = ops.Placeholder(graph, dtype="float32", shape=[None, 8, 8, 3], name="image")
conv = ops.Conv2D(graph, image, weights(3, 3, 3, 4), strides=[1] * 4, padding="SAME")
scale, offset, mean, variance = weights(4, 4)
norm = ops.FusedBatchNormV3(
    graph, conv, scale, offset, mean, variance, is_training=False
)
pooled = ops.Mean(graph, ops.Relu(graph, norm), [1, 2])
ops.MatMul(graph, pooled, weights(4, 2), name="logits")

with tempfile.TemporaryDirectory() as folder:
    path = Path(folder, "network.pb")
    models.save(graph, path)
    loaded = models.load(path)
small = models.optimize(loaded, inputs=["image:0"], outputs=["logits:0"])

feeds = {"image:0": weights(1, 8, 8, 3)}
for label, each in (("loaded", loaded), ("folded", small)):
    layers = [node.opcode for node in each.postorder() if node.opcode != "Const"]
    (logits,) = Session(each).run(["logits:0"], feeds)
    print(f"{label}: {' -> '.join(layers)}\n  logits: {logits.round(3)}")
