"""Replaces links in a spec file, and leaves each other byte as it is."""

import codecs
import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

_LINE_END = re.compile("\r\n|[\r\n\x85\u2028\u2029]")  # as YAML counts lines
_ENCODINGS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"": "utf-8",
}


def links_in(document: Mapping[str, Any]) -> Iterator[str]:
    """The links that a spec states itself. It need not be a valid spec."""
    backends = document.get("backends")
    for entry in (document, *(backends.values() if isinstance(backends, dict) else ())):
        if isinstance(entry, dict):
            links = entry.get("kernel"), entry.get("shape_function")
            yield from (link for link in links if isinstance(link, str))


def replace_links(data: bytes, new_links: Mapping[str, str]) -> bytes:
    """Replaces each value that is one of the links, so that aliases follow too."""
    bom = next(bom for bom in _ENCODINGS if data.startswith(bom))
    text = data.removeprefix(bom).decode(_ENCODINGS[bom])
    line_starts = [0, *(end.end() for end in _LINE_END.finditer(text)), len(text)]
    parts, done = [], 0
    for token in yaml.scan(text, yaml.CSafeLoader):
        if isinstance(token, yaml.ScalarToken) and token.value in new_links:
            marks: tuple[Any, Any] = token.start_mark, token.end_mark
            start, end = (line_starts[mark.line] + mark.column for mark in marks)
            new = new_links[token.value]
            before, found, after = text[start:end].rpartition(token.value)
            # Only escapes within double quotes can hide the link's text.
            parts += [text[done:start], before + new + after if found else f'"{new}"']
            done = end
    return bom + "".join([*parts, text[done:]]).encode(_ENCODINGS[bom])
