"""What the `graph` commands read and print: graphs, tensor names and tables."""

import importlib
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path

import opwright_models
from opwright_models.boundary import find_targets, likely_outputs
from opwright_runtime import Graph, Node, Output
from opwright_runtime.errors import NotFoundError

from ..config import load_config
from ..diagnostics import UserError, printable, suggest


def load_graph(file: Path, dialects: Sequence[str]) -> Graph:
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
    return opwright_models.load(file, packages)


def refuse_overwrite(target: Path | None, file: Path, kind: str = "graph") -> None:
    if target and target.exists() and file.exists() and target.samefile(file):
        raise UserError.at(target, "io", f"this is the {kind} file; name another")


def find_tensor(graph: Graph, name: str, file: Path) -> Output:
    return graph.output(_find(graph, name, file))


def find_outputs(graph: Graph, names: Sequence[str], file: Path) -> list[Output | Node]:
    """What `--output` names, or else the likely outputs."""
    found = [_find(graph, name, file) for name in names] or [*likely_outputs(graph)]
    if not found:
        message = "the graph has no likely output; name one with --output"
        raise UserError.at(file, "graph-name", message)
    return list(dict.fromkeys(found))


def _find(graph: Graph, name: str, file: Path) -> Output | Node:
    try:
        return find_targets(graph, [name])[0]
    except NotFoundError as error:
        hint = suggest(name.rpartition(":")[0] or name, (node.name for node in graph))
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
