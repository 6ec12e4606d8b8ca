"""Finds each variable's value, by following the graph's own op for restoring them.

That op pairs variables with a checkpoint's names in the same way in TensorFlow 1 and 2.
"""

from collections.abc import Mapping, Sequence
from pathlib import Path

from opwright_graphdef import MalformedFileError, NodeDef, read_attr
from opwright_graphdef.checkpoints import StoredTensor, index_of, read_checkpoint
from opwright_runtime import Graph, Node, Output, Session, TensorInfo
from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.errors import InvalidArgumentError, UnimplementedError
from opwright_runtime.shapes import compatible

from ..passes.edits import constant_of, slots_of, source_of
from ..stored import StoredNode
from .freezing import is_variable


def restored_values(
    graph: Graph, restore: Sequence[Node], prefix: Path, spare_bytes: int
) -> dict[Node, Array]:
    order = graph.postorder(restore)
    if any(node.opcode in ("Restore", "RestoreSlice") for node in order):
        raise UnimplementedError("its checkpoint has a format older than 2017's")
    sources = _assignments(order)
    if not sources:
        return {}
    tensors, index = read_checkpoint(prefix, spare_bytes), index_of(prefix)
    read: dict[Output, Array] = {}
    for node in order:
        if node.opcode == "RestoreV2":
            read |= _outputs_of(node, tensors, index)
    computed = [source for source in sources.values() if source not in read]
    if computed:
        read |= zip(computed, Session(graph).run(computed, read), strict=True)
    for variable, source in sources.items():
        _require_fit(variable, read[source], index)
    return {variable: read[source] for variable, source in sources.items()}


def initial_values(graph: Graph, init: Sequence[Node]) -> dict[Node, Array]:
    """The constants that the init op assigns, as to TensorFlow 1's local variables."""
    sources = _assignments(graph.postorder(init))
    values = {variable: constant_of(source) for variable, source in sources.items()}
    return {variable: value for variable, value in values.items() if value is not None}


def _assignments(nodes: Sequence[Node]) -> dict[Node, Output]:
    """What some nodes assign to each variable."""
    sources = {}
    for node in nodes:
        if node.opcode in ("Assign", "AssignVariableOp") and node.arity == 2:
            target, value = map(source_of, slots_of(node))
            if is_variable(target.node):
                sources[target.node] = value
    return sources


def _outputs_of(
    node: Node, tensors: Mapping[bytes, StoredTensor], index: Path
) -> dict[Output, Array]:
    lists = [constant_of(source_of(slot)) for slot in slots_of(node)[1:]]
    texts = [
        x.tolist() for x in lists if x is not None and x.dtype == object and x.ndim == 1
    ]
    outputs = node.graph.outputs_of(node)
    if len(texts) != 2 or min(map(len, texts)) < len(outputs):
        message = "it must have a constant name and slice for each tensor"
        raise InvalidArgumentError(message, op=node.opcode, node=node.name)
    found = {}
    for output, name, extents in zip(outputs, *texts, strict=False):
        if not node.graph.uses(output):
            continue
        label = repr(name.decode(errors="replace"))
        if name not in tensors:
            raise MalformedFileError(f"the checkpoint has no tensor {label}", index)
        try:
            found[output] = _slice(tensors[name], extents.decode())
        except (ValueError, OverflowError):
            part = (
                f"the slice {extents.decode(errors='replace')!r}" if extents else "all"
            )
            reason = f"the checkpoint doesn't hold {part} of {label}"
            raise MalformedFileError(reason, index) from None
    return found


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


def _require_fit(variable: Node, value: Array, index: Path) -> None:
    attrs = NodeDef.FromString(
        (variable.annot(StoredNode) or StoredNode(b"")).message
    ).attr
    declared = TensorInfo(
        read_attr(attrs["dtype"], "dtype"), read_attr(attrs["shape"], "shape")
    )
    # The oldest op writes an unknown shape as a scalar's.
    is_loose = variable.opcode == "Variable" and declared.shape == ()
    if declared.dtype != dtypes.name_of(value.dtype) or not (
        is_loose or compatible(declared.shape, value.shape)
    ):
        reason = (
            f"the variable {variable.name!r} is {declared}, "
            f"but the checkpoint has {TensorInfo.of(value)}"
        )
        raise MalformedFileError(reason, index)
