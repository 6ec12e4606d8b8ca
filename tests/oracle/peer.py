"""TensorFlow in a child process, which is replaced when it crashes or hangs."""

import multiprocessing
import os
import re
import sys

import numpy as np

from tests.oracle.calls import run_script

STARTUP_SECONDS = 300
CALL_SECONDS = 10


class PeerLost(Exception):
    """TensorFlow gave no answer."""


class Peer:
    def __init__(self):
        os.environ.update(TF_ENABLE_ONEDNN_OPTS="0", TF_CPP_MIN_LOG_LEVEL="3")
        # The server imports TensorFlow once, so a new child costs only a fork.
        self._context = multiprocessing.get_context("forkserver")
        self._context.set_forkserver_preload(["tensorflow"])
        self._start()

    def run(self, script):
        """The outcome of each call in `script`, from a fresh state."""
        try:
            self._pipe.send(script)
            if self._pipe.poll(CALL_SECONDS):
                return self._pipe.recv()
            reason = "TensorFlow hung"
        except (EOFError, ConnectionError):
            reason = "TensorFlow crashed"
        self.close()
        self._start()
        raise PeerLost(reason)

    def close(self):
        self._child.kill()
        self._child.join()
        self._pipe.close()

    def _start(self):
        self._pipe, theirs = self._context.Pipe()
        self._child = self._context.Process(target=_serve, args=(theirs,), daemon=True)
        self._child.start()
        theirs.close()
        if not self._pipe.poll(STARTUP_SECONDS):
            raise TimeoutError(f"TensorFlow did not start in {STARTUP_SECONDS} s")
        self.version = self._pipe.recv()


def _serve(pipe):
    import tensorflow as tf

    def call_op(call):
        inputs = tf.nest.map_structure(to_tensor, call.inputs)
        if call.op == "Const":  # which runs only in a graph
            attrs = {**call.attrs, "value": tf.make_tensor_proto(call.attrs["value"])}
            return tf.compat.v1.wrap_function(lambda: tf.raw_ops.Const(**attrs), [])()
        if call.grads is not None:
            return gradients(call, inputs)
        return getattr(tf.raw_ops, call.op)(**inputs, **call.attrs)

    def gradients(call, inputs):
        sources = tf.nest.flatten([inputs[name] for name in call.sources])
        with tf.GradientTape() as tape:
            tape.watch(sources)
            results = getattr(tf.raw_ops, call.op)(**inputs, **call.attrs)
        inexact = [
            result
            for result in tf.nest.flatten(results)
            if result.dtype.is_floating or result.dtype.is_complex
        ]
        targets = inexact[: len(call.grads)]
        grads = [*map(to_tensor, call.grads)]
        found = tape.gradient(targets, sources, grads, unconnected_gradients="zero")
        return [tf.convert_to_tensor(each) for each in found]  # some are sparse

    def to_tensor(value):
        if not isinstance(value, np.ndarray):
            return value
        if value.dtype == object:  # an empty one doesn't show that it holds text
            return tf.reshape(tf.constant(list(value.flat), tf.string), value.shape)
        return tf.constant(value)

    def to_array(tensor):
        return np.asarray(tensor.numpy(), object if tensor.dtype == tf.string else None)

    pipe.send(tf.__version__)
    with open(os.devnull, "w") as nowhere:  # a crash prints a long trace
        os.dup2(nowhere.fileno(), sys.stderr.fileno())
    while True:
        script = pipe.recv()
        if len(script) > 1:
            # This drops the cached kernels, and their random streams and queues.
            tf.random.set_seed(None)
        outcomes = run_script(script, call_op, to_array)
        pipe.send([_as_op_error(outcome) for outcome in outcomes])


def _as_op_error(outcome):
    """TensorFlow's Python layer refuses some arguments before its kernel can."""
    message = " ".join(re.sub(r"\{\{.*?\}\}", "", outcome.message).split())
    if outcome.error in ("ValueError", "TypeError", "OverflowError"):
        outcome = outcome._replace(error="InvalidArgumentError")
    return outcome._replace(message=message)
