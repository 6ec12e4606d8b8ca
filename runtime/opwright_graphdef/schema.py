"""The messages of TensorFlow's files: each field's number, name and type."""

from typing import NamedTuple


class Field(NamedTuple):
    number: int
    name: str
    type: str
    repeated: bool = False
    key: str | None = None
    """The key's type, which makes the field a map."""
    oneof: str | None = None


MESSAGES: dict[str, list[Field]] = {
    "GraphDef": [
        Field(1, "node", "NodeDef", repeated=True),
        Field(2, "library", "FunctionDefLibrary"),
        Field(3, "version", "int32"),
        Field(4, "versions", "VersionDef"),
        Field(5, "debug_info", "GraphDebugInfo"),
    ],
    "VersionDef": [
        Field(1, "producer", "int32"),
        Field(2, "min_consumer", "int32"),
        Field(3, "bad_consumers", "int32", repeated=True),
    ],
    "NodeDef": [
        Field(1, "name", "string"),
        Field(2, "op", "string"),
        Field(3, "input", "string", repeated=True),
        Field(4, "device", "string"),
        Field(5, "attr", "AttrValue", key="string"),
        Field(6, "experimental_debug_info", "NodeDebugInfo"),
        Field(7, "experimental_type", "FullTypeDef"),
    ],
    "NodeDebugInfo": [
        Field(1, "original_node_names", "string", repeated=True),
        Field(2, "original_func_names", "string", repeated=True),
    ],
    "FullTypeDef": [
        Field(1, "type_id", "FullTypeId"),
        Field(2, "args", "FullTypeDef", repeated=True),
        Field(3, "s", "string", oneof="attr"),
        Field(4, "i", "int64", oneof="attr"),
    ],
    "AttrValue": [
        Field(1, "list", "ListValue", oneof="value"),
        Field(2, "s", "bytes", oneof="value"),
        Field(3, "i", "int64", oneof="value"),
        Field(4, "f", "float", oneof="value"),
        Field(5, "b", "bool", oneof="value"),
        Field(6, "type", "DataType", oneof="value"),
        Field(7, "shape", "TensorShapeProto", oneof="value"),
        Field(8, "tensor", "TensorProto", oneof="value"),
        Field(9, "placeholder", "string", oneof="value"),
        Field(10, "func", "NameAttrList", oneof="value"),
    ],
    "ListValue": [
        Field(2, "s", "bytes", repeated=True),
        Field(3, "i", "int64", repeated=True),
        Field(4, "f", "float", repeated=True),
        Field(5, "b", "bool", repeated=True),
        Field(6, "type", "DataType", repeated=True),
        Field(7, "shape", "TensorShapeProto", repeated=True),
        Field(8, "tensor", "TensorProto", repeated=True),
        Field(9, "func", "NameAttrList", repeated=True),
    ],
    "NameAttrList": [
        Field(1, "name", "string"),
        Field(2, "attr", "AttrValue", key="string"),
    ],
    "TensorShapeProto": [
        Field(2, "dim", "Dim", repeated=True),
        Field(3, "unknown_rank", "bool"),
    ],
    "Dim": [Field(1, "size", "int64"), Field(2, "name", "string")],
    "TensorProto": [
        Field(1, "dtype", "DataType"),
        Field(2, "tensor_shape", "TensorShapeProto"),
        Field(3, "version_number", "int32"),
        Field(4, "tensor_content", "bytes"),
        Field(5, "float_val", "float", repeated=True),
        Field(6, "double_val", "double", repeated=True),
        Field(7, "int_val", "int32", repeated=True),
        Field(8, "string_val", "bytes", repeated=True),
        Field(9, "scomplex_val", "float", repeated=True),
        Field(10, "int64_val", "int64", repeated=True),
        Field(11, "bool_val", "bool", repeated=True),
        Field(12, "dcomplex_val", "double", repeated=True),
        Field(13, "half_val", "int32", repeated=True),
        Field(14, "resource_handle_val", "ResourceHandleProto", repeated=True),
        Field(15, "variant_val", "VariantTensorDataProto", repeated=True),
        Field(16, "uint32_val", "uint32", repeated=True),
        Field(17, "uint64_val", "uint64", repeated=True),
        Field(18, "float8_val", "bytes"),
    ],
    "ResourceHandleProto": [
        Field(1, "device", "string"),
        Field(2, "container", "string"),
        Field(3, "name", "string"),
        Field(4, "hash_code", "uint64"),
        Field(5, "maybe_type_name", "string"),
        Field(6, "dtypes_and_shapes", "DtypeAndShape", repeated=True),
    ],
    "DtypeAndShape": [
        Field(1, "dtype", "DataType"),
        Field(2, "shape", "TensorShapeProto"),
    ],
    "VariantTensorDataProto": [
        Field(1, "type_name", "string"),
        Field(2, "metadata", "bytes"),
        Field(3, "tensors", "TensorProto", repeated=True),
    ],
    "FunctionDefLibrary": [
        Field(1, "function", "FunctionDef", repeated=True),
        Field(2, "gradient", "GradientDef", repeated=True),
        Field(3, "registered_gradients", "RegisteredGradient", repeated=True),
    ],
    "FunctionDef": [
        Field(1, "signature", "OpDef"),
        Field(3, "node_def", "NodeDef", repeated=True),
        Field(4, "ret", "string", key="string"),
        Field(5, "attr", "AttrValue", key="string"),
        Field(6, "control_ret", "string", key="string"),
        Field(7, "arg_attr", "ArgAttrs", key="uint32"),
        Field(8, "resource_arg_unique_id", "uint32", key="uint32"),
    ],
    "ArgAttrs": [Field(1, "attr", "AttrValue", key="string")],
    "GradientDef": [
        Field(1, "function_name", "string"),
        Field(2, "gradient_func", "string"),
    ],
    "RegisteredGradient": [
        Field(1, "gradient_func", "string"),
        Field(2, "registered_op_type", "string"),
    ],
    "GraphDebugInfo": [
        Field(1, "files", "string", repeated=True),
        Field(2, "traces", "StackTrace", key="string"),
        Field(4, "frames_by_id", "FileLineCol", key="fixed64"),
        Field(5, "name_to_trace_id", "fixed64", key="string"),
        Field(6, "traces_by_id", "StackTrace", key="fixed64"),
    ],
    # A oneof of one field tells a stored zero from an absent value.
    "FileLineCol": [
        Field(1, "file_index", "int32", oneof="has_file_index"),
        Field(2, "line", "int32", oneof="has_line"),
        Field(3, "col", "int32", oneof="has_col"),
        Field(4, "func", "string", oneof="has_func"),
        Field(5, "code", "string", oneof="has_code"),
    ],
    "StackTrace": [
        Field(1, "file_line_cols", "FileLineCol", repeated=True),
        Field(2, "frame_id", "fixed64", repeated=True),
    ],
    "OpList": [Field(1, "op", "OpDef", repeated=True)],
    "OpDef": [
        Field(1, "name", "string"),
        Field(2, "input_arg", "ArgDef", repeated=True),
        Field(3, "output_arg", "ArgDef", repeated=True),
        Field(4, "attr", "AttrDef", repeated=True),
        Field(5, "summary", "string"),
        Field(6, "description", "string"),
        Field(8, "deprecation", "OpDeprecation"),
        Field(16, "is_aggregate", "bool"),
        Field(17, "is_stateful", "bool"),
        Field(18, "is_commutative", "bool"),
        Field(19, "allows_uninitialized_input", "bool"),
        Field(20, "control_output", "string", repeated=True),
        Field(21, "is_distributed_communication", "bool"),
    ],
    "ArgDef": [
        Field(1, "name", "string"),
        Field(2, "description", "string"),
        Field(3, "type", "DataType"),
        Field(4, "type_attr", "string"),
        Field(5, "number_attr", "string"),
        Field(6, "type_list_attr", "string"),
        Field(7, "handle_data", "DtypeAndShape", repeated=True),
        Field(16, "is_ref", "bool"),
        Field(17, "experimental_full_type", "FullTypeDef"),
    ],
    "AttrDef": [
        Field(1, "name", "string"),
        Field(2, "type", "string"),
        Field(3, "default_value", "AttrValue"),
        Field(4, "description", "string"),
        Field(5, "has_minimum", "bool"),
        Field(6, "minimum", "int64"),
        Field(7, "allowed_values", "AttrValue"),
    ],
    "OpDeprecation": [Field(1, "version", "int32"), Field(2, "explanation", "string")],
    "ApiDefs": [Field(1, "op", "ApiDef", repeated=True)],
    "ApiDef": [
        Field(1, "graph_op_name", "string"),
        Field(2, "visibility", "Visibility"),
        Field(3, "endpoint", "Endpoint", repeated=True),
        Field(4, "in_arg", "ApiArg", repeated=True),
        Field(5, "out_arg", "ApiArg", repeated=True),
        Field(6, "attr", "ApiAttr", repeated=True),
        Field(7, "summary", "string"),
        Field(8, "description", "string"),
        Field(9, "description_prefix", "string"),
        Field(10, "description_suffix", "string"),
        Field(11, "arg_order", "string", repeated=True),
        Field(12, "deprecation_message", "string"),
        Field(13, "deprecation_version", "int32"),
    ],
    "Endpoint": [
        Field(1, "name", "string"),
        Field(3, "deprecated", "bool"),
        Field(4, "deprecation_version", "int32"),
    ],
    "ApiArg": [
        Field(1, "name", "string"),
        Field(2, "rename_to", "string"),
        Field(3, "description", "string"),
    ],
    "ApiAttr": [
        Field(1, "name", "string"),
        Field(2, "rename_to", "string"),
        Field(3, "default_value", "AttrValue"),
        Field(4, "description", "string"),
    ],
}
