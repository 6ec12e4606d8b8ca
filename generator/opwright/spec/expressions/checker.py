"""Finds the type of an expression, or the first mistake in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from opwright_runtime.arrays import dtypes
from opwright_runtime.model.operations import ARITHMETIC, ORDERINGS
from opwright_runtime.model.trees import ACCESSORS

from ...diagnostics import suggest
from .functions import FUNCTIONS
from .parser import ExpressionError, Node
from .types import (
    ANY,
    BOOL,
    FLOAT,
    INT,
    MAX_RECORD_LENGTH,
    SHAPE,
    TEXT,
    TUPLE,
    Type,
    join,
    record_of,
    tuple_of,
)

_MAX_TUPLE_DEPTH = 4

SIZE = "a size"
RUN = "a run of axes"


class Meaning(NamedTuple):
    """One thing that a name stands for."""

    what: str
    """As in "an input"."""
    type: Type | None
    """None if no expression can use it."""
    optional: bool = False
    may_be_none: bool = False
    """For a shape, which is None where its rank is unknown, and so needs no guard."""
    given_by: frozenset[str] = frozenset()
    """For a size that only optional inputs give, those inputs."""
    is_dynamic: bool = False
    definition: Node | None = None
    """A `let`'s expression."""

    @property
    def is_size(self) -> bool:
        """Whether a bare name in a pattern can stand for this."""
        return self.type is not None and self.type.kind in ("int", "any")

    @property
    def is_run(self) -> bool:
        return self.what == RUN


@dataclass(frozen=True)
class Context:
    """Where an expression stands."""

    present: frozenset[str] = frozenset()
    """The optional inputs and attrs that are known to be there."""
    is_condition: bool = True
    """Whether it only checks, and so passes where an absent input leaves sizes unknown."""
    allows_dynamic: bool = False
    local: Mapping[str, Type] = field(default_factory=dict, compare=False)

    def assuming(self, condition: Node, truth: bool) -> "Context":
        return replace(self, present=self.present.union(_present_if(condition, truth)))


def _present_if(condition: Node, truth: bool) -> Iterator[str]:
    head, parts = condition.head, condition.parts
    if head == "absent" and not truth:
        yield parts[0].parts[0]
    elif head == "not":
        yield from _present_if(parts[0], not truth)
    elif head == ("and" if truth else "or"):
        for part in parts:
            yield from _present_if(part, truth)


