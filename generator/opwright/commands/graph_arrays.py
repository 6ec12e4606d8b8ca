"""Feeds from .npy and .npz files, and results to a .npz file. Nothing is pickled."""

import os
import zipfile
import zlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np

from opwright_models.boundary import placeholders
from opwright_models.replacing import replacing
from opwright_runtime import Graph, Output
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array

from ..diagnostics import UserError
from .graph_files import find_tensor, refuse_overwrite, signature_of

_SIGNATURES = (b"\x93NUMPY", b"PK")
# numpy lets through whatever its header parser and the zip reader raise.
_DAMAGE = (
    *(ValueError, EOFError, MemoryError, OverflowError, RuntimeError, SyntaxError),
    *(TokenError, zipfile.BadZipFile, zlib.error),
)


def read_feeds(
    graph: Graph, options: Sequence[str], file: Path, out: Path | None
) -> dict[Output, Array]:
    """The arrays that the `--feed` options give. None of them may come from `out`."""
    feeds: dict[Output, Array] = {}
    for option in options:
        name, _, path = option.partition("=")
        if not path or os.path.isfile(option):
            name, path = "", option
        refuse_overwrite(out, Path(path), "feed")
        for key, array in _named_arrays(Path(path), name):
            output = find_tensor(graph, key, file) if key else _only_input(graph, path)
            if output in feeds:
                raise UserError.at(path, "graph-feed", f"{output.name!r} is fed twice")
            # A .npy file has no way to say bfloat16 and the like.
            if output.dtype in dtypes.NARROW and array.dtype == np.float32:
                array = array.astype(dtypes.to_numpy(output.dtype))
            feeds[output] = array
    return feeds


def write_results(path: Path, results: Mapping[str, Array]) -> None:
    arrays: dict[str, Any] = {
        name: _storable(name, array, path) for name, array in results.items()
    }
    with replacing(path) as file:
        np.savez(file, **arrays)


def _named_arrays(path: Path, name: str) -> Iterator[tuple[str, Array]]:
    with path.open("rb") as file:
        if not file.read(8).startswith(_SIGNATURES):
            raise UserError.at(path, "graph-feed", "this is not a .npy or .npz file")
        file.seek(0)
        try:
            content = np.load(file, allow_pickle=False)
            arrays = {"": content} if isinstance(content, np.ndarray) else {**content}
        except _DAMAGE as error:
            message = f"the file is damaged, or holds pickled objects: {error}"
            raise UserError.at(path, "graph-feed", message) from None
    if name and len(arrays) != 1:
        message = f"NAME= takes a file of one array, but this has {len(arrays)}"
        raise UserError.at(path, "graph-feed", message)
    for key, array in arrays.items():
        if not isinstance(array, np.ndarray):
            raise UserError.at(path, "graph-feed", f"{key!r} is not an array")
        yield name or key, array


def _only_input(graph: Graph, path: str) -> Output:
    inputs = [output for output in placeholders(graph) if not output.node.arity]
    if (signature := signature_of(graph)) is not None:
        inputs = [graph.output(name) for name in signature.inputs.values()]
    if len(inputs) != 1:
        message = f"the graph has {len(inputs)} inputs, so write --feed NAME={path}"
        raise UserError.at(path, "graph-feed", message)
    return inputs[0]


def _storable(name: str, array: Array, path: Path) -> Array:
    dtype = dtypes.name_of(array.dtype)
    if dtype in dtypes.NARROW:
        return array.astype(np.float32)
    # numpy's own strings drop trailing zero bytes.
    if dtype == "string" and not any(item.endswith(b"\0") for item in array.flat):
        return array.astype(bytes)
    if array.dtype.hasobject:
        message = f"{name!r} holds {dtype} values that only a pickle could store"
        raise UserError.at(path, "graph", message)
    return array
