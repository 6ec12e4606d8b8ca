"""What the `graph` commands read and print: graphs, tensor names and tables."""

import importlib
import sys
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

import opwright_models
from opwright_models.boundary import find_targets, likely_outputs
from opwright_models.saved_models.meta_graphs import Signature, Signatures
from opwright_runtime import Graph, Node, Output
from opwright_runtime.errors import NotFoundError

from ..config import load_config
from ..diagnostics import UserError, printable, suggest


def load_graph(
    file: Path,
    dialects: Sequence[str],
    signature: str | None,
    tags: Sequence[str] | None,
) -> Graph:
    if dialects:
        config = load_config()
        sys.path += [str(folder.resolve()) for folder in (config.root, config.out)]
    packages = []
    for name in dialects:
        try:
            packages.append(importlib.import_module(name))
        except Exception as error:  # the user's code may raise anything
            message = f"can't import the dialect {name!r}: {error}"
            raise UserError.at(file, "graph-dialect", message) from None
    graph = opwright_models.load(file, packages, tags=tags or None)
    signatures = graph.annot(Signatures)
    if signature is not None:
        if signatures is None or signature not in signatures:
            known = ", ".join(signatures or ()) or "none"
            message = f"there is no signature {signature!r}; the file has {known}"
            raise UserError.at(file, "graph-name", message)
        signatures.chosen = signature
    return graph


def signature_of(graph: Graph) -> Signature | None:
    """The one that `--signature` names, or else the default one."""
    signatures = graph.annot(Signatures) or Signatures()
    return None if signatures.default is None else signatures[signatures.default]


def refuse_overwrite(target: Path | None, file: Path, kind: str = "graph") -> None:
    if target and target.exists() and file.exists() and target.samefile(file):
        raise UserError.at(target, "io", f"this is the {kind} file; name another")
    if kind == "graph":
        protect_saved_model(target, file)


def protect_saved_model(target: Path | None, file: Path) -> None:
    if target and target.exists() and (file.is_dir() or file.stem == "saved_model"):
        folder = file if file.is_dir() else file.parent
        parts = [
            *folder.glob("saved_model.pb*"),
            *folder.glob("variables/*"),
            *folder.glob("assets/*"),
        ]
        if any(part.exists() and target.samefile(part) for part in parts):
            message = "this is part of the SavedModel; name another file"
            raise UserError.at(target, "io", message)


def find_tensor(graph: Graph, name: str, file: Path) -> Output:
    """An input, by its key in the signature or by its own name."""
    signature = signature_of(graph)
    return graph.output(_find(graph, name, signature.inputs if signature else {}, file))


def find_outputs(
    graph: Graph, names: Sequence[str], file: Path
) -> dict[str, Output | Node]:
    """What `--output` names, or else the likely outputs; by key or tensor name."""
    signature, signatures = signature_of(graph), graph.annot(Signatures)
    keys = signature.outputs if signature else {}
    if signatures and not (signature or names):
        message = f"choose one of {', '.join(signatures)} with --signature"
        raise UserError.at(file, "graph-name", message)
    found: dict[str, Output | Node] = {}
    for name in names or keys:
        target = _find(graph, name, keys, file)
        found[name if name in keys else target.name] = target
    found = found or {output.name: output for output in likely_outputs(graph)}
    if not found:
        message = "the graph has no likely output; name one with --output"
        raise UserError.at(file, "graph-name", message)
    return found


def _find(
    graph: Graph, name: str, keys: Mapping[str, str], file: Path
) -> Output | Node:
    try:
        return find_targets(graph, [keys.get(name, name)])[0]
    except NotFoundError as error:
        hint = suggest(name.rpartition(":")[0] or name, (node.name for node in graph))
        if keys and name not in keys:
            hint = f", and the signature has only {', '.join(keys)}"
        raise UserError.at(file, "graph-name", f"{error}{hint}") from None


def print_table(title: str, rows: Iterable[Sequence[object]]) -> None:
    """Text is aligned left, and a cell that starts with a digit right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    print(f"{title}:" if cells else f"{title}: none")
    for first, *rest in cells:
        padded = (
            cell.rjust(width) if cell[:1].isdigit() else cell.ljust(width)
            for cell, width in zip(rest, widths[1:], strict=True)
        )
        print("  ".join(["", first.ljust(widths[0]), *padded]).rstrip())
