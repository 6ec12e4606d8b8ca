"""Fits a document to the model, and words pydantic's complaints for a spec's author."""

import re
import reprlib
from collections.abc import Iterator, Sequence
from types import UnionType
from typing import Annotated, Any, Union, get_args, get_origin

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from ..diagnostics import Diagnostic, closest, suggest
from . import model, rule_model
from .document import Location, Map, descend, locate
from .model import OpSpec
from .source import Spec

_UNION_MEMBERS = (*rule_model.TAGS, model.Deprecation.__name__)
_WANTED = {
    "string_type": "text",
    "int_type": "an integer",
    "float_type": "a number",
    "bool_type": "true or false",
    "list_type": "a list",
    "dict_type": "a mapping",
    "model_type": "a mapping",
    "string_pattern_mismatch": "written as module:function",
    "string_too_short": "at least one character long",
    "string_too_long": f"at most {model.MAX_NAME_LENGTH} characters long",
    "too_long": f"at most {model.MAX_ENTRIES} entries long",
    "greater_than_equal": "0 or more",
    "finite_number": "finite",
}
_OTHER_SPELLINGS = {
    "str": "string",
    "type": "dtype",
    "boolean": "bool",
    "double": "float",
}


def parse(document: Map, file: str, path: str, problems: list[Diagnostic]) -> Spec:
    """The spec. Faulty parts are reported and left out, so the rest can be checked."""
    try:
        return Spec(OpSpec.model_validate(document), file, path, document)
    except ValidationError as error:
        problems += _explain(_errors(error, document), document, file)
    data = _plain(document)
    dropped: set[tuple[str | int, ...]] = set()
    while True:
        try:
            op = OpSpec.model_validate({"name": "?", **data})
        except ValidationError as error:
            for location in {
                _part_to_drop(data, item) for item in _errors(error, data)
            }:
                found, parent = descend(data, location[:-1])
                if len(found) == len(location) - 1:
                    parent.pop(location[-1])
                    dropped.add(location)
        else:
            return Spec(op, file, path, document, frozenset(dropped))


def _errors(error: ValidationError, data: object) -> list[ErrorDetails]:
    """The complaints, each located by the steps that lead there in the document."""
    errors = error.errors()
    for each in errors:
        steps: list[str | int] = []
        for step in each["loc"]:
            is_written = len(descend(data, [*steps, step])[0]) > len(steps)
            if is_written or step not in _UNION_MEMBERS:
                steps.append(step)
        each["loc"] = tuple(steps)
    # If a mapping has a mistake inside, drop the complaints that it is no bool or text.
    paths = [tuple(descend(data, each["loc"])[0]) for each in errors]
    outer = {
        each["loc"][:-1] for each in errors if each["type"] == "extra_forbidden"
    } | {path[:length] for path in paths for length in range(len(path))}
    return [
        each
        for each, path in zip(errors, paths, strict=True)
        if path not in outer or not each["type"].endswith("_type")
    ]


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return [_plain(item) for item in value] if isinstance(value, list) else value


def _part_to_drop(data: object, error: ErrorDetails) -> tuple[str | int, ...]:
    """The nearest mapping entry; a list's items stay, so their positions hold."""
    found, _ = descend(data, error["loc"])
    while isinstance(found[-1], int):
        found.pop()
    return tuple(found)


def _explain(
    errors: Sequence[ErrorDetails], root: Map, file: str
) -> Iterator[Diagnostic]:
    misspelt = {
        (*error["loc"][:-1], closest(error["loc"][-1], _keys_beside(error["loc"])))
        for error in errors
        if error["type"] == "extra_forbidden"
    }
    # A union fails once for each of its members.
    wanted: dict[tuple[str | int, ...], list[ErrorDetails]] = {}
    for error in errors:
        location = error["loc"]
        if error["type"] == "extra_forbidden":
            position = locate(root, file, location, key=True)
            yield Diagnostic(position, "unknown-key", _unknown_key(root, location))
        elif error["type"] != "missing":
            wanted.setdefault(tuple(descend(root, location)[0]), []).append(error)
        elif location not in misspelt:
            message = f"{_dotted(location[:-1]) or 'the spec'} needs {location[-1]!r}"
            yield Diagnostic(locate(root, file, location), "missing-key", message)
    for location, failures in wanted.items():
        rule, message = _wrong_value(location, failures)
        at_key = failures[0]["loc"][-1] == "[key]"
        yield Diagnostic(locate(root, file, location, at_key), rule, message)


