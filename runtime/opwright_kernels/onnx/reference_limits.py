"""Which calls `onnx.reference` can be trusted with.

It runs whichever class it has for an op, even one that was written for another version,
and some classes take attrs and inputs that they never read.
"""

from functools import cache
from importlib import import_module
from typing import Any

from onnx import defs, helper

from .calls import Call, Fault, Schema, Unsupported, refuse_if_faulty
from .onnxruntime_limits import wraps_old_indices

_PACKAGES = {
    "": "onnx.reference.ops",
    "ai.onnx.ml": "onnx.reference.ops.aionnxml",
    "ai.onnx.preview": "onnx.reference.ops.aionnx_preview",
    "ai.onnx.preview.training": "onnx.reference.ops.aionnx_preview_training",
}

_ADDED_LATER = {
    "AveragePool": {"ceil_mode"},
    "CastLike": {"round_mode"},
    "DepthToSpace": {"mode"},
    "GatherND": {"batch_dims"},
    "GRU": {"layout"},
    "LpPool": {"ceil_mode"},
    "LSTM": {"layout"},
    "Range": {"stash_type"},
    "Resize": {"antialias", "keep_aspect_ratio_policy"},
    "ScatterElements": {"reduction"},
    "ScatterND": {"reduction"},
    "SpaceToDepth": {"mode"},
}
"""Attrs whose default means what the versions without them do. RoiAlign's doesn't."""

_RECURRENT = {"sequence_lens", "clip", "activation_alpha", "activation_beta"}
_IGNORED = {
    "GRU": {*_RECURRENT, "activations"},
    "LSTM": {*_RECURRENT, "activations", "input_forget"},
    "RNN": {*_RECURRENT, "activations"},
    "TreeEnsemble": {"post_transform"},
}
"""Attrs and inputs that the reference takes, and then ignores in some or all calls."""

_SPENT = {"broadcast", "consumed_inputs"}
"""Attrs of the first opsets that change no result once a call's inputs are aligned."""


def _has_axes_out_of_order(call: Call) -> bool:
    """It adds or drops the attr's axes one by one, which shifts the others."""
    axes = [*call.attrs.get("axes", ())]
    return len(axes) > 1 and (axes != sorted(axes) or axes[0] < 0)


def _averages_wrongly(call: Call) -> Any:
    is_padded = call.pads_to_same or any(call.attrs.get("pads", ()))
    return call.attrs.get("ceil_mode") or (call.version == 1 and is_padded)


_FAULTS = {
    "Attention": Fault(
        "softcap with qk_matmul_output_mode 0",
        lambda call: call.attrs.get("softcap")
        and not call.attrs.get("qk_matmul_output_mode"),
    ),
    "AveragePool": Fault("ceil_mode, and for padding in version 1", _averages_wrongly),
    "BatchNormalization": Fault("versions before 14", lambda call: call.version < 14),
    "ConvTranspose": Fault("groups", lambda call: call.attrs.get("group", 1) != 1),
    "GridSample": Fault(
        "interpolating integers",
        lambda call: call.input(0).dtype.kind in "biu"
        and call.attrs.get("mode") != "nearest",
    ),
    "LpPool": Fault("ceil_mode", lambda call: call.attrs.get("ceil_mode")),
    "MaxPool": Fault("indices and padding", lambda call: True),
    "OneHot": Fault(
        "these indices",
        lambda call: wraps_old_indices(call) or (call.input(0) % 1).any(),
    ),
    "Squeeze": Fault("axes out of order", _has_axes_out_of_order),
    "Unsqueeze": Fault("axes out of order", _has_axes_out_of_order),
}


def attrs_to_state(call: Call) -> set[str]:
    """The call's attrs that the reference is to get. Raises Unsupported if it is unfit."""
    schema = call.form.schema
    implemented = _implemented_version(schema)
    if implemented is None:
        raise Unsupported("it lacks this version")
    given = _given(call)
    lacking = schema.attributes.keys() - implemented.attributes.keys()
    if ignored := given & {*(lacking - _SPENT), *_IGNORED.get(schema.name, ())}:
        raise Unsupported(f"it ignores {', '.join(sorted(ignored))}")
    refuse_if_faulty(call, _FAULTS)
    return {name for name in call.attrs if name not in lacking}


def _given(call: Call) -> set[str]:
    """The names of the inputs, and of the attrs that aren't at their defaults."""
    schema = call.form.schema
    slots = zip(schema.inputs, call.form.node().input, strict=False)
    declared = schema.attributes
    return {parameter.name for parameter, name in slots if name} | {
        each.name
        for each in call.form.node().attribute
        if helper.get_attribute_value(each) != _default(declared[each.name])
    }


def _default(attr: Any) -> Any:
    value = attr.default_value
    return helper.get_attribute_value(value) if value.type else None


@cache
def _implemented_version(schema: Schema) -> Schema | None:
    """The schema that the reference's code follows, if it means the same as this one."""
    try:
        load_op = import_module(_PACKAGES[schema.domain]).load_op
        found = load_op(schema.domain, schema.name, schema.since_version)
    except Exception:  # it fails in several ways for an op that has no class
        found = None
    if not isinstance(found, type):  # it expands this very version's function body
        has_body = schema.has_function or schema.has_context_dependent_function
        return schema if has_body else None
    # `Pad_11` follows version 11, and a class without a number follows the newest.
    number = found.__name__.partition("_")[2]
    opset = int(number) if number else defs.onnx_opset_version()
    if found.__name__ == "Cast_1":  # it takes `to` as a number, as version 6 does
        opset = 6
    implemented = defs.get_schema(schema.name, opset, schema.domain)
    return implemented if _mean_the_same(schema, implemented) else None


def _mean_the_same(schema: Schema, other: Schema) -> bool:
    """Whether two versions of an op differ only in dtypes and in harmless additions."""
    inputs = zip(schema.inputs, other.inputs, strict=False)
    if len(schema.inputs) > len(other.inputs) or any(
        a.name != b.name for a, b in inputs
    ):
        return False
    ours, theirs = schema.attributes, other.attributes
    for name in ours.keys() & theirs.keys():
        a, b = ours[name], theirs[name]
        if (a.type, _default(a)) != (b.type, _default(b)):
            return False
    either = ours | theirs
    return all(
        _default(either[name]) is None or name in _ADDED_LATER.get(schema.name, ())
        for name in (ours.keys() ^ theirs.keys()) - _SPENT
    )
