"""Evaluates parsed expressions, for a call, a graph or a symbolic trace alike."""

from collections.abc import Callable, Container, Iterator, Mapping
from functools import partial
from types import MappingProxyType
from typing import Any

from ..arrays.sizes import PLAIN_SIZES, Sizes
from ..errors import InvalidArgumentError
from ..shapes import TensorInfo
from .operations import (
    ARITHMETIC,
    ORDERINGS,
    LimitError,
    Operations,
    RuleError,
    format_value,
)
from .trees import ACCESSORS, Tree, mentions, node_count

_MAX_SHOWN_NAMES = 8

_Locals = Mapping[str, Any]
_NO_LOCALS: _Locals = MappingProxyType({})


class Evaluator:
    """`values` has a `TensorInfo` for each input, and each attr's stored form.

    `absent` names those that were left out. Any other name is a let or a size.
    """

    def __init__(
        self,
        values: Mapping[str, Any],
        absent: Container[str],
        lets: Mapping[str, Tree],
        trees: Mapping[str, Tree],
        sizes: Sizes = PLAIN_SIZES,
    ) -> None:
        self.values = values
        self.absent = absent
        self.lets = lets
        self.trees = trees
        self.operations = Operations(sizes)
        self.bound: dict[str, tuple[Any, str]] = {}
        """Each size or run of axes that is known, and what gave it."""
        self._computed: dict[str, Any] = {}

    def copy(self) -> "Evaluator":
        """One that knows as much, with a new budget, and binds names of its own."""
        twin = Evaluator(
            self.values, self.absent, self.lets, self.trees, self.operations.sizes
        )
        twin.bound.update(self.bound)
        return twin

    def bind(self, name: str, size: Any, source: str) -> None:
        self.bound[name] = size, source
        self._computed.clear()

    def unbind(self, name: str) -> None:
        del self.bound[name]
        self._computed.clear()

    def tree_of(self, text: str) -> Tree:
        return self.trees.get(text, text)  # a name alone is its own tree

    def evaluate(self, text: str) -> Any:
        """The expression's value, or None if that is unknown."""
        return self._explaining(self.value_of, text)

    def holds(self, text: str) -> bool:
        """Whether a condition is true, or may yet be."""
        return bool(self._explaining(self._holds, text))

    def explain(self, *texts: str) -> str:
        """As in "H = 3 (from q) and G = 2 (from k)"; empty if no name is known."""
        found: dict[Tree, None] = {}
        trees = [self.tree_of(text) for text in texts]
        for tree in trees:
            for mention in mentions(tree):
                if mention in self._computed and mention not in found:
                    trees.append(self.lets[mention])
                found[mention] = None
        parts = [*filter(None, map(self._describe, found))][:_MAX_SHOWN_NAMES]
        return " and ".join(filter(None, [", ".join(parts[:-1]), *parts[-1:]]))

    def with_values(self, *texts: str) -> str:
        explained = self.explain(*texts)
        return explained and f", with {explained}"

    def _describe(self, mention: Tree) -> str:
        if mention in self.absent:
            return f"{mention} = None"
        if mention in self.bound and mention not in self.values:
            size, source = self.bound[mention]
            return f"{mention} = {format_value(size)} (from {source})"
        if isinstance(mention, str):
            label = mention
            value = self.values.get(mention, self._computed.get(mention))
        else:
            label = f"{mention[1]}.{mention[0]}"
            try:
                value = self.value_of(mention)
            except RuleError:  # too large to show
                return ""
        return "" if value is None else f"{label} = {format_value(value)}"

    def _explaining(self, evaluate: Callable[[Tree], Any], text: str) -> Any:
        try:
            return evaluate(self.tree_of(text))
        # A value whose rank no pattern fixes may turn out to have the wrong type.
        except (RuleError, TypeError, OverflowError, ZeroDivisionError) as error:
            message = f"{error}, in {text}{self.with_values(text)}"
            raise InvalidArgumentError(message) from None

    def _holds(self, tree: Tree) -> bool:
        """Like `value_of`, but lets a framework learn from a comparison of symbols."""
        head = tree[0] if type(tree) is tuple else None
        if head == "==":
            return self.operations.may_equal(*self._operands(tree, {}))
        if head in ORDERINGS:
            a, b = self._operands(tree, {})
            unknown = a is None or b is None
            return unknown or self.operations.sizes.require(ORDERINGS[head](a, b))
        return self.operations.truth(self.value_of(tree)) is not False

    def value_of(self, tree: Tree, local: _Locals = _NO_LOCALS) -> Any:
        if type(tree) is str:
            return local[tree] if tree in local else self._look_up(tree)
        if type(tree) is not tuple:
            return tree
        if tree[0] in _FORMS:
            return _FORMS[tree[0]](self, tree, local)
        return _STRICT[tree[0]](self.operations, *self._operands(tree, local))

    def _look_up(self, name: str) -> Any:
        if name in self.values:
            return self.values[name]
        if name not in self.lets:
            return self.bound[name][0] if name in self.bound else None
        if name not in self._computed:
            self.operations.spend(node_count(self.lets[name]))
            self._computed[name] = self.value_of(self.lets[name])
        return self._computed[name]

    def _operands(self, tree: Tree, local: _Locals) -> list[Any]:
        operands = [self.value_of(part, local) for part in tree[1:]]
        if tree[0] not in ("index", "len"):
            for operand in operands:
                self.operations.spend_on(operand)
        return operands

    def either(self, *options: Callable[[], Any]) -> Any:
        """What is known of a value that one of the options gives, unless it fails."""
        results = []
        for option in options:
            try:
                results.append(option())
            except LimitError:
                raise
            except (RuleError, InvalidArgumentError):
                if option is options[-1] and not results:
                    raise
        for result in results[1:]:
            self.operations.spend_on(result)
            results[0] = self.operations.shared(results[0], result)
        return results[0]

    def _if(self, tree: Tree, local: _Locals) -> Any:
        truth = self.operations.truth(self.value_of(tree[1], local))
        if truth is None:
            return self.either(*(partial(self.value_of, t, local) for t in tree[2:]))
        return self.value_of(tree[2] if truth else tree[3], local)

    def _and_or(self, tree: Tree, local: _Locals) -> Any:
        decisive = tree[0] == "or"
        result: bool | None = not decisive
        for part in tree[1:]:
            try:
                truth = self.operations.truth(self.value_of(part, local))
            except RuleError as error:
                if result is not None or isinstance(error, LimitError):
                    raise
                return decisive  # only an unknown operand before it can save the call
            if truth is decisive:
                return decisive
            if truth is None:
                result = None
        return result

    def _slice(self, tree: Tree, local: _Locals) -> Any:
        items, *limits = self._operands(tree, local)
        limits = [None if n is None else self.operations.sizes.known(n) for n in limits]
        if items is None or limits.count(None) > tree[2:].count(None):
            return None
        if limits[2] == 0:
            raise RuleError("the step is 0")
        return items[slice(*limits)]

    def _for(self, tree: Tree, local: _Locals) -> Any:
        _, target, source, element, *conditions = tree
        items = self.value_of(source, local)
        if items is None:
            return None
        self.operations.spend(len(items) * (node_count(tree) - node_count(source)))
        results = []
        for item in items:
            inner = {**local, **dict(_unpack(target, item))}
            chosen = self._and_or(("and", *conditions), inner)
            if chosen is None:
                return None
            if chosen:
                results.append(self.value_of(element, inner))
        return tuple(results)

    def _access(self, tree: Tree, local: _Locals) -> Any:
        tensor: TensorInfo | None = self.value_of(tree[1], local)
        if tensor is None or tree[0] not in ("value", "flat"):
            return tensor and getattr(tensor, tree[0])
        shape = tensor.shape
        if shape is None:
            return None
        if tree[0] == "flat":
            shape = (self.operations.prod(shape),)
        return self._nested(shape, tensor.value)

    def _nested(self, shape: tuple[Any, ...], array: Any) -> Any:
        """A tensor's values as nested tuples, or as many unknowns as it has."""
        if not shape:
            return None if array is None else self.operations.sizes.size(array.item())
        length = None if shape[0] is None else self.operations.sizes.known(shape[0])
        if length is None:
            return None
        self.operations.spend(length)
        if array is None:
            return (self._nested(shape[1:], None),) * length
        if len(shape) == 1:
            return tuple(array.ravel().tolist())
        return tuple(self._nested(shape[1:], row) for row in array)


