"""Reads a SavedModel's checkpoint, for its restore op or by its variables' names."""

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import numpy as np

from opwright_graphdef import MalformedFileError, Message
from opwright_graphdef.checkpoints import StoredTensor, index_of, read_checkpoint
from opwright_runtime import Node, TensorInfo
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import compatible

from .assets import Assets
from .meta_graphs import node_name, variable_defs
from .resources import declared_type

_OBJECT_GRAPH = b"_CHECKPOINTABLE_OBJECT_GRAPH"
"""TensorFlow 2 restores this tensor too, but assigns it to nothing."""
_UNREAD = np.zeros(0)


class Checkpoints:
    """The model's own checkpoint, and any other in its folder that its ops name."""

    def __init__(self, assets: Assets) -> None:
        self.prefix = assets.folder / "variables" / "variables"
        self._assets = assets
        self._read: dict[Path, dict[bytes, StoredTensor]] = {}

    def restore(self, node: Node, inputs: list[Array]) -> list[Array]:
        """The kernel of RestoreV2. A model without variables needs no checkpoint."""
        outputs, (filename, names, slices) = node.graph.outputs_of(node), inputs
        if any(
            x.dtype != object or x.ndim != 1 or len(x) < len(outputs)
            for x in inputs[1:]
        ):
            raise InvalidArgumentError("it needs a name and a slice for each tensor")
        prefix = self.prefix
        if filename.ravel().tolist() != [os.fsencode(prefix)]:
            prefix = self._assets.locate(filename, ".index").with_suffix("")
            for shard in prefix.parent.glob("*.data-*"):
                self._assets.locate(np.array(os.fsencode(shard), object))
        return [
            (
                self._tensor(prefix, name, extents.decode(errors="replace"))
                if name != _OBJECT_GRAPH or node.graph.uses(output)
                else _UNREAD
            )
            for output, name, extents in zip(outputs, names, slices, strict=False)
        ]

    def by_name(
        self, variables: Iterable[Node], meta: Message
    ) -> Iterator[tuple[Node, Array]]:
        """For a graph without a saver, such as a TensorFlow 1 Hub module."""
        if not os.path.lexists(index_of(self.prefix)):
            return
        parts = {
            node_name(each.variable_name): each.save_slice_info_def
            for each in variable_defs(meta, "variables")
            if each.HasField("save_slice_info_def")
        }
        for variable in variables:
            name, extents = variable.name, ""
            if part := parts.get(name):
                name = part.full_name
                extents = _slice_text(part.full_shape, part.var_offset, part.var_shape)
            if name.encode() in self._tensors(self.prefix):
                yield variable, self._tensor(self.prefix, name.encode(), extents)

    def require_fit(self, variable: Node, value: Array) -> None:
        declared = declared_type(variable)
        if declared.dtype != dtypes.name_of(value.dtype) or not compatible(
            declared.shape, value.shape
        ):
            reason = (
                f"the variable {variable.name!r} is {declared}, "
                f"but the checkpoint has {TensorInfo.of(value)}"
            )
            raise MalformedFileError(reason, index_of(self.prefix))

    def _tensors(self, prefix: Path) -> dict[bytes, StoredTensor]:
        if prefix not in self._read:
            tensors = read_checkpoint(prefix, self._assets.spare_bytes)
            parts = (part for each in tensors.values() for part in each.parts.values())
            self._assets.charge(sum(part.nbytes for part in parts), "the checkpoint")
            self._read[prefix] = tensors
        return self._read[prefix]

    def _tensor(self, prefix: Path, name: bytes, extents: str) -> Array:
        tensors, label = self._tensors(prefix), repr(name.decode(errors="replace"))
        if name not in tensors:
            reason = f"the checkpoint has no tensor {label}"
            raise MalformedFileError(reason, index_of(prefix))
        try:
            return _slice(tensors[name], extents)
        except (ValueError, OverflowError):
            part = f"the slice {extents!r}" if extents else "all"
            reason = f"the checkpoint doesn't hold {part} of {label}"
            raise MalformedFileError(reason, index_of(prefix)) from None


def _slice_text(
    whole: Sequence[int], starts: Sequence[int], lengths: Sequence[int]
) -> str:
    extents = (f"{a},{b}" for a, b in zip(starts, lengths, strict=False))
    return " ".join([*map(str, whole), ":".join(extents)])


def _slice(tensor: StoredTensor, text: str) -> Array:
    """`6 4 0,3:-` is the first three rows, and all columns, of a tensor of 6 by 4."""
    if not text:
        return tensor.read()
    *sizes, extents = text.split()
    if tuple(map(int, sizes)) != tensor.shape:
        raise ValueError
    box = []
    for extent, size in zip(extents.split(":"), tensor.shape, strict=True):
        start, length = (0, size) if extent == "-" else map(int, extent.split(","))
        box.append(range(start, start + length))
    return tensor.read(tuple(box))
