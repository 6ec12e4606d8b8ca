"""Finds and loads templates: a user's own, laid over the built-in ones."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path, PurePosixPath

import jinja2

import opwright_templates

from ..diagnostics import Diagnostic, Position, UserError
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
        self._read: set[Path] = set()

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
        files = _Loader(self._folders, self._read)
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

    def ignored_files(self) -> list[Diagnostic]:
        """After rendering: the user's files that are no template, and that none read."""
        message = (
            f"this file is ignored; end its name in {SUFFIX} to have it rendered, "
            "or move it to a partials/ folder"
        )
        return [
            Diagnostic(Position(str(path)), "ignored-file", message, "warning")
            for name, path in (_files(self.custom) if self.custom else ())
            if name.suffix.lower() != SUFFIX and path.resolve() not in self._read
        ]


class _Loader(jinja2.FileSystemLoader):
    """Notes the files that it reads."""

    def __init__(self, folders: list[Path], read: set[Path]) -> None:
        super().__init__(folders, encoding="utf-8-sig")
        self._read = read

    def get_source(
        self, environment: jinja2.Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        source = super().get_source(environment, template)
        self._read.add(Path(source[1]).resolve())
        return source


def _files(folder: Path) -> Iterator[tuple[PurePosixPath, Path]]:
    """The name and path of each file that is neither hidden nor a partial."""
    for path in sorted(folder.rglob("*")):
        name = PurePosixPath(path.relative_to(folder).as_posix())
        hidden = any(part.startswith(".") for part in name.parts)
        if not (hidden or "partials" in name.parts or path.is_dir()):
            yield name, path


def _names_by_target(folder: Path) -> dict[str, list[PurePosixPath]]:
    names = defaultdict(list)
    for name, path in _files(folder):
        if name.suffix.lower() != SUFFIX:
            continue
        if len(name.parts) == 1:
            message = "a template belongs in a target's folder, such as python/"
            raise UserError.at(path, "template", message)
        names[name.parts[0]].append(name)
    return names
