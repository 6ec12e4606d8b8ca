"""Reads a GraphDef or a SavedModel, and recognises the model files that are neither."""

import re
from pathlib import Path
from typing import NamedTuple

from opwright_graphdef import (
    GraphDef,
    MalformedFileError,
    Message,
    SavedModel,
    parse_message,
    read_bytes,
)

_EXPORT = "export it as a SavedModel first"
_META_GRAPH = f"this is a checkpoint's MetaGraph, not a GraphDef; {_EXPORT}"

# SavedModel and ONNX open with a version in field 1, where a GraphDef has its nodes.
_SAVED_MODEL = rb"\x08\x01\x12|(\xef\xbb\xbf)?(\s|#.*\n)*+(saved_model_schema_version|meta_graphs)\b"
_SAVED_MODEL_FILES = ("saved_model.pb", "saved_model.pbtxt")
_OTHER_FORMATS = {
    rb"(?s:....)TFL3": "this is a TFLite model, not a GraphDef",
    rb"\x08[\x02-\x7f]|\s*ir_version\b": "this is an ONNX model, not a GraphDef",
    rb"\s*meta_info_def\b": _META_GRAPH,
    rb"\x89HDF": f"this is a Keras HDF5 model, not a GraphDef; {_EXPORT}",
    rb"PK\x03\x04|\x1f\x8b": "this is a zip or gzip archive, not a GraphDef",
    rb"version https://git-lfs": "this is a Git LFS pointer; run `git lfs pull`",
}


class ModelFile(NamedTuple):
    path: Path
    message: Message
    is_saved_model: bool


def read_model(path: Path) -> ModelFile:
    """`path` is a file, or the folder of a SavedModel."""
    if path.is_dir():
        files = [path / name for name in _SAVED_MODEL_FILES if (path / name).exists()]
        if not files:
            reason = "this is a folder, not a GraphDef, and it has no saved_model.pb"
            raise MalformedFileError(reason, path)
        path = files[0]
    data = read_bytes(path)
    # One may leave its version out, and then only its name tells.
    is_unversioned = path.name in _SAVED_MODEL_FILES and data.startswith(b"\x12")
    if is_unversioned or re.match(_SAVED_MODEL, data):
        message = parse_message(data, SavedModel, path, skip_unknown=True)
        return ModelFile(path, message, True)
    return ModelFile(path, _parse_graph_def(data, path), False)


def _parse_graph_def(data: bytes, path: Path) -> Message:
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
