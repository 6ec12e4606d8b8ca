"""The same frozen graphs, converted by tf2onnx."""

import os
from collections.abc import Callable

# Unless this is set at its import, onnxruntime reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

from .. import frozen, workloads


def model(name: str) -> Callable[[], object]:
    session = onnxruntime.InferenceSession(frozen.onnx_file(name))
    feeds = {frozen.INPUT: workloads.image()}
    return lambda: session.run(None, feeds)
