"""What an op's rules say about each input and attr, and what they leave unsaid."""

from collections.abc import Iterator
from typing import Any

from ..arrays import dtypes
from ..model.arg import Arg
from ..model.attr import Attr
from ..model.expressions import Absent, Comparison, Constant, Expr, Name, Not
from ..model.patterns import Cases, Fixed, ShapeRule, Symbol
from ..model.signature import Signature

_ANY_DTYPE = ("float32", "float64", "float16", "int32")
_LARGEST_SMALL_NUMBER = 4096


class Survey:
    def __init__(
        self,
        signature: Signature,
        has_shape_function: bool = False,
        has_backends: bool = False,
        other: Signature | None = None,
    ) -> None:
        """The constants in the rules of `other` count as if they were this op's."""
        self.signature = signature
        self.has_shape_function = has_shape_function
        self.has_backends = has_backends
        found = [m for each in signature.expressions() for m in each.mentions()]
        self.mentioned = {name for name, _ in found}
        self.mentioned.update(a.axis_of for a in signature.passed if a.axis_of)
        self.read = signature.value_inputs()
        """The inputs whose values a rule reads."""
        dims = [d for rule in _shape_rules(signature) for d in rule.all_dims()]
        self.symbols = {d.name: d for d in dims if isinstance(d, Symbol)}
        """The sizes and runs that stand alone in some pattern, by name."""
        self.runs = {name for name, dim in self.symbols.items() if dim.is_run}
        constants = [c for each in (signature, other) if each for c in _constants(each)]
        self.numbers = sorted(
            {c for c in constants if type(c) is int and 0 <= c <= _LARGEST_SMALL_NUMBER}
        )
        self.limits = sorted({c for c in constants if type(c) in (int, float)})
        """All numbers in the rules, however large."""
        self.texts = sorted({c for c in constants if type(c) is str})
        self._input_dtypes = {arg.dtype for arg in signature.inputs}

    def in_building_order(self) -> list[Arg]:
        """The inputs, each after those that its rules mention, unless that is circular."""
        unvisited = {arg.name: arg for arg in self.signature.inputs}
        order = []
        for first in self.signature.inputs:
            stack = [first] if unvisited.pop(first.name, None) else []
            while stack:
                expressions = stack[-1].expressions()
                names = (n for e in expressions for n in e.names(self.signature.lets))
                if needed := next((n for n in names if n in unvisited), None):
                    stack.append(unvisited.pop(needed))
                else:
                    order.append(stack.pop())
        return order

    def cases(self) -> Iterator[list[Expr]]:
        """For each case of a shape rule, the conditions that lead to it, outermost first."""
        signature = self.signature
        for arg in (*signature.inputs, *signature.outputs):
            path = [] if arg.when is None else [arg.when]
            if arg.optional and arg in signature.inputs:
                path = [Not(Absent(Name(arg.name)))]
            for rule in (arg.shape, arg.broadcasts_to):
                yield from _cases_in(rule, path)

    def is_silent_on(self, arg: Arg) -> bool:
        """Whether no rule tells anything of the input's shape."""
        rules = (arg.shape, arg.shapes, arg.broadcasts_to)
        return rules == (None, None, None) and arg.name not in self.mentioned

    def holds_indices(self, arg: Arg) -> bool:
        """Whether the input's integers count or point at something, and aren't data."""
        attr = self.signature.attrs.get(arg.dtype)
        options = [arg.dtype] if attr is None else attr.choices or ["any"]
        return arg.name in self.read or (
            all(dtypes.kind_of(name) == "int" for name in options)
            and not {"int32", "int64"}.isdisjoint(options)
            and len(self._input_dtypes) > 1
        )

    def is_count(self, attr: Attr) -> bool:
        """Whether the attr gives the length of a list of tensors."""
        args = (*self.signature.inputs, *self.signature.outputs)
        return any(arg.count == attr.name for arg in args)

    def dtypes_of(self, attr: Attr) -> list[str]:
        """Those that can be drawn for a dtype attr, float32 first."""
        names = [*(attr.choices or attr.kernel_dtypes or _ANY_DTYPE)]
        if attr.choices is None:
            names += [t for t in self.texts if dtypes.is_name(t) and t not in names]
        if attr.kernel_dtypes is not None and not self.has_backends:
            names = [name for name in names if name in attr.kernel_dtypes]
        return sorted(filter(can_fill, names), key=lambda name: name != "float32")


def can_fill(dtype: str) -> bool:
    return dtypes.kind_of(dtype) != "opaque" and dtypes.is_installed(dtype)


def stated_numbers(signature: Signature) -> Iterator[float]:
    """The numbers outside its expressions: fixed sizes, and the limits of attrs."""
    for rule in _shape_rules(signature):
        yield from (dim.size for dim in rule.all_dims() if isinstance(dim, Fixed))
    for attr in signature.attrs.values():
        bounds = (bound for _, bound in attr.bounds.given())
        values: list[Any] = [*bounds, *(attr.choices or ()), attr.length]
        yield from (value for value in values if type(value) in (int, float))


def _shape_rules(signature: Signature) -> Iterator[ShapeRule]:
    for arg in (*signature.inputs, *signature.outputs):
        yield from filter(None, (arg.shape, arg.broadcasts_to))


def _cases_in(rule: ShapeRule | None, path: list[Expr]) -> Iterator[list[Expr]]:
    if isinstance(rule, Cases):
        for key, case in rule.cases.items():
            inner = [*path, Comparison("==", rule.by, Constant(key))]
            yield inner
            yield from _cases_in(case, inner)


def _constants(signature: Signature) -> Iterator[Any]:
    # The trees also hold each back end's `when`, and the conditions under `tests`.
    rules, read = signature.rules, signature.reader.expression
    expressions = [*map(read, rules.trees.keys() - rules.gradient.values())]
    expressions += signature.expressions()
    for rule in _shape_rules(signature):
        expressions += (path[-1] for path in _cases_in(rule, []))
    for expression in expressions:
        yield from (p.value for p in expression.walk() if isinstance(p, Constant))
