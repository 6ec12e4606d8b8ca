"""Lets a program read an op's signature, and infer its outputs without a graph."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from ..errors import OpError
from ..model.arg import Arg, DeclaredArg, as_declared
from ..model.attr import Attr
from ..model.declarations import Cases, DeclaredShape, Require
from ..model.signature import by_spec_name, group
from ..shapes import TensorInfo, describe
from .input_checks import check_values
from .overrides import op_of


class AttrSignature(Attr):
    """An attr as `signature_of` gives it. `default` is None where there is none."""

    def __init__(self, attr: Attr, inferred: bool) -> None:
        vars(self).update(vars(attr))
        self.inferred = inferred
        self.required = attr.required and not inferred
        self.default = None if attr.required else attr.default


class OpSignature(NamedTuple):
    name: str
    inputs: tuple[DeclaredArg, ...]
    outputs: tuple[DeclaredArg, ...]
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
        tuple(_declared(arg) for arg in signature.inputs),
        tuple(_declared(arg) for arg in signature.outputs),
        tuple(
            AttrSignature(attr, name in signature.inferred)
            for name, attr in signature.attrs.items()
        ),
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


def _declared(arg: Arg) -> DeclaredArg:
    return arg.converted(lambda rule: _with_tuples(rule.declared), as_declared)


def _with_tuples(rule: DeclaredShape) -> DeclaredShape:
    if isinstance(rule, Cases):
        return Cases(rule.by, {k: _with_tuples(v) for k, v in rule.cases.items()})
    return rule if isinstance(rule, str) else tuple(rule)
