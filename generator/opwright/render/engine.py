"""Renders a library through the built-in templates and a user's own.

A target is a folder of templates. `op.<ending>.jinja` is rendered for each op,
`category.<ending>.jinja` for each category, a file in `partials/` never by itself, and
any other template once.
"""

import traceback
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any

import jinja2

import opwright_templates

from ..diagnostics import Position, UserError
from ..progress import track
from ..resolve.view import LibraryView, OpView

BUILT_IN = Path(opwright_templates.__file__).parent
SUFFIX = ".jinja"


def render_library(library: LibraryView, custom: Path | None = None) -> dict[str, str]:
    """The text of each file, by its path below the output folder."""
    if custom is not None and not custom.is_dir():
        raise UserError.at(custom, "no-templates", "there is no such folder")
    folders = [BUILT_IN] if custom is None else [custom, BUILT_IN]
    environment = _environment(folders)
    files: dict[str, str] = {}
    sources: dict[str, str] = {}
    for name, path, variables in track(list(_jobs(library, folders)), "Rendering"):
        other = sources.setdefault(path.casefold(), name)
        if other != name:
            message = f"this template and {other} would both write {path}"
            raise UserError.at(_find(name, folders), "template", message)
        try:
            files[path] = environment.get_template(name).render(variables)
        except Exception as error:
            if custom is None:
                raise
            raise _template_error(error, _find(name, folders), variables) from None
    return files


def _environment(folders: list[Path]) -> jinja2.Environment:
    built_in = jinja2.PrefixLoader({"opwright": jinja2.FileSystemLoader(BUILT_IN)})
    files = jinja2.FileSystemLoader(folders, encoding="utf-8-sig")
    return jinja2.Environment(
        loader=jinja2.ChoiceLoader([built_in, files]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )


def _template_names(folders: list[Path]) -> list[PurePosixPath]:
    names = set()
    for folder in folders:
        for path in folder.rglob("*"):
            name = PurePosixPath(path.relative_to(folder).as_posix())
            hidden = any(part.startswith(".") for part in name.parts)
            if name.suffix.lower() != SUFFIX or hidden or "partials" in name.parts:
                continue
            if len(name.parts) == 1:
                message = "a template belongs in a target's folder, such as python/"
                raise UserError.at(path, "template", message)
            names.add(name)
    return sorted(names)


def _jobs(
    library: LibraryView, folders: list[Path]
) -> Iterator[tuple[str, str, dict[str, Any]]]:
    """Each template's name, with a path that it writes and the variables for that."""
    for name in _template_names(folders):
        target, *inner = name.parent.parts
        folder = "/".join([library.package if target == "python" else target, *inner])
        if name.stem.startswith("category."):
            for category in library.categories:
                file = category.file_stem + name.stem.removeprefix("category")
                variables = {"library": library, "category": category}
                yield str(name), f"{folder}/{file}", variables
            continue
        if not name.stem.startswith("op."):
            yield str(name), f"{folder}/{name.stem}", {"library": library}
            continue
        for op in library.ops:
            path = f"{folder}/{_file_stem(target, op)}{name.stem.removeprefix('op')}"
            yield str(name), path, {"library": library, "op": op}


def _file_stem(target: str, op: OpView) -> str:
    if target == "python":
        return op.module.name
    return f"test{op.module.name}" if target == "tests" else op.file_stem


def _find(name: str, folders: list[Path]) -> Path:
    return next(folder / name for folder in folders if (folder / name).exists())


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
