"""Holds SavedModels to TensorFlow: small programs, and each of Keras's standard layers.

Run as `python -m tests.oracle.saved_models`. Each model is run as loaded, optimised, and
saved as a GraphDef, which TensorFlow runs too. It exits with 1 if any result differs.
"""

import argparse
import contextlib
import io
import os
import re
import shutil
import sys
import tempfile
import warnings
from functools import partial
from pathlib import Path

import numpy as np

import opwright_models as models
from opwright_runtime import Session
from tests.oracle.models import (
    TOLERANCE,
    images,
    plain_session,
    random_model,
    run_in_tensorflow,
)

EXPORTED = Path(__file__).parents[1] / "models" / "exported"


def export_keras(model, folder):
    with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model.export(str(folder), format="tf_saved_model", verbose=False)


def export_layer(apply, examples, folder):
    import keras

    feeds = {f"input_{at}": x for at, x in enumerate(examples)}
    inputs = [
        keras.Input(
            x.shape[1:], dtype="string" if x.dtype == object else x.dtype, name=key
        )
        for key, x in feeds.items()
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = keras.Model(inputs, apply(*inputs))
    rng = np.random.default_rng(0)
    for weight in model.weights:  # zeros and ones would hide a missing bias or scale
        if "float" in weight.dtype:
            weight.assign(weight + rng.uniform(0, 0.2, weight.shape))
    export_keras(model, folder)
    return [feeds, {key: x[1:2] for key, x in feeds.items()}]


def export_application(name, folder):
    """With the weights that `tests.oracle.models.freeze` gives it."""
    export_keras(random_model(name, seed=0), folder)
    (key,) = models.signatures(folder)["serving_default"].inputs
    return [{key: images(2)}]


def tensorflows_results(folder, fetches, runs):
    import tensorflow as tf

    with tf.Graph().as_default(), plain_session() as session:
        meta = tf.compat.v1.saved_model.load(session, ["serve"], str(folder))
        if not meta.HasField("saver_def"):  # a Hub module, whose user must do this
            session.run(tf.compat.v1.tables_initializer())
        return [session.run(fetches, feeds) for feeds in runs]


def compare(results, wanted):
    for got, want in zip(results, wanted, strict=True):
        got, want = np.asarray(got), np.asarray(want)
        if want.dtype.kind == "f":
            limit = TOLERANCE * np.abs(want).max(initial=0)
            np.testing.assert_allclose(got, want, 0, limit, strict=True)
        else:
            np.testing.assert_array_equal(got, want, strict=True)


def check(export, scratch, keep=None):
    folder = scratch / "model"
    examples = export(str(folder))
    inputs, outputs = models.signatures(folder)["serving_default"]
    runs = [{inputs[key]: x for key, x in feeds.items()} for feeds in examples]
    fetches = [*outputs.values()]
    wanted = tensorflows_results(folder, fetches, runs)

    loaded = models.load(folder)
    small = models.optimize(loaded, inputs.values(), fetches)
    models.save(small, scratch / "small.pb")
    for graph in (loaded, small, models.load(scratch / "small.pb")):
        with Session(graph) as session:
            for feeds, want in zip(runs, wanted, strict=True):
                compare(session.run(fetches, feeds, timeout=120), want)
    compare(run_in_tensorflow(scratch / "small.pb", fetches, runs[0]), wanted[0])
    if keep is not None:
        _record(folder, keep, examples[0], dict(zip(outputs, wanted[0], strict=True)))
    return f"{len(loaded)} -> {len(small)} nodes"


def _record(folder, target, feeds, results):
    shutil.rmtree(target, ignore_errors=True)
    shutil.copytree(folder, target, ignore=shutil.ignore_patterns("finger*"))
    arrays = {key: np.asarray(x) for key, x in {**feeds, **results}.items()}
    plain = {
        key: x.astype(bytes) if x.dtype == object else x for key, x in arrays.items()
    }
    np.savez(target / "tensors.npz", **plain)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="", help="a regular expression for names")
    parser.add_argument(
        "--record",
        action="store_true",
        help="keep the models and TensorFlow's results in tests/models/exported",
    )
    options = parser.parse_args()
    os.environ.update(TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3")
    import keras
    import tensorflow as tf

    from tests.oracle import keras_layers, stateful_programs

    tf.get_logger().setLevel("ERROR")
    keras.utils.set_random_seed(0)
    layers = {n: partial(export_layer, *c) for n, c in keras_layers.cases().items()}
    exports = {**stateful_programs.PROGRAMS, **layers}
    exports["MobileNetV2"] = partial(export_application, "MobileNetV2")
    chosen, failed = [name for name in exports if re.search(options.only, name)], []
    for name in chosen:
        with tempfile.TemporaryDirectory() as scratch:
            keep = EXPORTED / re.sub(r"\W+", "_", name) if options.record else None
            try:
                print(
                    f"{name}: {check(exports[name], Path(scratch), keep)}", flush=True
                )
            except Exception as error:
                failed.append(name)
                text = " ".join(str(error).split())[:600]
                print(f"{name}: FAILED: {type(error).__name__}: {text}", flush=True)
    print(
        f"FAILED: {', '.join(failed)}" if failed else f"All {len(chosen)} models agree"
    )
    return 1 if failed or not chosen else 0


if __name__ == "__main__":
    sys.exit(main())
