"""Makes a spec of one OpDef. What no key of a spec holds goes in `metadata`."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from google.protobuf import text_format

import opwright_graphdef as graphdef
from opwright_graphdef import Message
from opwright_runtime.arrays import dtypes
from opwright_runtime.attr_types import Func
from opwright_runtime.errors import InvalidArgumentError, OpError
from opwright_runtime.model.attr import Attr

from ..spec.model import ATTR_TYPES
from ..spec.values import attr_value
from .draft import Draft, said, short_float, text_or_bytes

FLAGS = (
    "is_commutative",
    "is_aggregate",
    "allows_uninitialized_input",
    "is_distributed_communication",
)
_MAX_TENSOR_VALUES = 10_000


def draft_op(op: Message) -> Draft:
    """Raises InvalidArgumentError for an OpDef that TensorFlow would refuse too."""
    draft = Draft(op.name)
    draft.document = said(
        name=op.name,
        summary=op.summary,
        description=op.description,
        inputs={arg.name: _argument(arg) for arg in _distinct(op.input_arg, "inputs")},
        outputs={a.name: _argument(a) for a in _distinct(op.output_arg, "outputs")},
        attrs={attr.name: _attr(attr, draft) for attr in _distinct(op.attr, "attrs")},
        stateful=op.is_stateful,
        metadata=said(
            **{flag: getattr(op, flag) for flag in FLAGS},
            control_output=list(op.control_output),
        ),
    )
    if op.HasField("deprecation"):
        since, note = op.deprecation.version, op.deprecation.explanation
        draft.document["deprecated"] = said(since=since, note=note)
    size = op.ByteSize()
    op.DiscardUnknownFields()
    if op.ByteSize() != size:
        draft.note(["name"], "not-imported", "the OpDef has fields of an unknown kind")
    return draft


def _distinct(entries: Iterable[Message], section: str) -> Iterable[Message]:
    seen = set()
    for entry in entries:
        if entry.name in seen:
            raise InvalidArgumentError(f"two {section} are named {entry.name!r}")
        seen.add(entry.name)
    return entries


def _argument(arg: Message) -> dict[str, Any]:
    sources = [key for key in (arg.type, arg.type_attr, arg.type_list_attr) if key]
    if len(sources) != 1:
        raise InvalidArgumentError(
            f"{arg.name!r} needs exactly one of type, type_attr and type_list_attr"
        )
    metadata = said(handle_data=[as_text(item) for item in arg.handle_data])
    if arg.HasField("experimental_full_type"):
        metadata["experimental_full_type"] = as_text(arg.experimental_full_type)
    return said(
        dtype=graphdef.dtype_name(arg.type) if arg.type else sources[0],
        count=arg.number_attr,
        ref=arg.is_ref,
        doc=arg.description,
        metadata=metadata,
    )


def _attr(attr: Message, draft: Draft) -> dict[str, Any]:
    kind = attr.type.replace("type", "dtype")
    if kind not in ATTR_TYPES:
        raise InvalidArgumentError(f"attr {attr.name!r} has unknown type {attr.type!r}")
    entry = said(type=kind, doc=attr.description)
    if attr.has_minimum:
        entry["minimum"] = attr.minimum
    elif attr.minimum:  # which TensorFlow ignores
        set_metadata(entry, minimum=attr.minimum)
    if attr.HasField("allowed_values"):
        try:
            entry["choices"] = _choices(attr.allowed_values, kind)
        except OpError as error:
            set_metadata(entry, allowed_values=as_text(attr.allowed_values))
            message = f"attr {attr.name} keeps its allowed values in metadata: {error}"
            draft.note(("attrs", attr.name), "approximated", message)
    if attr.HasField("default_value"):
        set_default(entry, attr.name, attr.default_value, draft)
    return entry


def _choices(allowed: Message, kind: str) -> list[Any]:
    item_type = Attr("", kind).item_type
    if item_type not in ("int", "float", "string", "dtype"):
        raise InvalidArgumentError(f"a {item_type} can't have choices")
    choices = graphdef.read_attr(allowed, f"list({item_type})")
    if not choices:
        raise InvalidArgumentError("there are none")
    return [_plain(choice) for choice in choices]


def set_default(entry: dict[str, Any], name: str, value: Message, draft: Draft) -> None:
    """A default that a spec can't state leaves the attr optional, without one."""
    choices = entry.get("choices")
    if choices is not None:
        item = Attr(name, Attr(name, entry["type"]).item_type)
        choices = [item.check(choice) for choice in choices]
    attr = Attr(name, entry["type"], choices=choices, minimum=entry.get("minimum"))
    try:
        default = _plain(graphdef.read_attr(value, attr.type))
        stored = attr.check(attr_value(attr, default))
    except OpError as error:
        entry["optional"] = True
        set_metadata(entry, default_value=as_text(value))
        message = f"attr {name} is optional, with its default in metadata: {error}"
        draft.note(("attrs", name), "approximated", message)
        return
    entry["default"] = default
    again = graphdef.AttrValue()
    graphdef.write_attr(stored, attr.type, again)
    # A tensor has several encodings, and all say the same.
    if attr.item_type != "tensor" and as_text(again) != as_text(value):
        set_metadata(entry, default_value=as_text(value))
        message = f"attr {name} has its whole default only in metadata"
        draft.note(("attrs", name), "approximated", message)


def set_metadata(entry: dict[str, Any], **facts: Any) -> None:
    if facts:
        entry.setdefault("metadata", {}).update(facts)


def as_text(message: Message) -> str:
    return text_format.MessageToString(message, as_one_line=True)


def _plain(value: object) -> Any:
    """A stored value as a spec writes it."""
    if isinstance(value, tuple | list):
        return list(map(_plain, value))
    if isinstance(value, str):
        value = value.encode(errors="surrogateescape")
    if isinstance(value, bytes):
        return text_or_bytes(value)
    if isinstance(value, np.ndarray):
        return _tensor(value)
    return value.name if isinstance(value, Func) else value


def _tensor(array: dtypes.Array) -> dict[str, Any]:
    dtype = dtypes.name_of(array.dtype)
    kind = dtypes.kind_of(dtype)
    if kind == "complex":
        raise InvalidArgumentError("a spec has no complex numbers")
    if array.size > _MAX_TENSOR_VALUES:
        raise InvalidArgumentError(f"it has over {_MAX_TENSOR_VALUES:,} values")
    if array.size == 0:
        return {"dtype": dtype, "value": [], "shape": list(array.shape)}
    values = array[dtype] if array.dtype.names else array
    if kind == "float" and dtype != "float64":
        values = np.vectorize(short_float)(values.astype("float32").astype(object))
    return {"dtype": dtype, "value": _plain(values.tolist())}
