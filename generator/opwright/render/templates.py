"""Finds and loads templates: a user's own, laid over the built-in ones."""

from collections import defaultdict
from pathlib import Path, PurePosixPath

import jinja2

import opwright_templates

from ..diagnostics import UserError
from .target import Filters, Target

BUILT_IN = Path(opwright_templates.__file__).parent
SUFFIX = ".jinja"


class Templates:
    def __init__(self, custom: Path | None = None) -> None:
        if custom is not None and not custom.is_dir():
            raise UserError.at(custom, "no-templates", "there is no such folder")
        self.custom = custom
        self._folders = [BUILT_IN] if custom is None else [custom, BUILT_IN]
        self._built_in = _names_by_target(BUILT_IN)
        self._own = {} if custom is None else _names_by_target(custom)

    @property
    def custom_folders(self) -> list[str]:
        """The folders in which the user has templates to render."""
        return sorted(self._own)

    def names(self, target: Target) -> list[PurePosixPath]:
        """The templates that are rendered for `target`."""
        built_in = self._built_in[target.name] if target.is_built_in else []
        return sorted({*built_in, *self._own.get(target.name, [])})

    def file(self, name: str) -> Path:
        return next(top / name for top in self._folders if (top / name).exists())

    def environment(self, filters: Filters) -> jinja2.Environment:
        built_in = jinja2.PrefixLoader({"opwright": jinja2.FileSystemLoader(BUILT_IN)})
        files = jinja2.FileSystemLoader(self._folders, encoding="utf-8-sig")
        environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader([built_in, files]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        environment.filters.update(filters)
        return environment


def _names_by_target(folder: Path) -> dict[str, list[PurePosixPath]]:
    names = defaultdict(list)
    for path in folder.rglob("*"):
        name = PurePosixPath(path.relative_to(folder).as_posix())
        hidden = any(part.startswith(".") for part in name.parts)
        if name.suffix.lower() != SUFFIX or hidden or "partials" in name.parts:
            continue
        if len(name.parts) == 1:
            message = "a template belongs in a target's folder, such as python/"
            raise UserError.at(path, "template", message)
        names[name.parts[0]].append(name)
    return names
