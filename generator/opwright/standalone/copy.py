"""The copy of the runtime that a standalone package holds."""

import importlib
import sys
from collections.abc import Iterable, Mapping
from importlib.util import find_spec, module_from_spec, spec_from_file_location
from pathlib import Path
from types import ModuleType

import opwright_runtime

from ..config import FRAMEWORKS, Config
from ..diagnostics import UserError
from ..resolve.marker import MARKER
from ..spec.source import Spec

SOURCE = Path(opwright_runtime.__file__).parent
HEADER = f"# {MARKER}: a copy of its runtime, under Apache-2.0. Do not edit.\n"


def with_runtime(
    rendered: Mapping[str, bytes], config: Config, specs: Iterable[Spec]
) -> dict[str, bytes]:
    """The rendered files and those of the copy, by path below the output folder."""
    folder = config.runtime.replace(".", "/")
    for taken in rendered:
        if config.templates and taken.startswith((f"{folder}/", f"{folder}.py")):
            message = f"a template writes {taken}, where the runtime's copy goes"
            raise UserError.at(config.templates, "template", message)
    files = dict(rendered)
    # A reference that takes a framework's tensors needs its adapter, with or without target.
    needed = {*config.targets, *(spec.op.arrays for spec in specs)}
    for path in sorted(SOURCE.rglob("*")):
        name = path.relative_to(SOURCE)
        if name.parts[0] in FRAMEWORKS and name.parts[0] not in needed:
            continue
        if path.is_file() and not any(map(_is_local, name.parts)):
            header = HEADER if path.suffix in (".py", ".pyi") else ""
            text = header + path.read_text("utf-8")
            files[f"{folder}/{name.as_posix()}"] = text.encode()
    return files


def _is_local(name: str) -> bool:
    return name == "__pycache__" or name.startswith(".")


def lend_runtime(config: Config) -> None:
    """Let kernels import the copy, even if `generate` has yet to write it."""
    if config.out.joinpath(*config.runtime.split("."), "__init__.py").exists():
        return
    if find_spec(config.package) is None:
        sys.modules[config.package] = ModuleType(config.package)
    package = importlib.import_module(config.package)
    spec = spec_from_file_location(config.runtime, SOURCE / "__init__.py")
    assert spec is not None and spec.loader is not None
    sys.modules[config.runtime] = vars(package)["runtime"] = module_from_spec(spec)
    spec.loader.exec_module(sys.modules[config.runtime])
