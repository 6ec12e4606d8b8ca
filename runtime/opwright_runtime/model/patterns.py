"""The rules for a shape. Each kind checks a tensor, gives a shape and prints itself."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property, partial
from typing import Any, TypeAlias

from ..errors import InvalidArgumentError
from . import declarations
from .declarations import ANY_SIZE, LEADING_AXES, DeclaredShape
from .expressions import Expr, Name
from .matching import Axes, Matcher, NamedShape
from .operations import format_value
from .records import record


@record()
class Fixed:
    size: int
    is_run = False

    @property
    def declared(self) -> int | str:
        return self.size

    def match(
        self, on: Matcher, tensor: NamedShape, rule: "Pattern", size: Any
    ) -> None:
        if not on.operations.may_equal(size, self.size):
            raise on.mismatch(tensor, rule)

    def sizes(self, on: Matcher) -> Axes:
        return (self.size,)


@record()
class Wildcard:
    """`_` or `_...`, which anything matches."""

    is_run: bool = False

    @property
    def declared(self) -> int | str:
        return _marked(ANY_SIZE, self.is_run)

    def match(
        self, on: Matcher, tensor: NamedShape, rule: "Pattern", size: Any
    ) -> None:
        pass

    def sizes(self, on: Matcher) -> Axes:
        return None if self.is_run else (None,)


@record()
class Leading:
    """`...`: free in each input, and in an output the inputs' own, broadcast."""

    is_run = True

    @property
    def declared(self) -> int | str:
        return LEADING_AXES

    def match(
        self, on: Matcher, tensor: NamedShape, rule: "Pattern", size: Any
    ) -> None:
        on.leading.append(tensor._replace(shape=size))

    def sizes(self, on: Matcher) -> Axes:
        return on.broadcast_leading()


@record()
class Symbol:
    """`N` or `B...`. The first tensor to match it gives its value."""

    name: str
    is_run: bool = False

    @property
    def declared(self) -> int | str:
        return _marked(self.name, self.is_run)

    def match(
        self, on: Matcher, tensor: NamedShape, rule: "Pattern", size: Any
    ) -> None:
        if size is None:
            return
        known, source = on.evaluator.bound.get(self.name, (None, tensor.label))
        if not on.operations.may_equal(known, size):
            because = f"{self.name} = {format_value(known)} (from {source})"
            raise on.mismatch(tensor, rule, because)
        on.bind(self.name, on.operations.merged(known, size), source)

    def sizes(self, on: Matcher) -> Axes:
        size = on.evaluator.bound.get(self.name, (None,))[0]
        return size if self.is_run else (size,)


@record()
class Computed:
    """An expression such as `2*D`, or the name of a let or of a tuple attr."""

    expression: Expr
    is_run: bool = False

    @property
    def declared(self) -> int | str:
        return _marked(self.expression.text, self.is_run)

    def match(
        self, on: Matcher, tensor: NamedShape, rule: "Pattern", size: Any
    ) -> None:
        on.add_equation(tensor, rule, self.expression, size)

    def sizes(self, on: Matcher) -> Axes:
        value = on.evaluator.evaluate(self.expression)
        return on.as_shape(value if self.is_run else (value,), self.expression)


Dim: TypeAlias = Fixed | Wildcard | Leading | Symbol | Computed
"""One item of a pattern. It stands for one axis, or for any number if `is_run`."""


class ShapeRule:
    @property
    def declared(self) -> DeclaredShape:
        """In the spec's words: a list, text, or cases."""
        raise NotImplementedError

    def match(self, on: Matcher, tensors: Sequence[NamedShape]) -> None:
        """Binds the names that the tensors give, and notes what is left to check."""
        raise NotImplementedError

    def shape(self, on: Matcher) -> Axes:
        """The shape that it gives, as far as that is known."""
        raise NotImplementedError

    def without_runs(self, on: Matcher) -> "ShapeRule | None":
        """An output's rule in a form that can be matched; None if its rank is unknown."""
        return self

    def expressions(self) -> Iterator[Expr]:
        """All that it holds, with a `Name` for each symbol."""
        raise NotImplementedError

    def selectors(self) -> Iterator[Expr]:
        """The `by` of all its cases."""
        return iter(())

    def all_dims(self) -> Iterator[Dim]:
        """Those of its pattern, or of all its cases' patterns."""
        return iter(())

    @property
    def has_leading_axes(self) -> bool:
        return Leading() in self.all_dims()


