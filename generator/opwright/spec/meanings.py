"""What each name in an op's rules stands for."""

from collections.abc import Iterator, Mapping

from opwright_runtime.model.declarations import ANY_SIZE, TUPLE_ATTR_TYPES, run_name
from opwright_runtime.model.trees import is_linear, names_in

from .expressions.checker import RUN, SIZE, Meaning
from .expressions.parser import ExpressionError, Node, parse_expression
from .expressions.types import ANY, BOOL, FLOAT, INT, SHAPE, Type, tuple_of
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
    op: OpSpec, lets: Mapping[str, Node | None]
) -> dict[str, list[Meaning]]:
    """`lets` has None for each let that is too faulty to have a type."""
    found: dict[str, list[Meaning]] = {}
    for name, meaning in _declared(op, lets):
        found.setdefault(name, []).append(meaning)
    givers: dict[tuple[str, bool], set[str]] = {}
    for name, arg in op.inputs.items():
        for _, item in pattern_items(arg.shape):
            size = run_name(item) or item
            if _is_size(op, item, size):
                givers.setdefault((size, size != item), set()).add(name)
    _solve(op, lets, found, givers)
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
    op: OpSpec, lets: Mapping[str, Node | None]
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


def _is_size(op: OpSpec, item: str, name: str) -> bool:
    """Whether an item in an input's pattern binds its name."""
    attr_types = TUPLE_ATTR_TYPES if item != name else ("int",)
    return (
        name.isidentifier()
        and name != ANY_SIZE
        and name not in op.let
        and name not in op.dynamic
        and not (name in op.attrs and op.attrs[name].type in attr_types)
    )


def _solve(
    op: OpSpec,
    lets: Mapping[str, Node | None],
    declared: Mapping[str, object],
    givers: dict[tuple[str, bool], set[str]],
) -> None:
    """Adds the sizes that expressions such as `2*D` give."""
    trees = {name: node.tree for name, node in lets.items() if node is not None}
    pending = list(_pattern_expressions(op))
    while pending:
        known = {*declared, *(name for name, _ in givers)}
        unsolved = []
        for giver, node in pending:
            sizes = [
                name for name in names_in(node.tree, trees) if name not in declared
            ]
            candidates = [name for name in sizes if name not in known] or sizes
            if len(candidates) == 1 and is_linear(node.tree, candidates[0], trees):
                is_run = (candidates[0], True) in givers
                givers.setdefault((candidates[0], is_run), set()).add(giver)
            else:
                unsolved.append((giver, node))
        if len(unsolved) == len(pending):
            return
        pending = unsolved


def _pattern_expressions(op: OpSpec) -> Iterator[tuple[str, Node]]:
    for name, arg in op.inputs.items():
        for _, item in pattern_items(arg.shape):
            if run_name(item) is None and (item in op.let or not item.isidentifier()):
                try:
                    yield name, parse_expression(item)
                except ExpressionError:
                    continue  # the check of the pattern reports it


def _dtypes(op: OpSpec, name: str | None) -> tuple[str, ...] | None:
    if name not in op.attrs:
        return None if name is None else (name,)
    return _choices(op.attrs[name])


def _choices(attr: AttrSpec) -> tuple[str, ...] | None:
    is_sound = all(isinstance(choice, str | int) for choice in attr.choices or ())
    return tuple(attr.allowed or ()) or None if is_sound else None


def arg_type(op: OpSpec, arg: ArgSpec) -> Type:
    has_rank = isinstance(arg.shape, list) and not any(
        run_name(item) is not None for item in arg.shape
    )
    rank = len(arg.shape) if has_rank and isinstance(arg.shape, list) else None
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
