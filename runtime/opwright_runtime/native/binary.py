"""Finds a library's binary: the one that `opwright build` made, or else its wheel's."""

import ctypes
import importlib
import json
import sys
from contextlib import suppress
from functools import cache
from hashlib import sha256
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

from ..errors import UnimplementedError

MODULE = "__native"
"""No op's module starts with two underscores."""
RECORD = "native/build/current.json"
"""Below the output folder. What the last `opwright build` made, and from which files."""


class Entry(NamedTuple):
    """One op in a binary, with the names of what it takes, in its order."""

    binary: ModuleType
    position: int
    dtypes: list[str]
    attrs: list[str]
    sizes: list[str]


def find_entry(package: str, digest: str) -> Entry:
    binary = _load(sys.modules[package])
    for position, (found, *names) in enumerate(binary.entries()):
        if found == digest:
            return Entry(binary, position, *names)
    raise _needs_build(f"the binary of {package} was built from another spec")


def file_digest(file: Path) -> str:
    """Empty for a file that can't be read."""
    with suppress(OSError):
        return sha256(file.read_bytes()).hexdigest()
    return ""


@cache
def _load(package: ModuleType) -> ModuleType:
    name = f"{package.__name__}.{MODULE}"
    # Not `__path__`, which in an editable install starts with the installed binary's folder.
    record = Path(package.__file__ or "").parent.parent / RECORD
    try:
        if record.is_file():
            return _load_recorded(name, record)
        return importlib.import_module(name)
    except (ModuleNotFoundError, FileNotFoundError):
        raise _needs_build(f"{package.__name__} has no binary") from None
    except (ImportError, ValueError) as error:
        raise _needs_build(f"{name} can't be loaded: {error}") from None


def _load_recorded(name: str, file: Path) -> ModuleType:
    record, folder = json.loads(file.read_bytes()), file.parent
    for source, digest in record["sources"].items():
        if file_digest(folder / source) != digest:
            changed = (folder / source).resolve()
            raise _needs_build(f"{changed} has changed since the last build")
    # Otherwise the sanitizer would end the process.
    if record["environment"] and not hasattr(ctypes.CDLL(None), "__asan_init"):
        raise UnimplementedError(
            f"the binary is sanitized; start Python with {record['environment']}, "
            "or run `opwright build` without --sanitize"
        )
    path = (folder / record["binary"]).resolve(strict=True)
    spec = spec_from_file_location(name, path)
    assert spec is not None and spec.loader is not None
    binary = module_from_spec(spec)
    spec.loader.exec_module(binary)
    return binary


def _needs_build(cause: str) -> UnimplementedError:
    return UnimplementedError(
        f"{cause}; run `opwright build` in its project, and start Python again"
    )
