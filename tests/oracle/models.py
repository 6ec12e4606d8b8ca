"""Holds whole Keras models to TensorFlow's logits. Needs TensorFlow and Keras.

Run as `python -m tests.oracle.models [FOLDER]`. The frozen graphs stay in FOLDER.
"""

import os
import sys
import tempfile
from pathlib import Path

import numpy as np

MODELS = ("MobileNetV2", "ResNet50", "EfficientNetB0")
INPUT, OUTPUT = "image:0", "logits:0"
SHAPE = (224, 224, 3)
TOLERANCE = 1e-4


def images(count=1, seed=1):
    """Pictures of coloured blocks, which differ even after global pooling."""
    rng = np.random.default_rng(seed)
    blocks = rng.uniform(-1, 1, (count, 7, 7, 3)).repeat(32, 1).repeat(32, 2)
    return (blocks + rng.normal(0, 0.2, (count, *SHAPE))).astype("float32")


def freeze(name, path, seed=0):
    """Write a Keras application, with seeded weights, as a frozen GraphDef.

    It takes `INPUT`, of any batch size, and gives `OUTPUT`.
    """
    import tensorflow as tf
    from tensorflow.python.framework.convert_to_constants import (
        convert_variables_to_constants_v2,
    )

    model = random_model(name, seed)

    @tf.function(autograph=False)
    def forward(image):
        return tf.identity(model(image, training=False), name="logits")

    signature = tf.TensorSpec((None, *SHAPE), "float32", name="image")
    frozen = convert_variables_to_constants_v2(forward.get_concrete_function(signature))
    Path(path).write_bytes(frozen.graph.as_graph_def().SerializeToString())


def random_model(name, seed):
    import keras

    keras.utils.set_random_seed(seed)
    rng = np.random.default_rng(seed)
    model = getattr(keras.applications, name)(weights=None, classifier_activation=None)
    norms = [x for x in model.layers if isinstance(x, keras.layers.BatchNormalization)]
    for layer in model.layers:
        if getattr(layer, "bias", None) is not None:
            layer.bias.assign(rng.normal(0, 0.1, layer.bias.shape))
        if isinstance(layer, keras.layers.Rescaling):
            layer.scale = 0.9  # `images` are already near unit scale
    for norm in norms:
        norm.gamma.assign(rng.uniform(0.5, 1, norm.gamma.shape))
        norm.beta.assign(rng.normal(0.3, 0.2, norm.beta.shape))
        norm.momentum = 0.0
    # Statistics that ignored the data would let the signal die out or blow up, and
    # then a wrong layer could go unseen. So they are measured, then disturbed.
    model(images(4, seed), training=True)
    for norm in norms:
        mean, variance = norm.moving_mean.numpy(), norm.moving_variance.numpy()
        norm.moving_mean.assign(mean + rng.normal(0, 0.1 * np.sqrt(variance)))
        norm.moving_variance.assign(variance * rng.uniform(0.8, 1.5, variance.shape))
    return model


def plain_session():
    """With TensorFlow's graph optimisers off, since they are no oracle."""
    import tensorflow as tf

    v1 = tf.compat.v1
    config = v1.ConfigProto(allow_soft_placement=True)
    config.graph_options.optimizer_options.opt_level = v1.OptimizerOptions.L0
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    return v1.Session(config=config)


def run_in_tensorflow(path, fetches, feeds):
    import tensorflow as tf

    with tf.Graph().as_default():
        message = tf.compat.v1.GraphDef.FromString(Path(path).read_bytes())
        tf.import_graph_def(message, name="")
        with plain_session() as session:
            return session.run(fetches, feeds)


def check(name, folder):
    """Print how far each way to the logits is from TensorFlow's; True if all agree."""
    import opwright_models as models
    from opwright_runtime import Session

    path = folder / f"{name}.pb"
    freeze(name, path)
    feeds = {INPUT: images(2)}
    (want,) = run_in_tensorflow(path, [OUTPUT], feeds)
    scale = np.abs(want).max()
    if not np.abs(want[0] - want[1]).max() > 100 * TOLERANCE * scale:
        print(f"{name}: the logits hardly depend on the image, so they prove nothing")
        return False

    loaded = models.load(path)
    small = models.optimize(loaded, inputs=[INPUT], outputs=[OUTPUT])
    errors = {}
    for label, graph in (("loaded", loaded), ("optimised", small)):
        with tempfile.TemporaryDirectory() as scratch:
            saved = Path(scratch, "saved.pb")
            models.save(graph, saved)
            (theirs,) = run_in_tensorflow(saved, [OUTPUT], feeds)
        (ours,) = Session(graph).run([OUTPUT], feeds)
        errors[label] = np.abs(ours - want).max() / scale
        errors[f"{label}, in TensorFlow"] = np.abs(theirs - want).max() / scale
    report = "; ".join(f"{label} {error:.1e}" for label, error in errors.items())
    print(f"{name}: {len(loaded)} -> {len(small)} nodes; {report}")
    return all(error <= TOLERANCE for error in errors.values())


def main():
    os.environ["TF_ENABLE_ONEDNN_OPTS"] = "0"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(sys.argv[1] if sys.argv[1:] else scratch)
        folder.mkdir(parents=True, exist_ok=True)
        failed = [name for name in MODELS if not check(name, folder)]
    print(f"FAILED: {', '.join(failed)}" if failed else "All models agree")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
