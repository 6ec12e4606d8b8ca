"""The JSON Schema of a spec, by which editors complete and check one."""

import json
from typing import Any

from opwright_runtime import dtypes

from .model import OpSpec

_ENTRIES = {"inputs": "ArgSpec", "outputs": "ArgSpec", "attrs": "AttrSpec"}


def json_schema() -> str:
    schema = OpSpec.model_json_schema()
    definitions = schema["$defs"]
    # Any text may name an attr, so the list only feeds completion.
    definitions["ArgSpec"]["properties"]["dtype"]["examples"] = dtypes.NAMES
    required = {
        name: definitions[name].pop("required") for name in ("ArgSpec", "AttrSpec")
    }
    for section in _ENTRIES:
        entries = schema["properties"][section]
        entries["additionalProperties"] = _or_null(entries["additionalProperties"])
    for model in (schema, *(definitions[name] for name in required)):
        for key, field in model["properties"].items():
            if key != "name" and "type" in field and "enum" not in field:
                field["type"] = [field["type"], "null"]
    # A spec that extends another may inherit even the required keys.
    whole_entries = {
        section: {
            "additionalProperties": {"type": "object", "required": required[name]}
        }
        for section, name in _ENTRIES.items()
    }
    document = {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        **schema,
        "title": "opwright op spec",
        "if": {"not": {"required": ["extends"]}},
        "then": {"properties": whole_entries},
    }
    return json.dumps(document, indent=2) + "\n"


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    return {"anyOf": [schema, {"type": "null"}]}
