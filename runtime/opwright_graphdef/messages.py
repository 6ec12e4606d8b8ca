"""Message classes for the schema, in a pool that TensorFlow's own can't clash with."""

from typing import Any, TypeAlias

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

from .enums import ENUMS
from .schema import MESSAGES, Field

Message: TypeAlias = Any
"""The classes are made at run time, so a type checker can't know their fields."""

_PACKAGE = "tensorflow"
_Descriptor = descriptor_pb2.FieldDescriptorProto


def _add_field(message: descriptor_pb2.DescriptorProto, field: Field) -> None:
    entry = message.field.add(name=field.name, number=field.number)
    is_many = field.repeated or field.key is not None
    entry.label = _Descriptor.LABEL_REPEATED if is_many else _Descriptor.LABEL_OPTIONAL
    if field.key is not None:
        pair = message.nested_type.add(name=f"{field.name.title()}Entry")
        pair.name = pair.name.replace("_", "")
        pair.options.map_entry = True
        _add_field(pair, Field(1, "key", field.key))
        _add_field(pair, Field(2, "value", field.type))
        entry.type = _Descriptor.TYPE_MESSAGE
        entry.type_name = f".{_PACKAGE}.{message.name}.{pair.name}"
    elif field.type in MESSAGES or field.type in ENUMS:
        is_enum = field.type in ENUMS
        entry.type = _Descriptor.TYPE_ENUM if is_enum else _Descriptor.TYPE_MESSAGE
        entry.type_name = f".{_PACKAGE}.{field.type}"
    else:
        entry.type = _Descriptor.Type.Value(f"TYPE_{field.type.upper()}")
    if field.oneof is not None:
        if all(oneof.name != field.oneof for oneof in message.oneof_decl):
            message.oneof_decl.add(name=field.oneof)
        entry.oneof_index = len(message.oneof_decl) - 1


def _build_pool() -> Any:
    file = descriptor_pb2.FileDescriptorProto(
        name="opwright.proto", package=_PACKAGE, syntax="proto3"
    )
    for name, values in ENUMS.items():
        enum = file.enum_type.add(name=name)
        for label, number in values.items():
            enum.value.add(name=label, number=number)
    for name, fields in MESSAGES.items():
        message = file.message_type.add(name=name)
        for field in fields:
            _add_field(message, field)
    pool: Any = descriptor_pool.DescriptorPool()
    pool.AddSerializedFile(file.SerializeToString())
    return pool


_POOL = _build_pool()


def _message_class(name: str) -> Any:
    descriptor = _POOL.FindMessageTypeByName(f"{_PACKAGE}.{name}")
    return message_factory.GetMessageClass(descriptor)


ApiDefs = _message_class("ApiDefs")
AssetFileDef = _message_class("AssetFileDef")
AttrValue = _message_class("AttrValue")
BundleEntryProto = _message_class("BundleEntryProto")
BundleHeaderProto = _message_class("BundleHeaderProto")
FunctionDef = _message_class("FunctionDef")
GraphDef = _message_class("GraphDef")
NodeDef = _message_class("NodeDef")
OpDef = _message_class("OpDef")
OpList = _message_class("OpList")
SavedModel = _message_class("SavedModel")
VariableDef = _message_class("VariableDef")