@record()
class Pattern(ShapeRule):
    """As in `[B..., 2*D, _]`."""

    dims: tuple[Dim, ...]

    def __str__(self) -> str:
        return f"[{', '.join(str(dim.declared) for dim in self.dims)}]"

    @property
    def declared(self) -> DeclaredShape:
        return [dim.declared for dim in self.dims]

    @cached_property
    def run_at(self) -> int | None:
        """The position of its first run of axes. An input's has no second."""
        return next((at for at, dim in enumerate(self.dims) if dim.is_run), None)

    def split(self, shape: tuple[Any, ...]) -> tuple[Any, ...] | None:
        """The size under each dim, or a run's sizes; None if the rank doesn't fit."""
        at, spare = self.run_at, len(shape) - len(self.dims) + 1
        if at is not None and spare >= 0:
            return (*shape[:at], shape[at : at + spare], *shape[at + spare :])
        return shape if spare == 1 else None

    def match(self, on: Matcher, tensors: Sequence[NamedShape]) -> None:
        for tensor in tensors:
            shape = tensor.shape
            sizes = (None,) * len(self.dims) if shape is None else self.split(shape)
            if sizes is None:
                raise on.mismatch(tensor, self)
            for dim, size in zip(self.dims, sizes, strict=True):
                dim.match(on, tensor, self, size)

    def shape(self, on: Matcher) -> Axes:
        parts = [dim.sizes(on) for dim in self.dims]
        if any(part is None for part in parts):
            return None
        return tuple(size for part in parts for size in part or ())

    def without_runs(self, on: Matcher) -> ShapeRule | None:
        dims: list[Dim] = []
        for dim in self.dims:
            if not dim.is_run:
                dims.append(dim)
            elif (sizes := dim.sizes(on)) is None:
                return None
            else:
                dims += (Wildcard() if size is None else Fixed(size) for size in sizes)
        return Pattern(tuple(dims))

    def expressions(self) -> Iterator[Expr]:
        for dim in self.dims:
            if isinstance(dim, Symbol):
                yield Name(dim.name, text=dim.name)
            elif isinstance(dim, Computed):
                yield dim.expression

    def all_dims(self) -> Iterator[Dim]:
        return iter(self.dims)


@record()
class WholeShape(ShapeRule):
    """One expression, as in `x.shape`."""

    expression: Expr

    def __str__(self) -> str:
        return self.expression.text

    @property
    def declared(self) -> DeclaredShape:
        return self.expression.text

    def match(self, on: Matcher, tensors: Sequence[NamedShape]) -> None:
        for tensor in tensors:
            on.add_equation(tensor, self, self.expression, tensor.shape)

    def shape(self, on: Matcher) -> Axes:
        return on.as_shape(on.evaluator.evaluate(self.expression), self.expression)

    def expressions(self) -> Iterator[Expr]:
        yield self.expression


@record()
class Cases(ShapeRule):
    """A shape for each value of the expression `by`."""

    by: Expr
    cases: Mapping[Any, ShapeRule]

    def __str__(self) -> str:
        cases = (f"{key}: {case}" for key, case in self.cases.items())
        return f"by {self.by} ({'; '.join(cases)})"

    @property
    def declared(self) -> DeclaredShape:
        cases = {key: case.declared for key, case in self.cases.items()}
        return declarations.Cases(self.by.text, cases)

    def choose(self, on: Matcher) -> ShapeRule | None:
        """The case that applies; None if that is unknown."""
        value = on.evaluator.evaluate(self.by)
        outcomes = [on.operations.equal(value, key) for key in self.cases]
        if True in outcomes:
            return [*self.cases.values()][outcomes.index(True)]
        if None in outcomes:
            return None
        wanted = " or ".join(map(repr, self.cases))
        raise InvalidArgumentError(
            f"{self.by} must be {wanted}, got {format_value(value)}"
        )

    def match(self, on: Matcher, tensors: Sequence[NamedShape]) -> None:
        if (case := self.choose(on)) is not None:
            case.match(on, tensors)
        elif self.has_leading_axes:
            on.leading += (tensor._replace(shape=None) for tensor in tensors)

    def shape(self, on: Matcher) -> Axes:
        chosen = self.choose(on)
        cases = self.cases.values() if chosen is None else [chosen]
        shape: Axes = on.evaluator.either(*(partial(c.shape, on) for c in cases))
        return shape

    def without_runs(self, on: Matcher) -> ShapeRule | None:
        case = self.choose(on)
        return case and case.without_runs(on)

    def expressions(self) -> Iterator[Expr]:
        yield self.by
        for case in self.cases.values():
            yield from case.expressions()

    def selectors(self) -> Iterator[Expr]:
        yield self.by
        for case in self.cases.values():
            yield from case.selectors()

    def all_dims(self) -> Iterator[Dim]:
        return (dim for case in self.cases.values() for dim in case.all_dims())


def _marked(name: str, is_run: bool) -> str:
    return name + LEADING_AXES if is_run else name
