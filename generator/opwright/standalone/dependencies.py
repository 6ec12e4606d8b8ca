"""Finds what would make a standalone library need opwright after all."""

import ast
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from ..config import INSTALLED_PACKAGES, RUNTIME, Config
from ..diagnostics import Diagnostic, Position, UserError
from ..spec.heirs import Findings
from ..spec.source import Spec

RULE = "needs-opwright"
_ABSENT = "the users of a standalone library don't have"


def in_links(spec: Spec, config: Config) -> Iterator[Diagnostic]:
    """The spec's links to opwright's own functions."""
    for at, link in spec.op.links.items():
        if _top(link) in INSTALLED_PACKAGES:
            message = (
                f"{link} is part of opwright, which {_ABSENT}; "
                "link to a function of your own, or turn standalone off"
            )
            yield spec.problem(at, RULE, message)


def in_kernels(specs: Iterable[Spec], config: Config) -> Iterator[Diagnostic]:
    """Imports of opwright in the project's modules that loading the links brought in."""
    linked = {_top(link) for spec in specs for link in spec.op.links.values()}
    folders = {config.root.resolve(), config.specs.resolve().parent}
    for name, module in list(sys.modules.items()):
        file, top = getattr(module, "__dict__", {}).get("__file__"), _top(name)
        if top in (*INSTALLED_PACKAGES, config.package, "__main__"):
            continue
        if not (isinstance(file, str) and file.endswith(".py")):
            continue
        # The entry of sys.path that it came from: a project may hold its environment.
        depth = name.count(".") + file.endswith("__init__.py")
        if top in linked or folders.intersection(Path(file).parents[depth : depth + 1]):
            for node, imported in _imports(Path(file).read_bytes()):
                where = Position(
                    os.path.relpath(file), node.lineno, node.col_offset + 1
                )
                yield Diagnostic(where, RULE, _advice(imported, config.runtime))


def refuse_links(specs: Iterable[Spec], config: Config) -> None:
    """Raise if a spec links to opwright's own functions."""
    findings = Findings()
    for spec in specs:
        findings.add(in_links(spec, config), spec.op.name, spec.file)
    if problems := findings.report():
        raise UserError(problems)


def refuse_imports(files: Mapping[str, bytes], config: Config) -> None:
    """Raise if a custom template made the package import opwright."""
    if config.templates is None:
        return
    for path, source in files.items():
        is_module = path.startswith(f"{config.package}/") and path.endswith(".py")
        for node, imported in _imports(source) if is_module else ():
            advice = _advice(imported, "{{ library.runtime }}")
            message = f"line {node.lineno} of {path}: {advice}"
            raise UserError.at(config.templates, RULE, message)


def _top(name: str) -> str:
    return name.partition(":")[0].partition(".")[0]


def _imports(source: bytes) -> Iterator[tuple[ast.stmt, str]]:
    """Each import of one of opwright's packages, also inside a function."""
    try:
        tree = ast.parse(source)
    except SyntaxError:
        return  # the formatter's, or Python's, to report
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            names = [alias.name for alias in node.names]
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            names = [node.module]
        else:
            continue
        yield from ((node, name) for name in names if _top(name) in INSTALLED_PACKAGES)


def _advice(imported: str, runtime: str) -> str:
    problem = f"this imports {imported}, which {_ABSENT}"
    if _top(imported) != RUNTIME:
        return problem
    return f"{problem}; import {imported.replace(RUNTIME, runtime, 1)} instead"