def _keys_beside(location: Location) -> list[str]:
    """The keys of the model that holds the entry at `location`."""
    kinds: list[Any] = [OpSpec]
    for step in location[:-1]:
        kinds = [inner for kind in kinds for inner in _types_at(kind, step)]
    return [key for kind in kinds for key in _fields(kind)]


def _types_at(kind: Any, step: str | int) -> Iterator[Any]:
    """The types that a model, a mapping or a list may hold under this key or index."""
    if field := _fields(kind).get(step):
        yield from _alternatives(field)
    elif get_origin(kind) in (dict, list):
        yield from _alternatives(get_args(kind)[-1])


def _alternatives(kind: Any) -> Iterator[Any]:
    if get_origin(kind) is Annotated:
        yield from _alternatives(get_args(kind)[0])
    elif get_origin(kind) in (Union, UnionType):
        for member in get_args(kind):
            yield from _alternatives(member)
    else:
        yield kind


def _fields(kind: Any) -> dict[Any, Any]:
    """A model's types, by the keys that specs write. Empty for any other type."""
    fields = getattr(kind, "model_fields", {})
    return {field.alias or name: field.annotation for name, field in fields.items()}


def _unknown_key(root: Map, location: Location) -> str:
    key, known = location[-1], _keys_beside(location)
    _, parent = descend(root, location[:-1])
    message = f"unknown key {reprlib.repr(key)}"
    if parent.flow and parent[key] is None:
        return (
            f"{message}; inside {{...}} a comma ends the text, so put quotes around it"
        )
    if key in ("description", "help") and "doc" in known:
        return f"{message}; did you mean 'doc'?"
    return message + (suggest(key, known) or f"; the keys here are {', '.join(known)}")


def _wrong_value(location: Location, errors: Sequence[ErrorDetails]) -> tuple[str, str]:
    value = errors[0]["input"]
    if location[0] == "attrs" and location[2:] == ("type",):
        known = re.sub(r"\w+", lambda m: _OTHER_SPELLINGS.get(m[0], m[0]), str(value))
        hint = suggest(known, model.ATTR_TYPES) or (
            f"; use {', '.join(model.ATTR_TYPES[:9])}, or list(...) of one"
        )
        return "unknown-type", f"unknown attr type {describe(value)}{hint}"
    kinds = [
        _WANTED.get(error["type"], error["msg"].removeprefix("Input should be "))
        for error in errors
    ]
    hint = ""
    if "text" in kinds and isinstance(value, bool | int | float):
        hint = "; put quotes around it"
    elif "text" in kinds and isinstance(value, list) and _holds_expression(location):
        hint = "; YAML reads [...] as a list, so put quotes around the expression"
    elif location == ("requires",) and not isinstance(value, list):
        hint = "; start each condition with '- ', on a line of its own"
    elif location[:-1] == ("dynamic",) and isinstance(value, int | str):
        hint = f"; write {{maximum: {value!s:.40}}}"
    elif errors[0]["type"] == "literal_error":
        hint = suggest(value, re.findall(r"'(\w+)'", kinds[0]))
    message = f"{_dotted(location)} must be {' or '.join(kinds)}, got {describe(value)}"
    return "wrong-value", message + hint


def _holds_expression(location: Location) -> bool:
    return location[0] in ("let", "requires", "gradient") or location[-1] in (
        "shapes",
        "when",
        "by",
    )


def describe(value: object) -> str:
    """A value, briefly, as a spec would write it."""
    if value is None or isinstance(value, bool):
        return {None: "null", True: "true", False: "false"}[value]
    return reprlib.repr(_plain(value))


def _dotted(location: Location) -> str:
    steps = (f"[{s}]" if isinstance(s, int) else f".{s[:40]}" for s in location)
    return "".join(steps).removeprefix(".")
