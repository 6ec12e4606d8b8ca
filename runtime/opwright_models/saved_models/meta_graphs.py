"""Chooses one of a SavedModel's graphs by its tags, and reads its signatures."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

from google.protobuf.message import DecodeError

from opwright_graphdef import MalformedFileError, Message
from opwright_graphdef.messages import VariableDef
from opwright_runtime.errors import InvalidArgumentError, NotFoundError

from ..formats import read_model

Tags: TypeAlias = Iterable[str] | str | None

_INIT_SIGNATURE = "__saved_model_init_op"
_INIT_COLLECTIONS = ("saved_model_main_op", "legacy_init_op")
_INTERNAL = (_INIT_SIGNATURE, "__saved_model_train_op")
_DEFAULTS = ("serving_default", "default")  # the second is a Hub module's


class Signature(NamedTuple):
    """A way to call a SavedModel. Each key maps to a tensor's name in the graph."""

    inputs: dict[str, str]
    outputs: dict[str, str]


class Signatures(dict[str, Signature]):
    """By name. The graph of a SavedModel has them as an annotation."""

    chosen: str | None = None

    @property
    def default(self) -> str | None:
        if self.chosen is not None:
            return self.chosen
        if len(self) == 1:
            return next(iter(self))
        return next(filter(self.__contains__, _DEFAULTS), None)


def signatures(
    path: str | os.PathLike[str], *, tags: Tags = None
) -> dict[str, Signature]:
    """A SavedModel's signatures by name, from its folder or its `saved_model.pb`."""
    file, message, is_saved_model = read_model(Path(path))
    if not is_saved_model:
        raise MalformedFileError("this is a GraphDef, which has no signatures", file)
    return dict(read_signatures(choose_meta_graph(message, tags, file)))


def choose_meta_graph(model: Message, tags: Tags, file: Path) -> Message:
    tag_sets = [sorted(set(meta.meta_info_def.tags)) for meta in model.meta_graphs]
    if not tag_sets:
        raise MalformedFileError("the SavedModel holds no graph", file)
    known = " and ".join(map(str, tag_sets))
    if tags is None:
        if [] in tag_sets:  # a Hub module's graph for inference
            return model.meta_graphs[tag_sets.index([])]
        if len(tag_sets) > 1:
            raise InvalidArgumentError(
                f"{file}: choose a graph by its tags; there are {known}"
            )
        return model.meta_graphs[0]
    wanted = sorted({tags} if isinstance(tags, str) else set(tags))
    if wanted not in tag_sets:
        raise NotFoundError(f"{file}: no graph has the tags {wanted}, only {known}")
    return model.meta_graphs[tag_sets.index(wanted)]


def read_signatures(meta: Message) -> Signatures:
    found = Signatures(
        (name, Signature(_tensors(each.inputs), _tensors(each.outputs)))
        for name, each in sorted(meta.signature_def.items())
        if name not in _INTERNAL
    )
    _name_calls_without_outputs(found, meta.graph_def.node)
    return found


def _name_calls_without_outputs(found: Signatures, nodes: Iterable[Message]) -> None:
    """A signature without results gets its call as an output, so that it can be run.

    The file doesn't say which call that is, but has them in the order of their names.
    """
    empty = [signature for signature in found.values() if not signature.outputs]
    calls = [
        node.name
        for node in (nodes if empty else ())
        if {"f", "Tout"}.issubset(node.attr)
        and "_signature_wrapper" in node.attr["f"].func.name
        and not node.attr["Tout"].list.type
    ]
    if len(calls) == len(empty):
        for signature, call in zip(empty, calls, strict=True):
            signature.outputs["done"] = call


def init_names(meta: Message) -> list[str]:
    """The nodes that TensorFlow runs after the restore op."""
    if _INIT_SIGNATURE in meta.signature_def:
        return [x.name for x in meta.signature_def[_INIT_SIGNATURE].outputs.values()]
    for key in _INIT_COLLECTIONS:
        if key in meta.collection_def:
            return [*meta.collection_def[key].node_list.value]
    # Without an init op, `tf.saved_model.load` runs these, and so do Hub's users.
    local = [each.initializer_name for each in variable_defs(meta, "local_variables")]
    return [*local, *meta.collection_def["table_initializer"].node_list.value]


def variable_defs(meta: Message, collection: str) -> list[Message]:
    items = meta.collection_def[collection].bytes_list.value
    return [parse_item(VariableDef, item) for item in items]


def parse_item(message_class: Any, data: bytes) -> Message:
    """A message that one of the graph's collections holds as bytes."""
    try:
        return message_class.FromString(data)
    except DecodeError:
        kind = message_class.DESCRIPTOR.name
        raise InvalidArgumentError(f"a collection holds a corrupt {kind}") from None


def node_name(tensor: str) -> str:
    return tensor.rpartition(":")[0] or tensor


def _tensors(infos: Mapping[str, Message]) -> dict[str, str]:
    return dict(pair for key in sorted(infos) for pair in _parts(key, infos[key]))


def _parts(key: str, info: Message) -> Iterator[tuple[str, str]]:
    """A sparse or ragged tensor is several plain ones."""
    if info.HasField("coo_sparse"):
        for part in ("indices", "values", "dense_shape"):
            yield f"{key}/{part}", getattr(info.coo_sparse, f"{part}_tensor_name")
    elif info.HasField("composite_tensor"):
        for number, component in enumerate(info.composite_tensor.components):
            yield from _parts(f"{key}/{number}", component)
    else:
        yield key, info.name