def _unpack(target: Any, item: Any) -> Iterator[tuple[str, Any]]:
    if isinstance(target, str):
        yield target, item
        return
    if item is not None and len(item) != len(target):
        raise RuleError(f"{format_value(item)} must have {len(target)} items")
    for position, part in enumerate(target):
        yield from _unpack(part, None if item is None else item[position])


def _flatten(operations: Operations, groups: Any) -> Any:
    if groups is None or any(group is None for group in groups):
        return None
    return tuple(item for group in groups for item in group)


def _with_symbol(method: Callable[..., Any], symbol: str) -> Callable[..., Any]:
    return lambda operations, a, b: method(operations, symbol, a, b)


# Forms decide for themselves which of their operands to evaluate.
_FORMS: dict[str, Callable[[Evaluator, Tree, _Locals], Any]] = {
    "text": lambda evaluator, tree, local: tree[1],
    "absent": lambda evaluator, tree, local: tree[1] in evaluator.absent,
    "if": Evaluator._if,
    "and": Evaluator._and_or,
    "or": Evaluator._and_or,
    "slice": Evaluator._slice,
    "for": Evaluator._for,
    **dict.fromkeys(ACCESSORS, Evaluator._access),
}
_STRICT: dict[str, Callable[..., Any]] = {
    **{symbol: _with_symbol(Operations.arithmetic, symbol) for symbol in ARITHMETIC},
    **{symbol: _with_symbol(Operations.order, symbol) for symbol in ORDERINGS},
    "neg": lambda operations, a: operations.arithmetic("-", 0, a),
    "==": Operations.equal,
    "!=": lambda operations, a, b: operations.negate(operations.equal(a, b)),
    "in": Operations.contains,
    "not": Operations.negate,
    "tuple": lambda operations, *items: items,
    "flatten": _flatten,
    **{
        name: getattr(Operations, name)
        for name in (
            *("index", "len", "min", "max", "sum", "prod", "all", "any", "range"),
            *("zip", "enumerate", "ceil_div", "broadcast", "normalize_axis", "same"),
            "remove",
        )
    },
}
