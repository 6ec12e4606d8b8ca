"""Lets a program read an op's signature, and infer its outputs without a graph."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import OpError
from ..model.attr import Attr
from ..model.bounds import Bounds
from ..model.declarations import Cases, Require, ShapeRule
from ..model.signature import Arg, Signature, by_spec_name, group
from ..shapes import TensorInfo, describe
from .input_checks import check_values
from .overrides import op_of


class ArgSignature(NamedTuple):
    """An input or output, with the spec's keys."""

    name: str
    python_name: str
    dtype: str
    is_list: bool
    optional: bool
    shape: ShapeRule | None
    shapes: str | None
    broadcasts_to: ShapeRule | None
    values: Bounds | None
    mutable: bool
    when: str | None


class AttrSignature(NamedTuple):
    """An attr, with the spec's keys. `default` is None where there is none."""

    name: str
    python_name: str
    type: str
    inferred: bool
    required: bool
    default: Any
    choices: tuple[Any, ...] | None
    minimum: float | None
    exclusive_minimum: float | None
    maximum: float | None
    exclusive_maximum: float | None
    length: int | None
    axis_of: str | None


class OpSignature(NamedTuple):
    name: str
    inputs: tuple[ArgSignature, ...]
    outputs: tuple[ArgSignature, ...]
    attrs: tuple[AttrSignature, ...]
    let: dict[str, str]
    requires: tuple[Require, ...]
    dynamic: dict[str, int | str | None]


def signature_of(op: object) -> OpSignature:
    """What the spec says of an op, given its class or function."""
    definition = op_of(op)
    signature, rules = definition.signature, definition.signature.rules
    return OpSignature(
        definition.name,
        tuple(_arg(signature, arg) for arg in signature.inputs),
        tuple(_arg(signature, arg) for arg in signature.outputs),
        tuple(_attr(signature, attr) for attr in signature.attrs.values()),
        dict(rules.let),
        tuple(rules.requires),
        dict(rules.dynamic),
    )


def infer(op: object, inputs: Mapping[str, Any], /, **attrs: Any) -> dict[str, Any]:
    """A `TensorInfo` for each output, from an array or a `TensorInfo` for each input.

    A list output gives a list, and one that won't exist gives None.
    """
    definition = op_of(op)
    signature = definition.signature
    try:
        given, values = signature.in_spec_order(
            by_spec_name(inputs, signature.inputs),
            by_spec_name(attrs, signature.passed),
        )
        stored = signature.check_attrs(values)
        signature.require_output_counts(stored)
        entries = signature.convert_inputs(given, TensorInfo, stored)
        types = definition.infer(describe(entries), stored)
        check_values(signature, types.rules.value_bounds(), entries)
    except OpError as error:
        error.op = error.op or definition.name
        raise
    outputs = zip(signature.outputs, group(types.counts, types.outputs), strict=True)
    return {
        arg.param: None if types.rules.exists(arg) is False else entry
        for arg, entry in outputs
    }


def _arg(signature: Signature, arg: Arg) -> ArgSignature:
    return ArgSignature(
        arg.name,
        arg.param,
        arg.dtype,
        signature.is_list(arg),
        arg.optional,
        _copy(arg.shape),
        arg.shapes,
        _copy(arg.broadcasts_to),
        arg.values,
        arg.mutable,
        arg.when,
    )


def _attr(signature: Signature, attr: Attr) -> AttrSignature:
    is_inferred = attr.name in signature.inferred
    return AttrSignature(
        attr.name,
        attr.param,
        attr.type,
        is_inferred,
        attr.required and not is_inferred,
        None if attr.required else attr.default,
        attr.choices,
        *attr.bounds,
        attr.length,
        attr.axis_of,
    )


def _copy(rule: Any) -> Any:
    """So that no caller can change the op's own."""
    if isinstance(rule, Cases):
        return Cases(rule.by, {key: _copy(case) for key, case in rule.cases.items()})
    return tuple(rule) if isinstance(rule, list) else rule
