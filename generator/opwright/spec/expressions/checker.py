"""Finds the type of an expression, or the first mistake in it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from opwright_runtime.arrays import dtypes
from opwright_runtime.model import expressions as e
from opwright_runtime.model.expressions import Expr
from opwright_runtime.model.functions import FUNCTIONS
from opwright_runtime.model.operations import ORDERINGS
from opwright_runtime.model.types import (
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

from ...diagnostics import suggest
from .parser import NEVER_NONE, ExpressionError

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
    definition: Expr | None = None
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

    def assuming(self, condition: Expr, truth: bool) -> "Context":
        return replace(self, present=self.present.union(_present_if(condition, truth)))


def _present_if(condition: Expr, truth: bool) -> Iterator[str]:
    match condition:
        case e.Absent(argument) if not truth:
            yield argument.name
        case e.Not(negated):
            yield from _present_if(negated, not truth)
        case e.Logic(word, conditions) if (word == "and") is truth:
            for part in conditions:
                yield from _present_if(part, truth)


class Checker:
    """Checks the expressions of one op. `_Name` finds the type of a `Name`, and so on."""

    def __init__(self, meanings: Mapping[str, list[Meaning]]) -> None:
        self._meanings = meanings
        self._lets: dict[tuple[str, Context], Type] = {}

    def expect(self, node: Expr, context: Context, *wanted: Type) -> Type:
        """The node's type, which must fit one of those wanted."""
        return _fitting(node, self.type_of(node, context), *wanted)

    def type_of(self, node: Expr, context: Context) -> Type:
        found: Type = getattr(self, f"_{type(node).__name__}")(node, context)
        if _tuple_depth(found) > _MAX_TUPLE_DEPTH:
            message = f"tuples may nest at most {_MAX_TUPLE_DEPTH} deep"
            raise ExpressionError(node.offset, "limit", message)
        return found

    def _Constant(self, node: e.Constant, context: Context) -> Type:
        return {bool: BOOL, int: INT, float: FLOAT, str: TEXT}[type(node.value)]

    def _meaning(self, node: e.Name) -> Meaning:
        name = node.name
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

    def _Name(self, node: e.Name, context: Context) -> Type:
        name = node.name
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

    def _let(self, node: e.Name, definition: Expr, context: Context) -> Type:
        """A let is computed at first use, so the guards around that use count."""
        name = node.name
        if (name, context) not in self._lets:
            try:
                self._lets[name, context] = self.type_of(definition, context)
            except ExpressionError as error:
                error.offset, error.is_in_let = node.offset, True
                error.message = f"in {name}, {error.message}"
                raise
        return self._lets[name, context]

    def _Absent(self, node: e.Absent, context: Context) -> Type:
        is_local = node.argument.name in context.local
        meaning = None if is_local else self._meaning(node.argument)
        if meaning is None or not (meaning.optional or meaning.may_be_none):
            raise wrong_type(node, NEVER_NONE)
        return BOOL

    def _Access(self, node: e.Access, context: Context) -> Type:
        tensor = self.type_of(node.tensor, context)
        if tensor.kind != "tensor":
            is_list = tensor.holds_tensors()
            hint = f"; write [x.{node.member} for x in ...]" if is_list else ""
            raise wrong_type(node, f"{tensor} has no .{node.member}{hint}")
        if node.member == "dtype":
            return Type("text", choices=tensor.choices, is_dtype=True)
        if node.member in ("shape", "rank"):
            return SHAPE if node.member == "shape" else INT
        if not tensor.choices or not all(map(_is_integer, tensor.choices)):
            message = f".{node.member} is for an input whose dtypes are all integers"
            raise wrong_type(node, message)
        if node.member == "flat":
            return SHAPE
        value = ANY if tensor.rank is None else INT
        for _ in range(tensor.rank or 0):
            value = tuple_of(value)
        return value

    def _Arithmetic(self, node: e.Arithmetic, context: Context) -> Type:
        types = [self.type_of(part, context) for part in node.terms]
        return self._arithmetic_of(node, types)

    def _arithmetic_of(self, node: e.Arithmetic, types: list[Type]) -> Type:
        on_tuples = node.symbol in ("+", "*")
        wanted = (FLOAT, TUPLE) if on_tuples else (FLOAT,)
        for part, found in zip(node.terms, types, strict=True):
            _fitting(part, found, *wanted)
        kinds = [each.kind for each in types]
        if "tuple" not in kinds:
            if node.symbol == "/" or "float" in kinds:
                return FLOAT
            return ANY if on_tuples and {*kinds} == {"any"} else INT
        if node.symbol == "+":
            items = (
                tuple_of(self._item(*each))
                for each in zip(node.terms, types, strict=True)
            )
            return self._joined(node, *items)
        at = kinds.index("tuple")
        source, count = node.terms[at], node.terms[1 - at]
        _fitting(count, types[1 - at], INT)
        # `0 * unknown` is 0, so the unknown must not be a tuple.
        is_nonzero = isinstance(count, e.Constant) and count.value
        if not isinstance(source, e.Tuple) and not is_nonzero:
            raise wrong_type(node, "only a tuple that is written out can be repeated")
        return tuple_of(self._item(source, types[at]))

    def _joined(self, node: Expr, a: Type, b: Type) -> Type:
        if (joined := join(a, b)) is None:
            raise wrong_type(node, f"{a} and {b} don't go together")
        return joined

    def _Comparison(self, node: e.Comparison, context: Context) -> Type:
        left, right = node.left, node.right
        if node.symbol in ORDERINGS:
            for side in node.operands:
                self.expect(side, context, FLOAT)
            return BOOL
        a, b = (self.type_of(side, context) for side in node.operands)
        if node.symbol == "in":
            b = self._item(right, b)
        if a.holds_tensors() or b.holds_tensors():
            raise wrong_type(node, "tensors can't be compared; use .shape or .value")
        if join(a, b) is None:
            raise wrong_type(node, f"{a} never equals {b}")
        for known, other in ((a, right), (b, left)):
            for part in other.items if isinstance(other, e.Tuple) else [other]:
                check_text(part, known)
        return BOOL

    def _Not(self, node: e.Not, context: Context) -> Type:
        self._truth(node.condition, context)
        return BOOL

    def _Logic(self, node: e.Logic, context: Context) -> Type:
        for part in node.conditions:
            self.expect(part, context, BOOL)
            context = context.assuming(part, node.word == "and")
        return BOOL

    def _truth(self, node: Expr, context: Context) -> None:
        self.expect(node, context, BOOL, INT, TUPLE, TEXT)

    def _If(self, node: e.If, context: Context) -> Type:
        first, second = self._branches(node, context)
        if first.holds_tensors():
            raise wrong_type(node, "`if` can't choose a tensor; choose its .shape")
        return self._joined(node, first, second)

    def _branches(self, node: e.If, context: Context) -> tuple[Type, Type]:
        self._truth(node.condition, context)
        return (
            self.type_of(node.then, context.assuming(node.condition, True)),
            self.type_of(node.otherwise, context.assuming(node.condition, False)),
        )

    def _Tuple(self, node: e.Tuple, context: Context) -> Type:
        record = record_of(*(self.type_of(part, context) for part in node.items))
        is_short = 0 < len(node.items) <= MAX_RECORD_LENGTH
        return record if is_short else tuple_of(self._item(node, record))

    def _Flatten(self, node: e.Flatten, context: Context) -> Type:
        group = self._item(node, self.type_of(node.groups, context))
        return tuple_of(self._item(node, group))

    def _item(self, node: Expr, items: Type) -> Type:
        if not items.fits(TUPLE):
            raise wrong_type(node, f"expected a tuple, got {items}")
        if items.item is None:
            raise wrong_type(node, "this tuple's items must be of one type")
        return items.item

    def _indexed(self, node: e.Index | e.Slice, items: Type, context: Context) -> Type:
        _fitting(node.items, items, TUPLE)
        for position in node.operands[1:]:
            self.expect(position, context, INT)
        if items.is_record and isinstance(node, e.Index):
            at = node.position.value if isinstance(node.position, e.Constant) else None
            if isinstance(at, int) and -len(items.items) <= at < len(items.items):
                return items.items[at]
        item = self._item(node.items, items)
        return item if isinstance(node, e.Index) else tuple_of(item)

    def _Index(self, node: e.Index | e.Slice, context: Context) -> Type:
        return self._indexed(node, self.type_of(node.items, context), context)

    _Slice = _Index

    def _For(self, node: e.For, context: Context) -> Type:
        item = self._item(node.source, self.type_of(node.source, context))
        names = dict(self._unpack(node.source, node.target, item))
        context = replace(context, local={**context.local, **names})
        for condition in node.conditions:
            self._truth(condition, context)
            context = context.assuming(condition, True)
        return tuple_of(self.type_of(node.element, context))

    def _unpack(
        self, node: Expr, target: e.Target, item: Type
    ) -> Iterator[tuple[str, Type]]:
        if isinstance(target, str):
            yield target, item
            return
        if not item.fits(TUPLE) or (item.is_record and len(item.items) != len(target)):
            raise wrong_type(node, f"cannot unpack {item} into {len(target)} names")
        types = item.items if item.is_record else [self._item(node, item)] * len(target)
        for part, each in zip(target, types, strict=True):
            yield from self._unpack(node, part, each)

    def _Call(self, node: e.Call, context: Context) -> Type:
        function = FUNCTIONS[node.function]
        operands = [self.type_of(part, context) for part in node.arguments]
        if (result := function.result(operands)) is None:
            given = " and ".join(map(str, operands)) or "nothing"
            raise wrong_type(
                node, f"{node.function} takes {function.usage}, got {given}"
            )
        return result


