"""Builds a graph from a GraphDef file or a SavedModel."""

import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType

import opwright_tf
from opwright_graphdef import MalformedFileError, Message
from opwright_runtime import Dialect, Graph
from opwright_runtime.errors import (
    InvalidArgumentError,
    OpError,
    ResourceExhaustedError,
)
from opwright_runtime.graph.functions import Library
from opwright_runtime.mixing import refuse_foreign

from .formats import read_model
from .function_library import StoredFunctions
from .graph_reading import GraphReader
from .saved_models.meta_graphs import Tags, choose_meta_graph, read_signatures
from .saved_models.preparing import prepare
from .stored import StoredGraph


def load(
    path: str | os.PathLike[str],
    dialects: Iterable[Dialect | ModuleType] = (),
    *,
    tags: Tags = None,
) -> Graph:
    """Read a binary or text GraphDef, or a SavedModel's folder or `saved_model.pb`.

    `dialects` are generated packages, searched in order before the bundled library.
    An op that none defines becomes an `OpaqueNode`. `tags` chooses among the graphs of
    a SavedModel that has several.
    """
    libraries = [*map(_dialect_of, dialects), opwright_tf.dialect]
    file, message, is_saved_model = read_model(Path(path))
    if is_saved_model:
        meta = choose_meta_graph(message, tags, file)
        with _blaming(file):
            op_defs = meta.meta_info_def.stripped_op_list.op
            signatures = read_signatures(meta)
            reader = _read(meta.graph_def, libraries, op_defs)
            reader.graph.annot(signatures)
            prepare(reader.graph, meta, file.parent, reader.spare_bytes)
    elif tags is not None:
        raise InvalidArgumentError(f"{file}: a GraphDef has no tags to choose from")
    else:
        with _blaming(file):
            reader = _read(message, libraries, ())
    for warning in reader.warnings.values():
        warnings.warn(warning, stacklevel=2)
    return reader.graph


def _dialect_of(library: object) -> Dialect:
    dialect = getattr(library, "dialect", library)
    if not isinstance(dialect, Dialect):
        refuse_foreign(dialect)
        raise InvalidArgumentError(
            f"dialects must hold generated packages or their `dialect`, got {library!r}"
        )
    return dialect


@contextmanager
def _blaming(file: Path) -> Iterator[None]:
    """Name the file in each error that doesn't name one of its own."""
    try:
        yield
    except (MalformedFileError, OSError):
        raise
    except ResourceExhaustedError as error:
        raise ResourceExhaustedError(f"{file}: {error}") from None
    except OpError as error:
        raise MalformedFileError(str(error), file) from None


def _read(
    message: Message, libraries: Sequence[Dialect], op_defs: Iterable[Message]
) -> GraphReader:
    producer = message.versions.producer
    reader = GraphReader(libraries, producer)
    graph = reader.read(list(message.node))
    message.ClearField("node")
    if definitions := message.library.function:
        spare = reader.spare_bytes
        functions = StoredFunctions(definitions, libraries, op_defs, producer, spare)
        graph.annot(Library(functions))
        message.library.ClearField("function")
    names = frozenset(node.name for node in graph)
    graph.annot(StoredGraph(message.SerializeToString(), names))
    return reader
