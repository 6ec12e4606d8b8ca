"""TensorFlow's GraphDef, OpList and ApiDefs files, read and written without it.

Internal to opwright. Importing this package imports the protobuf library.
"""

from .attr_values import attr_type_of, read_attr, write_attr
from .files import MalformedFileError, parse_message, read_bytes, read_message
from .messages import ApiDefs, AttrValue, GraphDef, Message, NodeDef, OpList
from .tensor_values import (
    dtype_name,
    dtype_number,
    read_shape,
    read_tensor,
    write_shape,
    write_tensor,
)

__all__ = [
    "ApiDefs",
    "AttrValue",
    "GraphDef",
    "MalformedFileError",
    "Message",
    "NodeDef",
    "OpList",
    "attr_type_of",
    "dtype_name",
    "dtype_number",
    "parse_message",
    "read_attr",
    "read_bytes",
    "read_message",
    "read_shape",
    "read_tensor",
    "write_attr",
    "write_shape",
    "write_tensor",
]
