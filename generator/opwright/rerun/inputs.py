"""Digests of what a run starts from, taken without loading any of it."""

import os
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from ..config import RUNTIME, Config
from ..digests import content_digest, digest
from ..spec.files import find_files

# Those that take part in reading a spec or in writing a file.
_LIBRARIES = (
    *("black", "jinja2", "markdown-it-py", "mdit-py-plugins", "ml_dtypes", "numpy"),
    *("pydantic", "pyyaml"),
)


def list_templates(config: Config) -> list[Path]:
    """The files in the user's folder of templates."""
    return _files_in(config.templates) if config.templates else []


def setup_digest(config: Config, templates: Sequence[Path]) -> str:
    """Of the program, the settings, and which templates there are."""
    return digest(
        _program(),
        *_version(config.formatter),
        os.getcwd(),
        repr(config),
        str(config.templates and config.templates.is_dir()),
        *map(str, (*templates, *_files_in(_folder_of("opwright_templates")))),
    )


def specs_on_disk(root: Path) -> dict[Path, str]:
    """The digest of each spec file."""
    return {file: content_digest(file) for file in find_files(root)}


def specs_digest(files: Mapping[Path, str]) -> str:
    return digest(*(f"{content} {file}" for file, content in files.items()))


@cache  # as a process goes on running the code that it started with
def _program() -> str:
    """An editable install changes without a new version, so this reads the source."""
    files = (file for name in ("opwright", RUNTIME) for file in _sources(name))
    return digest(
        sys.version,
        *(version for name in _LIBRARIES for version in _version(name)),
        *(f"{content_digest(file)} {file}" for file in files),
    )


def _version(distribution: str) -> Iterator[str]:
    with suppress(metadata.PackageNotFoundError):
        yield f"{distribution} {metadata.version(distribution)}"


def _sources(package: str) -> Iterator[str]:
    for folder, folders, files in os.walk(_folder_of(package)):
        folders[:] = sorted(name for name in folders if name != "__pycache__")
        yield from (os.path.join(folder, name) for name in sorted(files))


def _files_in(folder: Path) -> list[Path]:
    found = (path for path in folder.rglob("*") if "__pycache__" not in path.parts)
    return sorted(path for path in found if not path.is_dir())


def _folder_of(package: str) -> Path:
    found = find_spec(package)
    assert found is not None and found.origin is not None
    return Path(found.origin).parent