class Checker:
    """Checks the expressions of one op."""

    def __init__(self, meanings: Mapping[str, list[Meaning]]) -> None:
        self._meanings = meanings
        self._lets: dict[tuple[str, Context], Type] = {}

    def expect(self, node: Node, context: Context, *wanted: Type) -> Type:
        """The node's type, which must fit one of those wanted."""
        return _fitting(node, self.type_of(node, context), *wanted)

    def type_of(self, node: Node, context: Context) -> Type:
        method = "_call" if node.head in FUNCTIONS else _METHODS[node.head]
        found: Type = getattr(self, method)(node, context)
        if _tuple_depth(found) > _MAX_TUPLE_DEPTH:
            message = f"tuples may nest at most {_MAX_TUPLE_DEPTH} deep"
            raise ExpressionError(node.offset, "limit", message)
        return found

    def _constant(self, node: Node, context: Context) -> Type:
        (value,) = node.parts
        return {bool: BOOL, int: INT, float: FLOAT, str: TEXT}[type(value)]

    def _meaning(self, node: Node) -> Meaning:
        (name,) = node.parts
        meanings = self._meanings.get(name, [])
        if len(meanings) > 1:
            both = " and ".join(meaning.what for meaning in meanings)
            message = f"{name} is {both}; rename one of them"
            raise ExpressionError(node.offset, "ambiguous-name", message)
        if not meanings:
            raise ExpressionError(node.offset, "unknown-name", self._unknown(name))
        return meanings[0]

    def _unknown(self, name: str) -> str:
        texts = (m.type for each in self._meanings.values() for m in each if m.type)
        if dtypes.is_name(name) or any(name in (t.choices or ()) for t in texts):
            return f"unknown name {name!r}; for the text, write \"'{name}'\" in quotes"
        hint = suggest(name, [*self._meanings, "True", "False"])
        known = ", ".join(list(self._meanings)[:20])
        return f"unknown name {name!r}{hint or (known and f'; the op has {known}')}"

    def _name(self, node: Node, context: Context) -> Type:
        (name,) = node.parts
        if name in context.local:
            return context.local[name]
        meaning = self._meaning(node)
        if meaning.definition is not None:
            return self._let(node, meaning.definition, replace(context, local={}))
        if meaning.type is None:
            raise wrong_type(node, f"{name} is {meaning.what}, which no rule can use")
        if meaning.is_dynamic and not context.allows_dynamic:
            message = (
                f"only the kernel knows {name}, so it is for outputs' shapes alone"
            )
            raise ExpressionError(node.offset, "dynamic-size", message)
        if meaning.optional and name not in context.present:
            raise _unguarded(node, f"{name} is optional", name)
        givers = meaning.given_by
        if givers and not context.is_condition and givers.isdisjoint(context.present):
            giver = min(givers)
            raise _unguarded(node, f"{name} comes from the optional {giver}", giver)
        return meaning.type

    def _let(self, node: Node, definition: Node, context: Context) -> Type:
        """A let is computed at first use, so the guards around that use count."""
        (name,) = node.parts
        if (name, context) not in self._lets:
            try:
                self._lets[name, context] = self.type_of(definition, context)
            except ExpressionError as error:
                error.offset, error.is_in_let = node.offset, True
                error.message = f"in {name}, {error.message}"
                raise
        return self._lets[name, context]

    def _absent(self, node: Node, context: Context) -> Type:
        (operand,) = node.parts
        is_name = operand.head == "name" and operand.parts[0] not in context.local
        meaning = self._meaning(operand) if is_name else None
        if meaning is None or not (meaning.optional or meaning.may_be_none):
            raise wrong_type(node, "only an optional input or attr can be None")
        return BOOL

    def _access(self, node: Node, context: Context) -> Type:
        tensor = self.type_of(node.parts[0], context)
        if tensor.kind != "tensor":
            is_list = tensor.holds_tensors()
            hint = f"; write [x.{node.head} for x in ...]" if is_list else ""
            raise wrong_type(node, f"{tensor} has no .{node.head}{hint}")
        if node.head == "dtype":
            return Type("text", choices=tensor.choices, is_dtype=True)
        if node.head in ("shape", "rank"):
            return SHAPE if node.head == "shape" else INT
        if not tensor.choices or not all(map(_is_integer, tensor.choices)):
            message = f".{node.head} is for an input whose dtypes are all integers"
            raise wrong_type(node, message)
        if node.head == "flat":
            return SHAPE
        value = ANY if tensor.rank is None else INT
        for _ in range(tensor.rank or 0):
            value = tuple_of(value)
        return value

    def _arithmetic(self, node: Node, context: Context) -> Type:
        types = [self.type_of(part, context) for part in node.parts]
        return self._arithmetic_of(node, types)

    def _arithmetic_of(self, node: Node, types: list[Type]) -> Type:
        on_tuples = node.head in ("+", "*")
        wanted = (FLOAT, TUPLE) if on_tuples else (FLOAT,)
        for part, found in zip(node.parts, types, strict=True):
            _fitting(part, found, *wanted)
        kinds = [each.kind for each in types]
        if "tuple" not in kinds:
            if node.head == "/" or "float" in kinds:
                return FLOAT
            return ANY if on_tuples and {*kinds} == {"any"} else INT
        if node.head == "+":
            items = (
                tuple_of(self._item(*each))
                for each in zip(node.parts, types, strict=True)
            )
            return self._joined(node, *items)
        at = kinds.index("tuple")
        source, count = node.parts[at], node.parts[1 - at]
        _fitting(count, types[1 - at], INT)
        # `0 * unknown` is 0, so the unknown must not be a tuple.
        if source.head != "tuple" and not (count.head == "constant" and count.parts[0]):
            raise wrong_type(node, "only a tuple that is written out can be repeated")
        return tuple_of(self._item(source, types[at]))

    def _joined(self, node: Node, a: Type, b: Type) -> Type:
        if (joined := join(a, b)) is None:
            raise wrong_type(node, f"{a} and {b} don't go together")
        return joined

    def _comparison(self, node: Node, context: Context) -> Type:
        left, right = node.parts
        if node.head in ORDERINGS:
            for side in node.parts:
                self.expect(side, context, FLOAT)
            return BOOL
        a, b = (self.type_of(side, context) for side in node.parts)
        if node.head == "in":
            b = self._item(right, b)
        if a.holds_tensors() or b.holds_tensors():
            raise wrong_type(node, "tensors can't be compared; use .shape or .value")
        if join(a, b) is None:
            raise wrong_type(node, f"{a} never equals {b}")
        for known, other in ((a, right), (b, left)):
            for part in other.parts if other.head == "tuple" else [other]:
                if part.head == "text":
                    check_text(part, known)
        return BOOL

    def _logic(self, node: Node, context: Context) -> Type:
        if node.head == "not":
            self._truth(node.parts[0], context)
            return BOOL
        for part in node.parts:
            self.expect(part, context, BOOL)
            context = context.assuming(part, node.head == "and")
        return BOOL

    def _truth(self, node: Node, context: Context) -> None:
        self.expect(node, context, BOOL, INT, TUPLE, TEXT)

    def _if(self, node: Node, context: Context) -> Type:
        condition, a, b = node.parts
        self._truth(condition, context)
        first = self.type_of(a, context.assuming(condition, True))
        second = self.type_of(b, context.assuming(condition, False))
        if first.holds_tensors():
            raise wrong_type(node, "`if` can't choose a tensor; choose its .shape")
        return self._joined(node, first, second)

    def _tuple(self, node: Node, context: Context) -> Type:
        record = record_of(*(self.type_of(part, context) for part in node.parts))
        is_short = 0 < len(node.parts) <= MAX_RECORD_LENGTH
        return record if is_short else tuple_of(self._item(node, record))

    def _flatten(self, node: Node, context: Context) -> Type:
        group = self._item(node, self.type_of(node.parts[0], context))
        return tuple_of(self._item(node, group))

    def _item(self, node: Node, items: Type) -> Type:
        if not items.fits(TUPLE):
            raise wrong_type(node, f"expected a tuple, got {items}")
        if items.item is None:
            raise wrong_type(node, "this tuple's items must be of one type")
        return items.item

    def _subscript(self, node: Node, context: Context) -> Type:
        source, *positions = node.parts
        items = self.expect(source, context, TUPLE)
        for position in filter(None, positions):
            self.expect(position, context, INT)
        if node.head == "slice":
            return tuple_of(self._item(source, items))
        at: int = positions[0].tree
        if items.is_record and at in range(-len(items.items), len(items.items)):
            return items.items[at]
        return self._item(source, items)

    def _for(self, node: Node, context: Context) -> Type:
        target, source, element, *conditions = node.parts
        item = self._item(source, self.type_of(source, context))
        names = dict(self._unpack(source, target, item))
        context = replace(context, local={**context.local, **names})
        for condition in conditions:
            self._truth(condition, context)
            context = context.assuming(condition, True)
        return tuple_of(self.type_of(element, context))

    def _unpack(
        self, node: Node, target: Any, item: Type
    ) -> Iterator[tuple[str, Type]]:
        if isinstance(target, str):
            yield target, item
            return
        if not item.fits(TUPLE) or (item.is_record and len(item.items) != len(target)):
            raise wrong_type(node, f"cannot unpack {item} into {len(target)} names")
        types = item.items if item.is_record else [self._item(node, item)] * len(target)
        for part, each in zip(target, types, strict=True):
            yield from self._unpack(node, part, each)

    def _call(self, node: Node, context: Context) -> Type:
        function = FUNCTIONS[node.head]
        operands = [self.type_of(part, context) for part in node.parts]
        if (result := function.result(operands)) is None:
            given = " and ".join(map(str, operands)) or "nothing"
            raise wrong_type(node, f"{node.head} takes {function.usage}, got {given}")
        return result


