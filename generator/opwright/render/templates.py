"""Finds and loads templates: a user's own, laid over the built-in ones."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path, PurePosixPath
from types import CodeType

import jinja2
from jinja2.bccache import Bucket
from jinja2.loaders import split_template_path
from jinja2.runtime import Context

import opwright_templates

from ..diagnostics import Diagnostic, Position, UserError
from ..digests import state_of
from .target import Filters, Target

BUILT_IN = Path(opwright_templates.__file__).parent
SUFFIX = ".jinja"


class _Compiled(jinja2.BytecodeCache):
    """Spares a later run in this process compiling the built-in templates again."""

    def __init__(self) -> None:
        self._by_source: dict[tuple[str, str], CodeType] = {}

    def load_bytecode(self, bucket: Bucket) -> None:
        bucket.code = self._by_source.get((bucket.key, bucket.checksum))

    def dump_bytecode(self, bucket: Bucket) -> None:
        # Whether a user's template compiles depends on the target that includes it.
        if bucket.code and Path(bucket.code.co_filename).is_relative_to(BUILT_IN):
            self._by_source[bucket.key, bucket.checksum] = bucket.code


_COMPILED = _Compiled()


class Templates:
    def __init__(self, custom: Path | None = None) -> None:
        if custom is not None and not custom.is_dir():
            raise UserError.at(custom, "no-templates", "there is no such folder")
        self.custom = custom
        self._folders = [BUILT_IN] if custom is None else [custom, BUILT_IN]
        self._built_in = _names_by_target(BUILT_IN)
        self._own = {} if custom is None else _names_by_target(custom)
        self._read: set[Path] = set()
        self.consulted: dict[str, str] = {}
        """The state of each file in which a template was looked for, by its path."""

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

    def is_built_in(self, name: str) -> bool:
        """A built-in template names the others that it uses under opwright/."""
        return self.file(name) == BUILT_IN / name

    def environment(self, filters: Filters) -> jinja2.Environment:
        own = _Loader([BUILT_IN], self._read, self.consulted)
        built_in = jinja2.PrefixLoader({"opwright": own})
        files = _Loader(self._folders, self._read, self.consulted)
        environment = jinja2.Environment(
            loader=jinja2.ChoiceLoader([built_in, files]),
            undefined=jinja2.StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
            bytecode_cache=_COMPILED,
        )
        environment.filters.update(filters)
        environment.globals["target_blocks"] = _target_blocks
        return environment

    def ignored_files(self) -> list[Diagnostic]:
        """After rendering: the user's files that are no template, and that none read."""
        message = (
            f"this file is ignored; end its name in {SUFFIX} to have it rendered, "
            "or move it to a partials/ folder"
        )
        return [
            Diagnostic(Position(str(path)), "ignored-file", message, "warning")
            for path in self._other_files()
            if path.resolve() not in self._read
        ]

    def read_other_files(self) -> bool:
        """After rendering: whether a file is only not ignored because it was read."""
        return any(path.resolve() in self._read for path in self._other_files())

    def _other_files(self) -> list[Path]:
        files = _files(self.custom) if self.custom else ()
        return [path for name, path in files if name.suffix.lower() != SUFFIX]


@jinja2.pass_context
def _target_blocks(context: Context, partial: str) -> str:
    """Render the blocks of each built-in target's `partials/<partial>`.

    They join the calling template's blocks, so one that extends it may override them.
    """
    parts: list[str] = []
    for name in _built_in_partials(partial):
        for block, render in context.environment.get_template(name).blocks.items():
            overrides = context.blocks.setdefault(block, [])
            overrides.append(render)
            parts += overrides[0](context)
    return "".join(parts)


@cache
def _built_in_partials(name: str) -> list[str]:
    files = sorted(BUILT_IN.glob(f"*/partials/{name}"))
    return [f"opwright/{file.relative_to(BUILT_IN).as_posix()}" for file in files]


class _Loader(jinja2.FileSystemLoader):
    """Notes the files that it reads, and those that it looks for."""

    def __init__(
        self, folders: list[Path], read: set[Path], consulted: dict[str, str]
    ) -> None:
        super().__init__(folders, encoding="utf-8-sig")
        self._read = read
        self._consulted = consulted

    def get_source(
        self, environment: jinja2.Environment, template: str
    ) -> tuple[str, str, Callable[[], bool]]:
        for folder in self.searchpath:
            file = os.path.join(folder, *split_template_path(template))
            self._consulted.setdefault(file, state_of(file))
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
