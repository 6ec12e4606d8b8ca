"""Finds the frameworks that a library imports, but that its project doesn't declare."""

import re
import tomllib
from collections.abc import Iterable, Iterator

from .config import FRAMEWORKS, Config
from .diagnostics import Diagnostic, Position

_NAME_AND_EXTRAS = re.compile(r"\s*([\w.-]*)\s*(?:\[([^\]]*)\])?")


def undeclared(names: Iterable[str], config: Config) -> Iterator[Diagnostic]:
    """A warning for each of `names` that is a framework, and is not a dependency."""
    file = config.root / "pyproject.toml"
    text = file.read_text("utf-8-sig") if file.is_file() else ""
    project = tomllib.loads(text).get("project")
    # Otherwise they are declared where only the project's build tool can find them.
    if not isinstance(project, dict) or "dependencies" in str(project.get("dynamic")):
        return
    lists = [project.get("dependencies"), project.get("optional-dependencies")]
    line = text.count("\n", 0, max(text.find("[project]"), 0)) + 1
    for name in sorted((FRAMEWORKS.keys() & names) - {*_declared(lists)}):
        message = (
            f"the library imports {name}, which the project doesn't depend on; "
            f'add "{name}" to its dependencies or optional-dependencies'
        )
        position = Position(str(file), line)
        yield Diagnostic(position, "undeclared-dependency", message, "warning")


def _declared(value: object) -> Iterator[str]:
    """The package of each requirement, and the extras of opwright that it asks for."""
    if isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _declared(item)
    elif found := _NAME_AND_EXTRAS.match(str(value).lower()):
        yield found[1]
        if found[1] == "opwright":
            yield from map(str.strip, (found[2] or "").split(","))