_METHODS = {
    **dict.fromkeys([*ARITHMETIC, "neg"], "_arithmetic"),
    **dict.fromkeys([*ORDERINGS, "==", "!=", "in"], "_comparison"),
    **dict.fromkeys(["and", "or", "not"], "_logic"),
    **dict.fromkeys(["index", "slice"], "_subscript"),
    **dict.fromkeys(["constant", "text"], "_constant"),
    **dict.fromkeys(ACCESSORS, "_access"),
    **{
        head: f"_{head}" for head in ("name", "absent", "if", "tuple", "flatten", "for")
    },
}


def _fitting(node: Node, found: Type, *wanted: Type) -> Type:
    if not any(map(found.fits, wanted)):
        divides = found.kind == "float" and "/" in _heads(node)
        hint = "; for a whole quotient write //" if divides else ""
        if found.kind == "tensor":
            hint = "; use its .shape, .rank, .dtype or .value"
        options = " or ".join(map(str, wanted))
        raise wrong_type(node, f"expected {options}, got {found}{hint}")
    return found


def check_text(text: Node, other: Type) -> None:
    """A misspelt choice would make a condition that is silently always false."""
    (value,) = text.parts
    if other.is_dtype and not dtypes.is_name(value):
        hint = suggest(value, dtypes.NAMES)
        raise ExpressionError(
            text.offset, "unknown-dtype", f"unknown dtype {value!r}{hint}"
        )
    if other.choices and not other.is_dtype and value not in other.choices:
        hint = suggest(value, other.choices)
        raise ExpressionError(
            text.offset, "unknown-choice", f"{value!r} is not a choice{hint}"
        )


def _is_integer(dtype: str) -> bool:
    return dtype in dtypes.GROUPS["ints"] + dtypes.GROUPS["uints"]


def _heads(node: Node) -> Iterator[str]:
    yield node.head
    for part in node.parts:
        if isinstance(part, Node):
            yield from _heads(part)


def _tuple_depth(of: Type) -> int:
    return max((1 + _tuple_depth(item) for item in set(of.items)), default=0)


def wrong_type(node: Node, message: str) -> ExpressionError:
    return ExpressionError(node.offset, "wrong-type", message)


def _unguarded(node: Node, problem: str, optional: str) -> ExpressionError:
    message = (
        f"{problem}; guard it, as in `{optional} is None or ...` "
        f"or `... if {optional} is not None else ...`"
    )
    return ExpressionError(node.offset, "unguarded-optional", message)
