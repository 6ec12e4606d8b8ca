"""Writes a spec as a person would, so that `spec.yaml_reader` reads the same values."""

import base64
import math
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from ..spec.scalars import read_plain

_WIDTH = 78
_LONG_TEXT = 72
_PROSE_KEYS = ("summary", "description", "doc", "note")


def to_yaml(document: Mapping[str, Any]) -> str:
    events = [
        yaml.StreamStartEvent(),
        yaml.DocumentStartEvent(),
        *_events(document),
        yaml.DocumentEndEvent(),
        yaml.StreamEndEvent(),
    ]
    # The emitter breaks a line at its first chance past the width.
    text: str = yaml.emit(events, Dumper=_Emitter, width=_WIDTH, allow_unicode=True)
    return text


class _Emitter(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, False)

    def choose_scalar_style(self) -> Any:
        # PyYAML gives up on `|` for a tab or a space at a line's end; YAML doesn't.
        if getattr(self.event, "style", None) == "|" and not self.flow_level:
            return "|"
        return super().choose_scalar_style()


def _events(value: Any, key: str = "", flow: bool = False) -> Iterator[yaml.Event]:
    if isinstance(value, Mapping):
        flow = flow or key in ("default", "values")
        yield yaml.MappingStartEvent(None, None, True, flow_style=flow)
        for name, item in value.items():
            if isinstance(name, str):
                yield _text(name, None if name.isprintable() else '"')
            else:  # the key of a case
                yield from _events(name)
            yield from _events(item, name, flow)
        yield yaml.MappingEndEvent()
    elif isinstance(value, list | tuple):
        has_lines = key == "requires" or any(isinstance(v, Mapping) for v in value)
        flow = flow or not has_lines
        yield yaml.SequenceStartEvent(None, None, True, flow_style=flow)
        for item in value:
            yield from _events(item, flow=flow)
        yield yaml.SequenceEndEvent()
    elif isinstance(value, str):
        yield _text(value, _style(value, key))
    elif isinstance(value, bytes):
        data = base64.b64encode(value).decode()
        yield yaml.ScalarEvent(None, "tag:yaml.org,2002:binary", (False, False), data)
    else:
        yield yaml.ScalarEvent(None, None, (True, False), _plain(value))


def _text(text: str, style: str | None) -> yaml.ScalarEvent:
    may_be_plain = read_plain(text) is text and text != "<<"
    return yaml.ScalarEvent(None, None, (may_be_plain, True), text, style=style)


def _style(text: str, key: str) -> str | None:
    if text.isprintable():
        if key not in _PROSE_KEYS or len(text) <= _LONG_TEXT:
            return None
        # YAML doesn't fold an indented line, although PyYAML would break it.
        return "|" if text.startswith(" ") else ">"
    is_visible = text.replace("\n", "").replace("\t", "").isprintable()
    has_lines = "\n" in text.strip("\n") or key in _PROSE_KEYS
    fits_block = is_visible and text.strip() and not text.startswith("\t")
    return "|" if has_lines and fits_block else '"'


def _plain(value: float | None) -> str:
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    if isinstance(value, int) or math.isfinite(value):
        return repr(value).replace("e-0", "e-").replace("e+", "e")
    return repr(value).replace("inf", ".inf").replace("nan", ".nan")
