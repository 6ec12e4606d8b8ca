"""Reads a GraphDef file, and recognises the model files that aren't one."""

import re
from pathlib import Path

from opwright_graphdef import (
    GraphDef,
    MalformedFileError,
    Message,
    parse_message,
    read_bytes,
)

_FREEZE = "freeze it with TensorFlow first"
_SAVED_MODEL = f"this is a SavedModel, not a GraphDef; {_FREEZE}"
_META_GRAPH = f"this is a checkpoint's MetaGraph, not a GraphDef; {_FREEZE}"

# SavedModel and ONNX open with a version in field 1, where a GraphDef has its nodes.
_OTHER_FORMATS = {
    rb"(?s:....)TFL3": "this is a TFLite model, not a GraphDef",
    rb"\x08\x01\x12|\s*(saved_model_schema_version|meta_graphs)\b": _SAVED_MODEL,
    rb"\x08[\x02-\x7f]|\s*ir_version\b": "this is an ONNX model, not a GraphDef",
    rb"\s*meta_info_def\b": _META_GRAPH,
    rb"\x89HDF": f"this is a Keras HDF5 model, not a GraphDef; {_FREEZE}",
    rb"PK\x03\x04|\x1f\x8b": "this is a zip or gzip archive, not a GraphDef",
    rb"version https://git-lfs": "this is a Git LFS pointer; run `git lfs pull`",
}


def read_graph_def(path: Path) -> Message:
    if path.is_dir():
        is_saved_model = any(path.glob("saved_model.pb*"))
        reason = _SAVED_MODEL if is_saved_model else "this is a folder, not a GraphDef"
        raise MalformedFileError(reason, path)
    data = read_bytes(path)
    for signature, reason in _OTHER_FORMATS.items():
        if re.match(signature, data):
            raise MalformedFileError(reason, path)
    try:
        message = parse_message(data, GraphDef, path)
        if not message.node and not message.HasField("versions"):
            raise MalformedFileError("the file holds no graph", path)
        if not all(node.name and node.op for node in message.node):
            raise MalformedFileError("not a GraphDef: a node has no name or op", path)
    except MalformedFileError:
        if path.suffix.lower() == ".meta":  # nothing in its first bytes tells
            raise MalformedFileError(_META_GRAPH, path) from None
        raise
    return message
