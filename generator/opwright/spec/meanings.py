"""What each name in an op's rules stands for."""

from collections.abc import Container, Iterator, Mapping

from opwright_runtime.model.declarations import LEADING_AXES
from opwright_runtime.model.expressions import Expr, Name
from opwright_runtime.model.patterns import Computed, Dim, Symbol
from opwright_runtime.model.reading import TUPLE_ATTR_TYPES, Reader
from opwright_runtime.model.types import ANY, BOOL, FLOAT, INT, SHAPE, Type, tuple_of

from .expressions.checker import RUN, SIZE, Meaning
from .expressions.parser import ExpressionError, parse_expression
from .model import ArgSpec, AttrSpec, OpSpec
from .rule_model import pattern_items

_ATTR_TYPES = {
    "int": INT,
    "float": FLOAT,
    "number": FLOAT,
    "bool": BOOL,
    "shape": SHAPE,
}


def meanings_of(
    op: OpSpec, lets: Mapping[str, Expr | None]
) -> dict[str, list[Meaning]]:
    """`lets` has None for each let that is too faulty to have a type."""
    found: dict[str, list[Meaning]] = {}
    for name, meaning in _declared(op, lets):
        found.setdefault(name, []).append(meaning)
    givers: dict[tuple[str, bool], set[str]] = {}
    equations = []
    for name, dim in _input_dims(op):
        if isinstance(dim, Computed) and not dim.is_run:
            equations.append((name, dim.expression))
        elif isinstance(dim, Symbol) and _is_new_size(op, dim):
            givers.setdefault((dim.name, dim.is_run), set()).add(name)
    sound = {name: let for name, let in lets.items() if let is not None}
    _solve(equations, sound, found, givers)
    for (name, is_run), inputs in givers.items():
        is_optional = all(op.inputs[giver].optional for giver in inputs)
        found.setdefault(name, []).append(
            Meaning(
                RUN if is_run else SIZE,
                SHAPE if is_run else INT,
                given_by=frozenset(inputs if is_optional else ()),
            )
        )
    return found


def _declared(
    op: OpSpec, lets: Mapping[str, Expr | None]
) -> Iterator[tuple[str, Meaning]]:
    for name, arg in op.inputs.items():
        yield name, Meaning("an input", arg_type(op, arg), arg.optional)
    for name, attr in op.attrs.items():
        is_shape = attr.type == "shape"
        optional = attr.optional and not is_shape and name not in op.inferred
        what = f"an attr of type {attr.type}"
        yield name, Meaning(what, attr_type(op, attr), optional, may_be_none=is_shape)
    for name, definition in lets.items():
        yield name, Meaning("a let", ANY, definition=definition)
    for name in op.dynamic:
        yield name, Meaning("a dynamic size", INT, is_dynamic=True)


def reader_for(op: OpSpec) -> Reader:
    """For a spec that is not yet checked. A faulty expression reads as a name."""

    def parse(text: str) -> Expr:
        try:
            return parse_expression(text)
        except ExpressionError:  # the check of the pattern reports it
            return Name("")

    tuples = {name for name, attr in op.attrs.items() if attr.type in TUPLE_ATTR_TYPES}
    return Reader(parse, op.let, tuples)


def _input_dims(op: OpSpec) -> Iterator[tuple[str, Dim]]:
    reader = reader_for(op)
    for name, arg in op.inputs.items():
        yield from ((name, reader.dim(item)) for _, item in pattern_items(arg.shape))


def _is_new_size(op: OpSpec, symbol: Symbol) -> bool:
    attr = op.attrs.get(symbol.name)
    is_int_attr = attr is not None and attr.type == "int" and not symbol.is_run
    return not is_int_attr and symbol.name not in op.dynamic


def _solve(
    equations: list[tuple[str, Expr]],
    lets: Mapping[str, Expr],
    declared: Container[str],
    givers: dict[tuple[str, bool], set[str]],
) -> None:
    """Adds the sizes that inputs give through expressions such as `2*D`."""
    pending = [
        (giver, node, [n for n in node.names(lets) if n and n not in declared])
        for giver, node in equations
    ]
    while pending:
        known = {name for name, _ in givers}
        unsolved = []
        for giver, node, sizes in pending:
            candidates = [name for name in sizes if name not in known] or sizes
            if len(candidates) == 1 and node.is_linear(candidates[0], lets):
                is_run = (candidates[0], True) in givers
                givers.setdefault((candidates[0], is_run), set()).add(giver)
            else:
                unsolved.append((giver, node, sizes))
        if len(unsolved) == len(pending):
            return
        pending = unsolved


def _dtypes(op: OpSpec, name: str | None) -> tuple[str, ...] | None:
    if name not in op.attrs:
        return None if name is None else (name,)
    return _choices(op.attrs[name])


def _choices(attr: AttrSpec) -> tuple[str, ...] | None:
    is_sound = all(isinstance(choice, str | int) for choice in attr.choices or ())
    return tuple(attr.allowed or ()) or None if is_sound else None


def arg_type(op: OpSpec, arg: ArgSpec) -> Type:
    pattern = arg.shape if isinstance(arg.shape, list) else [LEADING_AXES]
    has_run = any(str(item).endswith(LEADING_AXES) for item in pattern)
    rank = None if has_run else len(pattern)
    tensor = Type("tensor", choices=_dtypes(op, arg.dtype), rank=rank)
    return tuple_of(tensor) if op.is_list(arg) else tensor


def attr_type(op: OpSpec, attr: AttrSpec) -> Type | None:
    kind = attr.item_type
    if kind == "func":
        return None
    if kind == "tensor":
        item = Type("tensor", choices=_dtypes(op, attr.dtype))
    elif kind in ("string", "dtype"):
        item = Type("text", choices=_choices(attr), is_dtype=kind == "dtype")
    else:
        item = (
            Type("int", choices=_choices(attr)) if kind == "int" else _ATTR_TYPES[kind]
        )
    return tuple_of(item) if attr.is_list else item
