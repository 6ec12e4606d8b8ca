"""Markdown for plain text and code, which shows them as they are."""

import re

BREAK = "<br>"

_SPECIAL = re.compile(
    r"[\\`*\[\]|~<>$]|&(?=#?\w+;)|(?<![^\W_])_|_(?![^\W_])|(?<!\S)#"
    # GitHub would make a link that runs on into whatever follows.
    r"|:(?=//)|(?<=www)\.",
    re.IGNORECASE,
)
_ENTITIES = {"<": "&lt;", ">": "&gt;", "&": "&amp;"}
_BLOCK_MARKER = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[-+=:]))")
_BACKTICKS = re.compile(r"`+")


def text(plain: str) -> str:
    if plain.isalnum():
        return plain
    return _SPECIAL.sub(lambda m: _ENTITIES.get(m[0], "\\" + m[0]), _visible(plain))


def start_of_line(markdown: str) -> str:
    """Inline Markdown that can't be taken for a list or a rule."""
    return _BLOCK_MARKER.sub(r"\g<0>\\", markdown.strip())


def code(plain: str, in_table: bool = False) -> str:
    if plain.isidentifier():
        return f"`{plain}`"
    plain = _visible(plain).replace("|", "\\|" if in_table else "|") or " "
    ticks = "`" * (_longest_run(plain) + 1)
    padded = plain[0] == plain[-1] == " " and not plain.isspace()
    pad = " " if padded or "`" in (plain[0], plain[-1]) else ""
    return f"{ticks}{pad}{plain}{pad}{ticks}"


def fence(plain: str, language: str) -> str:
    ticks = "`" * max(3, _longest_run(plain) + 1)
    lines = plain.expandtabs(4).removesuffix("\n").split("\n")
    return "\n".join([ticks + language, *map(_visible, lines), ticks])


def _longest_run(plain: str) -> int:
    return max(map(len, _BACKTICKS.findall(plain)), default=0)


def _visible(plain: str) -> str:
    """One line, with control characters spelt as Python does."""
    if plain.isprintable():
        return plain
    spaced = re.sub(r"\s", " ", plain)
    return re.sub(
        r"[\0-\x1f\x7f-\x9f\ud800-\udfff]", lambda m: repr(m[0])[1:-1], spaced
    )
