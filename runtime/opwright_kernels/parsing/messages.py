"""Decodes `Example` messages."""

from collections.abc import Sequence
from typing import Any

from google.protobuf import descriptor_pb2, message_factory, text_format
from google.protobuf.message import DecodeError

from opwright_runtime.errors import InvalidArgumentError

# The map of features is declared as the list of entries that it is on the wire, since
# a key needn't be UTF-8. Each kind of list is named after its dtype.
_SCHEMA = """
name: "example.proto" syntax: "proto3"
message_type {
  name: "Example"
  field { number: 1 name: "features" type_name: "Features" }
}
message_type {
  name: "Features"
  field { number: 1 name: "entries" type_name: "Entry" label: LABEL_REPEATED }
}
message_type {
  name: "Entry"
  field { number: 1 name: "key" type: TYPE_BYTES }
  field { number: 2 name: "feature" type_name: "Feature" }
}
message_type {
  name: "Feature"
  oneof_decl { name: "dtype" }
  field { number: 1 name: "string" type_name: "Strings" oneof_index: 0 }
  field { number: 2 name: "float32" type_name: "Floats" oneof_index: 0 }
  field { number: 3 name: "int64" type_name: "Integers" oneof_index: 0 }
}
message_type {
  name: "Strings"
  field { number: 1 name: "values" type: TYPE_BYTES label: LABEL_REPEATED }
}
message_type {
  name: "Floats"
  field { number: 1 name: "values" type: TYPE_FLOAT label: LABEL_REPEATED }
}
message_type {
  name: "Integers"
  field { number: 1 name: "values" type: TYPE_INT64 label: LABEL_REPEATED }
}
"""
_FILE = text_format.Parse(_SCHEMA, descriptor_pb2.FileDescriptorProto())
_Example: Any = message_factory.GetMessages([_FILE])["Example"]


class Batch:
    """The features of some messages. `names` is empty, or has one for each message."""

    def __init__(self, serialized: Sequence[bytes], names: Sequence[bytes]) -> None:
        self._names = names
        self._features: list[dict[bytes, Any]] = []
        for row, data in enumerate(serialized):
            try:
                entries = _Example.FromString(data).features.entries
            except DecodeError:
                raise InvalidArgumentError(
                    f"{self._label(row)} is not an Example in protobuf's binary form"
                ) from None
            self._features.append({entry.key: entry.feature for entry in entries})

    def column(self, key: bytes, dtype: str) -> list[Sequence[Any] | None]:
        """A feature's values in each message, or None where it is missing."""
        column = []
        for row, features in enumerate(self._features):
            found = features[key].WhichOneof("dtype") if key in features else None
            if found not in (None, dtype):
                raise self.error(row, key, f"must be {dtype}, got {found}")
            column.append(getattr(features[key], dtype).values if found else None)
        return column

    def error(self, row: int, key: bytes, fault: str) -> InvalidArgumentError:
        name = key.decode(errors="replace")
        return InvalidArgumentError(f"in {self._label(row)}, feature {name!r} {fault}")

    def _label(self, row: int) -> str:
        name = f" ({self._names[row].decode(errors='replace')})" if self._names else ""
        return f"serialized[{row}]{name}"
