"""Checks that the parts of one spec agree, and builds the runtime's signature."""

import re
from collections.abc import Iterator

from opwright_runtime.arrays import dtypes
from opwright_runtime.model.signature import Signature

from ..diagnostics import Diagnostic, suggest
from .attr_checks import AttrBuilder
from .benchmarks import check_benchmarks
from .model import ArgSpec, OpSpec
from .native import check_native
from .rule_checks import RuleCheck
from .source import Spec
from .values import unknown_dtype

_ROLE_SIGNATURES = {
    "placeholder": "one output and at most one input",
    "constant": "one output, no input and one tensor attr",
    "switch": "two inputs and two outputs",
    "merge": "one list input and two outputs",
    "enter": "one input, one output, one string attr and one bool attr",
    "next_iteration": "one input and one output",
    "exit": "one input and one output",
}


def check_spec(spec: Spec) -> list[Diagnostic]:
    """The spec's own mistakes. Sets its `signature`."""
    op = spec.op
    problems: list[Diagnostic] = []
    attrs = [AttrBuilder(spec, name, problems).build() for name in op.attrs]
    for section, args in (("inputs", op.inputs), ("outputs", op.outputs)):
        for name, arg in args.items():
            problems += _check_dtype(spec, (section, name), arg)
            problems += _check_count(spec, (section, name), arg)
    problems += _check_names(spec)
    problems += _check_positional(spec)
    if op.role is not None and not spec.dropped and not _fits_role(op):
        message = f"an op with role {op.role} has {_ROLE_SIGNATURES[op.role]}"
        problems.append(spec.problem(["role"], "bad-role", message))
    passable = op.passable
    for attr in attrs:
        attr.passable = attr.name in passable
    rules = RuleCheck(spec, problems)
    spec.lets = rules.lets
    spec.signature = Signature(rules.inputs, rules.outputs, attrs, rules.rules)
    problems += check_benchmarks(spec)
    problems += check_native(spec)
    return problems


def _check_dtype(spec: Spec, at: tuple[str, str], arg: ArgSpec) -> Iterator[Diagnostic]:
    attrs, name = spec.op.attrs, arg.dtype
    if name in attrs and attrs[name].item_type != "dtype":
        message = f"attr {name!r} is {attrs[name].type}, not dtype or list(dtype)"
        yield spec.problem((*at, "dtype"), "wrong-attr-type", message)
    if name in attrs or dtypes.is_name(name) or _was_dropped(spec, name):
        return
    variables = [key for key, attr in attrs.items() if attr.item_type == "dtype"]
    if name[:1].isupper() and name.lower() not in dtypes.NAMES:
        hint = suggest(name, variables) or "; declare it under attrs with `type: dtype`"
        message = f"type variable {name!r} is not defined{hint}"
        yield spec.problem((*at, "dtype"), "undefined-attr", message)
    else:
        yield spec.problem(
            (*at, "dtype"), "unknown-dtype", unknown_dtype(name, variables)
        )


def _check_count(spec: Spec, at: tuple[str, str], arg: ArgSpec) -> Iterator[Diagnostic]:
    attrs = spec.op.attrs
    if arg.count is None or _was_dropped(spec, arg.count):
        return
    counts = [name for name, attr in attrs.items() if attr.type == "int"]
    if arg.count not in counts:
        message = f"no int attr is named {arg.count!r}{suggest(arg.count, counts)}"
        yield spec.problem((*at, "count"), "undefined-attr", message)
    elif arg.dtype in attrs and attrs[arg.dtype].is_list:
        message = f"{arg.dtype} is a list of dtypes, which already gives the count"
        yield spec.problem((*at, "count"), "misplaced-key", message)


def _was_dropped(spec: Spec, attr: str) -> bool:
    return ("attrs", attr) in spec.dropped or ("attrs",) in spec.dropped


def _check_positional(spec: Spec) -> Iterator[Diagnostic]:
    op = spec.op
    passed = [name for name in op.attrs if name not in op.inferred]
    names = op.positional or []
    for index, name in enumerate(names):
        if name in names[:index]:
            message = f"{name} is listed twice"
        elif name in op.inputs and name in passed:
            message = f"{name} is both an input and an attr; rename one of them"
        elif name in op.inputs or name in passed or spec.lost_entries:
            continue
        elif name in op.attrs:
            message = f"{name} is inferred from the inputs, so it has no position"
        else:
            message = f"no input or attr is named {name!r}"
            message += suggest(name, [*op.inputs, *passed])
        yield spec.problem(["positional", index], "bad-positional", message)


def _check_names(spec: Spec) -> Iterator[Diagnostic]:
    op = spec.op
    if not re.fullmatch(r"\S+", op.name) or not op.name.isprintable():
        message = f"an op's name has no spaces or control characters, got {op.name!r}"
        yield spec.problem(["name"], "bad-name", message)


def _fits_role(op: OpSpec) -> bool:
    inputs = [op.is_list(arg) for arg in op.inputs.values()]
    outputs = [op.is_list(arg) for arg in op.outputs.values()]
    if op.role == "switch":
        return inputs == outputs == [False, False]
    if op.role == "merge":
        return inputs == [True] and outputs == [False, False]
    if op.role in ("next_iteration", "exit"):
        return inputs == outputs == [False]
    if op.role == "enter":
        types = [attr.type for attr in op.attrs.values()]
        has_attrs = types.count("string") == types.count("bool") == 1
        return inputs == outputs == [False] and has_attrs
    if op.role == "placeholder":
        return inputs in ([], [False]) and outputs == [False]
    tensors = [attr for attr in op.attrs.values() if attr.type == "tensor"]
    return not inputs and outputs == [False] and len(tensors) == 1
