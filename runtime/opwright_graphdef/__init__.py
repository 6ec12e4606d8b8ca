"""TensorFlow's GraphDef, SavedModel, checkpoint, OpList and ApiDefs files, without it.

Internal to opwright. Importing this package imports the protobuf library.
"""

from .attr_values import attr_type_of, read_attr, write_attr
from .files import MalformedFileError, parse_message, read_bytes, read_message
from .messages import (
    ApiDefs,
    AttrValue,
    FunctionDef,
    GraphDef,
    Message,
    NodeDef,
    OpDef,
    OpList,
    SavedModel,
)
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
    "FunctionDef",
    "GraphDef",
    "MalformedFileError",
    "Message",
    "NodeDef",
    "OpDef",
    "OpList",
    "SavedModel",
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
