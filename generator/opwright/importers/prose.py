"""Translates the Markdown dialects of TensorFlow and ONNX into that of specs."""

import re
import textwrap
from collections.abc import Callable

from .draft import Draft

_CODE = re.compile(r"(^[ \t]*```.*?(?:```|\Z)|`[^`\n]+`)", re.DOTALL | re.MULTILINE)
_ONNX_DOCS = "https://github.com/onnx/onnx/blob/main/docs/"

_Rule = tuple[str, str | Callable[[re.Match[str]], str]]


def _maths(fence: str) -> Callable[[re.Match[str]], str]:
    return lambda found: fence + " ".join(found[1].split()) + fence


def _compatibility(found: re.Match[str]) -> str:
    return f"\n\n**Compatibility with {found[1]}:**\n\n"


_HTML: list[_Rule] = [
    (r"[ \t]*<br ?/?>[ \t]*(?=\n\n|\s*\Z)", ""),
    (r"[ \t]*<br ?/?>[ \t]*\n?", "\\\\\n"),
    (r"</?b>", "**"),
    (r"</?i>", "*"),
    (r"[ \t]*</?div\b[^<>]*>", "\n"),
    (r'[ \t]*<img\b[^<>]*?\bsrc="([^"\s]*)"[^<>]*>', r"![Figure](\1)"),
]
TENSORFLOW: list[_Rule] = [
    # Its site took one backslash from every pair before the maths was typeset.
    (r"\\\\\\\\", r"\\\\"),
    (r"(?s)\\\\?\((.{1,1000}?)\\\\?\)", _maths("$")),
    (r"(?s)\\\\\[(.{1,1000}?)\\\\\]", _maths("$$")),
    (r"(?<![^\s(])\$ ([^$\n]+?) \$(?![\w$])", _maths("$")),
    (r"\s*@compatibility\((\w+)\)\s*", _compatibility),
    (r"\s*@end_compatibility\s*", "\n\n"),
    *_HTML,
]
ONNX: list[_Rule] = [(r"\]\(([\w/]+\.md(?:#[\w-]*)?)\)", rf"]({_ONNX_DOCS}\1)"), *_HTML]


def translate(text: str, dialect: list[_Rule]) -> str:
    """Code stays as it is, but for the marks of maths, which mean nothing there."""
    # Indented as a whole, prose would show as code.
    parts = _CODE.split(textwrap.dedent(text))
    for index, part in enumerate(parts):
        if index % 2 == 0:
            for pattern, replacement in dialect:
                part = re.sub(pattern, replacement, part)
        elif dialect is TENSORFLOW:
            part = re.sub(r"\\\\\((.{1,200}?)\\\\\)", r"\1", part)
        parts[index] = part
    translated = "".join(parts)
    return text if translated == text else re.sub(r"\n{3,}", "\n\n", translated).strip()


def translate_draft(draft: Draft, dialect: list[_Rule]) -> None:
    op = draft.document
    sections = (op.get(section, {}) for section in ("inputs", "outputs", "attrs"))
    places = [(entry, "doc") for section in sections for entry in section.values()]
    for owner, key in [(op, "summary"), (op, "description"), *places]:
        if key in owner:
            owner[key] = translate(owner[key], dialect)
    if "\\\n" in op.get("summary", ""):  # one line has no breaks
        op["summary"] = op["summary"].replace("\\\n", " ")
