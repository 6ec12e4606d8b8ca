"""Prints diagnostics as text, as JSON, or as GitHub's annotations."""

import json
import os
from collections.abc import Sequence
from enum import StrEnum
from pathlib import Path

from .diagnostics import Diagnostic

_GITHUB_LEVELS = {"breaking": "error", "compatible": "notice", "allowed": "notice"}


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    GITHUB = "github"


def format_report(diagnostics: Sequence[Diagnostic], style: Format) -> str:
    if style is Format.JSON:
        return json.dumps([_as_json(item) for item in diagnostics], indent=2) + "\n"
    line = _as_annotation if style is Format.GITHUB else str
    return "".join(f"{line(item)}\n" for item in diagnostics)


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def _as_json(item: Diagnostic) -> dict[str, object]:
    return {
        **item.position._asdict(),
        "rule": item.rule,
        "severity": item.severity,
        "message": item.message,
    }


def _as_annotation(item: Diagnostic) -> str:
    file, line, column = item.position
    if item.rule != "bad-revision":
        file = _from_repository_top(file)
    file = _escape(file).replace(":", "%3A").replace(",", "%2C")
    place = f"file={file},line={line},col={column},title={item.rule}"
    level = _GITHUB_LEVELS.get(item.severity, item.severity)
    return f"::{level} {place}::{_escape(item.message)}"


def _from_repository_top(file: str) -> str:
    """GitHub finds a file only by this path, wherever the command ran."""
    if ":" in os.path.splitdrive(file)[1] and not os.path.exists(file):
        return file  # REV:path
    path = Path(os.path.abspath(file))
    top = next((p for p in path.parents if os.path.exists(p / ".git")), None)
    return file if top is None else path.relative_to(top).as_posix()


def _escape(text: str) -> str:
    return text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A")