def _fitting(node: Expr, found: Type, *wanted: Type) -> Type:
    if not any(map(found.fits, wanted)):
        symbols = (p.symbol for p in node.walk() if isinstance(p, e.Arithmetic))
        divides = found.kind == "float" and "/" in symbols
        hint = "; for a whole quotient write //" if divides else ""
        if found.kind == "tensor":
            hint = "; use its .shape, .rank, .dtype or .value"
        options = " or ".join(map(str, wanted))
        raise wrong_type(node, f"expected {options}, got {found}{hint}")
    return found


def check_text(text: Expr, other: Type) -> None:
    """A misspelt choice would make a condition that is silently always false."""
    if not isinstance(text, e.Constant) or not isinstance(value := text.value, str):
        return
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


def _tuple_depth(of: Type) -> int:
    return max((1 + _tuple_depth(item) for item in set(of.items)), default=0)


def wrong_type(node: Expr, message: str) -> ExpressionError:
    return ExpressionError(node.offset, "wrong-type", message)


def _unguarded(node: Expr, problem: str, optional: str) -> ExpressionError:
    message = (
        f"{problem}; guard it, as in `{optional} is None or ...` "
        f"or `... if {optional} is not None else ...`"
    )
    return ExpressionError(node.offset, "unguarded-optional", message)
