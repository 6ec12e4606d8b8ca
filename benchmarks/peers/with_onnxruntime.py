"""The same frozen graphs, converted by tf2onnx."""

from collections.abc import Callable

import onnxruntime

from .. import frozen, workloads


def model(name: str) -> Callable[[], object]:
    session = onnxruntime.InferenceSession(frozen.onnx_file(name))
    feeds = {frozen.INPUT: workloads.image()}
    return lambda: session.run(None, feeds)
