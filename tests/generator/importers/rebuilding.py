"""Rebuilds an OpDef from its spec, to show that importing loses nothing."""

from google.protobuf import text_format

import opwright_graphdef as graphdef

FLAGS = (
    "is_commutative",
    "is_aggregate",
    "allows_uninitialized_input",
    "is_distributed_communication",
)


def rebuild(spec):
    op, found = spec.op, graphdef.OpList().op.add()
    found.name, found.summary, found.description = op.name, op.summary, op.description
    found.is_stateful = op.stateful
    for flag in FLAGS:
        setattr(found, flag, op.metadata.get(flag, False))
    found.control_output.extend(op.metadata.get("control_output", []))
    if op.deprecated is not None:
        found.deprecation.SetInParent()
        found.deprecation.version = op.deprecated.since or 0
        found.deprecation.explanation = op.deprecated.note
    for args, messages in (
        (op.inputs, found.input_arg),
        (op.outputs, found.output_arg),
    ):
        for name, arg in args.items():
            _fill_argument(op, arg, messages.add(name=name))
    for name, attr in op.attrs.items():
        _fill_attr(attr, spec.signature.attrs[name], found.attr.add(name=name))
    return found


def _fill_argument(op, arg, message):
    message.description, message.is_ref = arg.doc, arg.ref
    message.number_attr = arg.count or ""
    if arg.dtype not in op.attrs:
        message.type = graphdef.dtype_number(arg.dtype)
    elif op.attrs[arg.dtype].is_list:
        message.type_list_attr = arg.dtype
    else:
        message.type_attr = arg.dtype
    for text in arg.metadata.get("handle_data", []):
        text_format.Parse(text, message.handle_data.add())
    _parse_kept(arg, "experimental_full_type", message)


def _fill_attr(attr, stored, message):
    message.type = attr.type.replace("dtype", "type")
    message.description = attr.doc
    message.has_minimum = attr.minimum is not None
    message.minimum = attr.minimum or attr.metadata.get("minimum", 0)
    if attr.choices is not None:
        # Groups are spelt out only if there are any, as that also drops repeats.
        has_groups = not set(attr.choices) <= set(attr.allowed)
        choices = attr.allowed if has_groups else attr.choices
        graphdef.write_attr(choices, f"list({attr.item_type})", message.allowed_values)
    _parse_kept(attr, "allowed_values", message)
    if not _parse_kept(attr, "default_value", message) and attr.has_default:
        graphdef.write_attr(stored.default, attr.type, message.default_value)


def _parse_kept(entry, field, message):
    if field in entry.metadata:
        getattr(message, field).SetInParent()
        text_format.Parse(entry.metadata[field], getattr(message, field))
    return field in entry.metadata


def everything(op_def):
    """An OpDef as text, with each tensor in one of its several equal encodings."""
    op_def = _copy(op_def)
    for attr in op_def.attr:
        value = attr.default_value
        for tensor in [value.tensor] if value.HasField("tensor") else value.list.tensor:
            array = graphdef.read_tensor(tensor).copy()
            tensor.Clear()
            graphdef.write_tensor(array, tensor)
    return text_format.MessageToString(op_def)


def signature(op_def):
    """What callers depend on, as text: no prose or hints, and dtypes in any order."""
    op_def = _copy(op_def)
    for field in ("summary", "description", "deprecation", "control_output", *FLAGS):
        op_def.ClearField(field)
    for arg in (*op_def.input_arg, *op_def.output_arg):
        for field in ("description", "experimental_full_type", "handle_data"):
            arg.ClearField(field)
    for attr in op_def.attr:
        attr.ClearField("description")
        if allowed := attr.allowed_values.list.type:
            allowed[:] = sorted(set(allowed))
    return everything(op_def)


def _copy(message):
    return type(message).FromString(message.SerializeToString())
