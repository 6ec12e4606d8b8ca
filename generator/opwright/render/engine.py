"""Renders each target's view through its templates.

`op.<ending>.jinja` is rendered for each op, `category.<ending>.jinja` for each category,
one with a folder or file called `vN` for each version, a file in `partials/` never by
itself, and any other template once.
"""

import re
import traceback
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from typing import Any

import jinja2

from ..diagnostics import Position, UserError
from ..progress import track
from ..resolve.view import OpView
from .target import CopiesFiles, Filters, Target
from .templates import SUFFIX, Templates

_VERSION = re.compile(r"(?<![^/])vN(?![^/.])")


def render_targets(
    targets: Sequence[Target], templates: Templates, filters: Filters
) -> dict[str, str]:
    """The text of each file, by its path below the output folder."""
    jobs = []
    for target in targets:
        environment = templates.environment({**filters, **target.filters})
        for template in templates.names(target):
            jobs += [(environment, str(template), *f) for f in _files(target, template)]
    files: dict[str, str] = {}
    sources: dict[str, str] = {}
    for environment, name, path, variables in track(jobs, "Rendering"):
        other = sources.setdefault(path.casefold(), name)
        if other != name:
            message = f"this template and {other} would both write {path}"
            raise UserError.at(templates.file(name), "template", message)
        try:
            files[path] = environment.get_template(name).render(variables)
        except Exception as error:
            if templates.custom is None:
                raise
            raise _template_error(error, templates.file(name), variables) from None
    return files


def copied_files(targets: Sequence[Target]) -> dict[str, bytes]:
    tables = (target.copies for target in targets if isinstance(target, CopiesFiles))
    return {path: content for table in tables for path, content in table.items()}


def _files(
    target: Target, template: PurePosixPath
) -> Iterator[tuple[str, dict[str, Any]]]:
    """Each path that the template writes, with the variables for that."""
    library, name = target.library, "/".join(template.with_suffix("").parts[1:])
    if not _VERSION.search(name):
        yield from _files_of(target, name, library.all_ops, {"library": library})
        return
    for version in library.versions:
        variables = {"library": library, "version": version}
        numbered = _VERSION.sub(f"v{version.number}", name)
        yield from _files_of(target, numbered, version.ops, variables)


def _files_of(
    target: Target, name: str, ops: Sequence[OpView], variables: dict[str, Any]
) -> Iterator[tuple[str, dict[str, Any]]]:
    folder, _, file = f"{target.folder}/{name}".rpartition("/")
    subject, dot, ending = file.partition(".")
    if dot and subject == "op":
        for op in ops:
            yield f"{folder}/{target.file_stem(op)}.{ending}", {**variables, "op": op}
    elif dot and subject == "category":
        for category in target.library.categories:
            path = f"{folder}/{category.file_stem}.{ending}"
            yield path, {**variables, "category": category}
    else:
        yield f"{folder}/{file}", variables


def _template_error(
    error: Exception, template: Path, variables: dict[str, Any]
) -> UserError:
    if isinstance(error, jinja2.TemplateSyntaxError):
        position = Position(error.filename or str(template), error.lineno)
        return UserError.at(position, "template", str(error.message))
    # Jinja rewrites tracebacks so that frames point into the templates.
    position = Position(str(template))
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename.lower().endswith(SUFFIX):
            position = Position(frame.filename, frame.lineno or 1)
    message = f"{type(error).__name__}: {error}"
    if isinstance(error, jinja2.UndefinedError):
        message = str(error)
    elif isinstance(error, jinja2.TemplateNotFound):
        message = f"there is no template {error.name}"
    elif isinstance(error, RecursionError):
        message = (
            "this template uses itself without end; "
            "to extend a built-in one, put opwright/ before its name"
        )
    elif isinstance(error, UnicodeDecodeError):
        message = "save the template as UTF-8 text"
    if "op" in variables:
        message += f" (rendering {variables['op'].name})"
    return UserError.at(position, "template", message)
