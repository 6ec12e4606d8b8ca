"""Reads ApiDef files, and lays each ApiDef over its op's spec."""

import copy
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from google.protobuf import text_encoding

import opwright_graphdef as graphdef
from opwright_graphdef import Message
from opwright_graphdef.enums import ENUMS

from ..diagnostics import UserError, suggest
from .draft import Draft, said
from .op_defs import set_default, set_metadata

_SECTIONS = {"inputs": "in_arg", "outputs": "out_arg", "attrs": "attr"}
_VISIBILITIES = {n: label for label, n in ENUMS["Visibility"].items() if n}
_BLOCK_START = re.compile(r"([^:#\"']*:) *<<(\S+)\s*")


def find_api_defs(folder: Path) -> list[Path]:
    if not folder.is_dir():
        raise UserError.at(folder, "no-api-defs", "there is no such folder")
    files = [path for path in folder.iterdir() if not path.name.startswith(".")]
    files = sorted(path for path in files if path.suffix.lower() == ".pbtxt")
    if not files:
        message = "there is no .pbtxt file here; name a folder such as api_def/base_api"
        raise UserError.at(folder, "no-api-defs", message)
    return files


def read_api_defs(path: Path) -> list[Message]:
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise UserError.at(path, "encoding", "save the file as UTF-8 text") from None
    text = "\n".join(_without_blocks(text, path))
    return list(graphdef.parse_message(text, graphdef.ApiDefs, path).op)


def _without_blocks(text: str, path: Path) -> Iterator[str]:
    """Quotes each `field: <<END` block, and keeps every other line at its number."""
    lines = enumerate(text.split("\n"), 1)
    for number, line in lines:
        start = _BLOCK_START.fullmatch(line)
        if start is None:
            yield line
            continue
        field, end = start.groups()
        block = []
        for _, line in lines:
            if line.startswith(end):
                break
            block.append(line)
        else:
            message = f"no line starts with {end}, which would end this text"
            raise graphdef.MalformedFileError(message, path, number, len(field) + 1)
        data = "\n".join(block).encode()
        yield f'{field} "{text_encoding.CEscape(data, as_utf8=False)}"'
        yield from [""] * len(block)
        yield line.removeprefix(end)


def apply_api_defs(draft: Draft, apis: Sequence[Message]) -> None:
    """The last ApiDef wins. What the OpList said instead stays in `metadata.op_list`."""
    original = copy.deepcopy(draft.document)
    for api in apis:
        _apply(draft, api)
    _rename_in_docs(draft)
    _keep_replaced(draft.document, original)
    for section in _SECTIONS:
        for name, entry in original.get(section, {}).items():
            _keep_replaced(draft.document[section][name], entry)
    for name, entry in original.get("attrs", {}).items():
        _keep_default_of_files(draft.document["attrs"][name], entry)


def _keep_default_of_files(attr: dict[str, Any], original: dict[str, Any]) -> None:
    """An ApiDef's default is for callers. Graph files still get the OpDef's."""
    if _default_of(attr) == _default_of(original):
        return
    if "default" in original:
        attr["file_default"] = original["default"]
    else:  # it has none, or one that a spec can't state
        attr["required_in_files"] = True


def _default_of(attr: dict[str, Any]) -> str:
    """As text, in which NaN equals itself and -0.0 differs from 0.0."""
    in_metadata = attr.get("metadata", {}).get("default_value")
    return repr(("default" in attr, attr.get("default"), in_metadata))


def _keep_replaced(owner: dict[str, Any], original: dict[str, Any]) -> None:
    replaced: dict[str, Any] = {
        key: original[key]
        for key in ("summary", "description", "doc", "deprecated", "default")
        if key in original and (key not in owner or owner[key] != original[key])
    }
    if "deprecated" in owner and "deprecated" not in original:
        replaced["deprecated"] = None
    if _is_required(original) and not _is_required(owner):
        replaced["required"] = True
    default_value = original.get("metadata", {}).get("default_value")
    if default_value not in (None, owner.get("metadata", {}).get("default_value")):
        replaced["default_value"] = default_value
    set_metadata(owner, **said(op_list=replaced))


def _is_required(attr: dict[str, Any]) -> bool:
    return not attr.keys() & {"default", "optional"}


def _apply(draft: Draft, api: Message) -> None:
    op = draft.document
    description = api.description or op.get("description", "")
    parts = (api.description_prefix, description, api.description_suffix)
    op |= said(summary=api.summary, description="\n".join(filter(None, parts)))
    if api.deprecation_message:
        op["deprecated"] = op.get("deprecated", {}) | {"note": api.deprecation_message}
    for section, field in _SECTIONS.items():
        for item in getattr(api, field):
            _apply_entry(draft, section, item)
    facts = said(
        visibility=_VISIBILITIES.get(api.visibility),
        endpoints=[_endpoint(endpoint) for endpoint in api.endpoint],
        arg_order=list(api.arg_order),
        # This is the version that will remove the op, so it is no `since`.
        deprecation_version=api.deprecation_version or None,
    )
    set_metadata(op, **facts)
    if api.arg_order:
        _set_order(draft, list(api.arg_order))


def _set_order(draft: Draft, order: list[str]) -> None:
    """`inputs` keeps the order of graph files, so that of calls goes in `positional`."""
    op = draft.document
    inputs = list(op.get("inputs", ()))
    op.pop("positional", None)
    if sorted(order) != sorted(inputs) or {*order} & {*op.get("attrs", ())}:
        message = "arg_order is only in metadata, as it doesn't name just the inputs"
        draft.note(["inputs"], "approximated", message)
    elif order != inputs:
        op["positional"] = order


def _rename_in_docs(draft: Draft) -> None:
    """Make the prose use the names that callers write."""
    op = draft.document
    entries = [item for section in _SECTIONS for item in op.get(section, {}).items()]
    renames = {
        f"`{name}`": f"`{entry['python_name']}`"
        for name, entry in entries
        if "python_name" in entry
    }
    if not renames:
        return
    old_names = re.compile("|".join(map(re.escape, renames)))
    places = [(op, "summary"), (op, "description")]
    for owner, key in places + [(entry, "doc") for _, entry in entries]:
        if key in owner:
            owner[key] = old_names.sub(lambda found: renames[found[0]], owner[key])


def _apply_entry(draft: Draft, section: str, item: Message) -> None:
    entries = draft.document.get(section, {})
    if item.name not in entries:
        message = f"its ApiDef names {item.name!r}, which is none of its {section}"
        draft.note([section], "not-imported", message + suggest(item.name, entries))
        return
    entry = entries[item.name]
    if item.rename_to == item.name:
        entry.pop("python_name", None)
    elif item.rename_to:
        entry["python_name"] = item.rename_to
    entry |= said(doc=item.description)
    if section == "attrs" and item.HasField("default_value"):
        entry.pop("default", None)
        entry.pop("optional", None)
        entry.get("metadata", {}).pop("default_value", None)
        set_default(entry, item.name, item.default_value, draft)


def _endpoint(endpoint: Message) -> object:
    version = endpoint.deprecation_version or None
    facts = said(deprecated=endpoint.deprecated, deprecation_version=version)
    return {"name": endpoint.name, **facts} if facts else endpoint.name
