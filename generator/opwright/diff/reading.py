"""Reads one spec's rules as terms, for the calls that the same or another spec accepts."""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import Any, NamedTuple

from opwright_runtime.model import expressions as e
from opwright_runtime.model import patterns as p
from opwright_runtime.model.arg import Arg
from opwright_runtime.model.attr import Attr
from opwright_runtime.model.expressions import Constant, Expr, Name
from opwright_runtime.model.records import replace
from opwright_runtime.model.signature import Signature

from .terms import (
    BOOLS,
    FALSE,
    UNKNOWN,
    Axis,
    Terms,
    as_term,
    axes_of,
    is_known,
    shape_of,
)

_MAX_TERM_SIZE = 4000
ANY_SHAPE = p.Pattern((p.Wildcard(True),))


class Undecidable(Exception):
    """The rules are too large or too intricate to compare."""


class Split(Exception):
    """Its arguments are a `by` and a key. Calls of that case must be compared apart."""


class Names(NamedTuple):
    """What the spec whose calls are made names each of a spec's entries."""

    inputs: Mapping[str, str]
    outputs: Mapping[str, str]
    attrs: Mapping[str, str]


class Reading:
    """`caller` is the spec whose calls are made. They leave out all that it lacks."""

    def __init__(
        self, signature: Signature, caller: Signature, names: Names, terms: Terms
    ) -> None:
        self.signature, self.names, self.terms = signature, names, terms
        self._caller = caller
        theirs = {arg.name: arg for arg in caller.inputs}
        self.inputs = {
            arg: theirs[names.inputs[arg.name]]
            for arg in signature.inputs
            if arg.name in names.inputs
        }
        self._tensors = {arg.name: self.tensor(arg) for arg in signature.inputs}
        self._lets: dict[tuple[str, int], Expr] = {}
        self._symbols: dict[str, Expr] = {}
        self._givers: dict[str, tuple[Arg, int]] = {}
        self.shapes: dict[Arg, p.ShapeRule | None] = {}
        """The case that applies to each input; None if it has none."""

    def choose_cases(self) -> None:
        for arg in sorted(self.inputs, key=lambda a: isinstance(a.shape, p.Cases)):
            self.shapes[arg] = self.case_of(arg.shape or ANY_SHAPE)
            for at, dim in self.dims(arg):
                if isinstance(dim, p.Symbol):
                    giver, _ = self._givers.setdefault(dim.name, (arg, at))
                    if self.is_given(arg) and not self.is_given(giver):
                        self._givers[dim.name] = arg, at
        self._lets.clear()
        # The other sizes are named after the place that first mentions them.
        lets, outputs = self.signature.lets, self.signature.outputs
        for arg in self.inputs:
            for at, dim in self.dims(arg):
                if isinstance(dim, p.Computed):
                    for n, name in enumerate(dim.expression.names(lets)):
                        self._name_size(name, f"?{self._label(arg, at)} part {n}")
        for arg in outputs:
            found = (n for each in arg.expressions() for n in each.names(lets))
            dynamic = {n: None for n in found if n in self.signature.dynamic}
            for n, name in enumerate(dynamic):
                output = self.names.outputs.get(arg.name, f"new {arg.name}")
                self._name_size(name, f"?dynamic {n} of {output}")

    def _name_size(self, name: str, label: str) -> None:
        self.terms.sizes.add(self._symbols.setdefault(name, Name(label)))

    def case_of(self, rule: p.ShapeRule | None) -> p.ShapeRule | None:
        while isinstance(rule, p.Cases):
            by, cases = self.term(rule.by), rule.cases
            if not is_known(by):
                raise Undecidable
            if isinstance(by, Constant):
                rule = cases.get(by.value)
                continue
            for key in map(Constant, cases):
                if (by, key) not in self.terms.assumptions:
                    raise Split(by, key)
            return None
        return rule

    def is_given(self, arg: Arg) -> bool:
        """Whether every call has a tensor for the input."""
        theirs = self.inputs[arg]
        if theirs.optional or not theirs.is_list:
            return not theirs.optional
        return bool(self._caller.attrs[theirs.count or theirs.dtype].wanted_length(0))

    def tensor(self, arg: Arg) -> Expr:
        return Name(f"input {self.inputs[arg].name}") if arg in self.inputs else UNKNOWN

    def dims(self, arg: Arg) -> Iterator[tuple[int, p.Dim]]:
        """Each with its axis, which counts from the back after a run."""
        rule = self.shapes[arg]
        if isinstance(rule, p.Pattern):
            for at, dim in enumerate(rule.dims):
                is_late = rule.run_at is not None and at > rule.run_at
                yield at - len(rule.dims) * is_late, dim

    def place(self, arg: Arg, at: int) -> Expr:
        """The size or run under one item of the input's pattern."""
        shape, dims = e.Access(self.tensor(arg), "shape"), dict(self.dims(arg))
        if not dims[at].is_run:
            return e.Index(shape, Constant(at))
        stop = at + 1 - len(dims)
        return e.Slice(shape, (Constant(at), Constant(stop) if stop else None, None))

    def _label(self, arg: Arg, at: int) -> str:
        return f"{'' if self.is_given(arg) else '?'}{self.inputs[arg].name}[{at}]"

    def learn_attrs(self) -> None:
        """Records what the caller's spec says of its attrs and dtypes."""
        terms = self.terms
        for attr in self.signature.attrs.values():
            term, is_passed = self.value(attr), attr.name not in self.signature.inferred
            if attr.type == "int":
                terms.integers.update([term, self.attr(attr)] if is_passed else ())
                lows = (attr.minimum, attr.exclusive_minimum, min(attr.choices or [-1]))
                if any(low is not None and low >= 0 for low in lows):
                    terms.sizes.add(term)
            if attr.item_type == "number":
                terms.unordered.add(term)
            if attr.type == "bool" or (attr.choices and not attr.is_list):
                terms.choices[term] = attr.choices or BOOLS
        for arg in self.inputs:
            tensor, dtype = self.tensor(arg), self.signature.attrs.get(arg.dtype)
            terms.choices[e.Absent(Name(f"input {arg.name}"))] = BOOLS
            own = as_term(arg.dtype) if dtype is None else self.value(dtype)
            if not arg.is_list and is_known(own):
                terms.equal.setdefault(e.Access(tensor, "dtype"), terms.simplify(own))
        terms.choices = {k: v for k, v in terms.choices.items() if is_known(k)}

    def learn_shapes(self) -> None:
        """Records the caller's patterns, with one name for all sizes that are equal."""
        terms, shapes = self.terms, {}
        for arg in self.inputs:
            each = "?each " if arg.is_list else ""
            whole = Axis(Name(f"{each}{self._label(arg, 0)} onwards"), True)
            axes = [] if isinstance(self.shapes[arg], p.Pattern) else [whole]
            for at, dim in self.dims(arg):
                term: Expr = Name(each + self._label(arg, at))
                if isinstance(dim, p.Fixed):
                    term = Constant(dim.size)
                elif isinstance(dim, p.Symbol):
                    first = Name(self._label(*self._givers[dim.name]))
                    term = self._attr_size(dim) or first
                axes.append(Axis(term, dim.is_run))
            shapes[self.tensor(arg)] = axes
        terms.learn_shapes(shapes)

    def value(self, attr: Attr) -> Expr:
        """What a call gives the attr, or what its inputs do."""
        users = [arg for arg in self.inputs if attr.name in (arg.dtype, arg.count)]
        for arg in users:
            if not self.inputs[arg].optional and arg.count == attr.name:
                return e.Call("len", (self.tensor(arg),))
            if not self.inputs[arg].optional and not arg.is_list:
                return e.Access(self.tensor(arg), "dtype")
        if users:
            names = [self.inputs[arg].name for arg in users]
            return Name(f"?{attr.type} of {names} or {attr.default!r}")
        if attr.name in self.names.attrs:
            mark = "?" if attr.item_type == "shape" else ""
            return Name(f"{mark}attr {self.names.attrs[attr.name]}")
        return UNKNOWN if attr.required else as_term(attr.default)

    def attr(self, attr: Attr) -> Expr:
        """What rules see of it: an axis counts from the front."""
        value, tensor = self.value(attr), self._tensors.get(attr.axis_of or "", UNKNOWN)
        if UNKNOWN in (value, tensor):
            return value
        if isinstance(value, Constant) and self.terms.is_size(value):
            return value
        return Name(f"{'' if is_known(value) else '?'}{value!r} along {tensor!r}")

    def is_absent(self, name: str) -> Expr:
        attr = self.signature.attrs.get(name)
        if attr is None:
            (arg,) = (arg for arg in self.signature.inputs if arg.name == name)
            if arg not in self.inputs or self.is_given(arg):
                return Constant(arg not in self.inputs)
            return e.Absent(Name(f"input {self.inputs[arg].name}"))
        if name not in self.names.attrs:
            return Constant(self.value(attr) == UNKNOWN)
        theirs = self._caller.passed_by_name[self.names.attrs[name]]
        may_be_none = theirs.default is None or theirs.type == "shape"
        return e.Absent(Name(f"attr {theirs.name}")) if may_be_none else FALSE

    def _attr_size(self, symbol: p.Symbol) -> Expr | None:
        """An int attr gives a size of its name, unless it is negative or left out."""
        attr = self.signature.attrs.get(symbol.name)
        if attr is None or attr.type != "int" or symbol.is_run:
            return None
        if (term := self.attr(attr)) == UNKNOWN:
            return None
        if self.terms.is_size(term) and self.is_absent(attr.name) == FALSE:
            return term
        self.terms.sizes.add(size := Name(f"?size from {term!r}"))
        return size

    def symbol(self, name: str) -> Expr:
        if name in self._givers:
            arg, at = self._givers[name]
            if len(self.shapes) < len(self.inputs) and not self.is_given(arg):
                raise Undecidable
            return self.place(arg, at)
        return self._symbols.get(name, UNKNOWN)

    def term(self, expression: Expr) -> Expr:
        return self.terms.simplify(self.expanded(expression))

    def expanded(
        self, expression: Expr, local: Mapping[str, Expr] = {}, depth: int = 0
    ) -> Expr:
        """With lets written out, and no name that the spec was free to choose."""
        match expression:
            case Name(name):
                return local.get(name) or self._look_up(name, depth)
            case e.Absent(Name(name)):
                return self.is_absent(name)
            case e.For(target, source):
                inner, numbers = dict(local), count()

                def rename(part: Any) -> Any:
                    if not isinstance(part, str):
                        return tuple(map(rename, part))
                    inner[part] = Name(name := f"item {depth}.{next(numbers)}")
                    return name

                loop = replace(expression, target=rename(target), source=FALSE)
                loop = loop.map(lambda part: self.expanded(part, inner, depth + 1))
                term: Expr = replace(loop, source=self.expanded(source, local, depth))
            case _:
                term = expression.map(lambda part: self.expanded(part, local, depth))
        if term.size > _MAX_TERM_SIZE:
            raise Undecidable
        return replace(term, text="", offset=0)  # which its repr would show

    def _look_up(self, name: str, depth: int) -> Expr:
        signature = self.signature
        if name in signature.attrs:
            return self.attr(signature.attrs[name])
        if name not in signature.lets:
            return self._tensors.get(name) or self.symbol(name)
        if (name, depth) not in self._lets:
            self._lets[name, depth] = self.expanded(signature.lets[name], {}, depth)
        return self._lets[name, depth]

    def dim(self, dim: p.Dim) -> Expr:
        """The size or run that an item of a pattern asks for, or gives."""
        match dim:
            case p.Fixed(size):
                return Constant(size)
            case p.Symbol(name):
                return self.terms.simplify(self._attr_size(dim) or self.symbol(name))
            case p.Computed(expression):
                return self.term(expression)
            case p.Leading():
                return self._leading()
        return UNKNOWN

    def _leading(self) -> Expr:
        runs = set()
        for arg in self.inputs:
            if dict(self.dims(arg)).get(0) == p.Leading():
                run = self.terms.simplify(self.place(arg, 0))
                is_single = self.is_given(arg) and not arg.is_list
                runs.add(run if is_single else Name(f"?{self.tensor(arg)!r} {run!r}"))
        if len(runs) > 1:
            return e.Call("broadcast", tuple(sorted(runs, key=repr)))
        return runs.pop() if runs else UNKNOWN

    def shape(self, rule: p.ShapeRule) -> Expr | None:
        """The shape that a rule gives; None if it has no case for these calls."""
        case = self.case_of(rule)
        if not isinstance(case, p.Pattern):
            return None if case is None else self.term(*case.expressions())
        items = ((self.dim(dim), dim.is_run) for dim in case.dims)
        groups = (axes_of(term) if is_run else [Axis(term)] for term, is_run in items)
        return shape_of([axis for group in groups for axis in group])
