"""Chooses one of a SavedModel's graphs by its tags, and reads its signatures."""

import os
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from opwright_graphdef import MalformedFileError, Message
from opwright_runtime.errors import InvalidArgumentError, NotFoundError

from ..formats import read_model

Tags: TypeAlias = Iterable[str] | str | None

INIT_SIGNATURE = "__saved_model_init_op"
_INTERNAL = (INIT_SIGNATURE, "__saved_model_train_op")
_DEFAULT = "serving_default"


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
        return _DEFAULT if _DEFAULT in self else None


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
    return Signatures(
        (name, Signature(_tensors(each.inputs), _tensors(each.outputs)))
        for name, each in sorted(meta.signature_def.items())
        if name not in _INTERNAL
    )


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
