"""An op's rules in words, for its docstring and its page."""

from collections.abc import Callable, Iterator

from opwright_runtime.model.bounds import Bounds
from opwright_runtime.model.patterns import Cases, ShapeRule

from ...resolve.view import ArgView, AttrView, OpView
from .literals import literal


class Wording:
    def __init__(self, op: OpView, code: Callable[[str], str]) -> None:
        """`code` marks a name or an expression."""
        self._op = op
        self._mark = code

    def _code(self, text: object) -> str:
        return self._mark(" ".join(str(text).split()))

    def shape(self, rule: ShapeRule) -> list[str]:
        """One line for each case."""
        if not isinstance(rule, Cases):
            return [self._code(rule)]
        lines = []
        for value, case in rule.cases.items():
            by = self._code(rule.by)
            is_flag = isinstance(value, bool)
            test = f"{by} is {self._code(literal(value, 'np'))}"
            test = (by if value else f"not {by}") if is_flag else test
            joint = "and" if isinstance(case, Cases) else "if"
            lines += [f"{line} {joint} {test}" for line in self.shape(case)]
        return lines

    def shapes(self, arg: ArgView) -> list[str]:
        """All that is said of its shape, in lines."""
        read = self._op.spec.signature.reader.shape
        lines = [] if arg.shape is None else self.shape(read(arg.shape))
        if arg.shapes is not None:
            lines.append(f"{self._code(arg.shapes)}, one for each")
        if arg.broadcasts_to is not None:
            targets = self.shape(read(arg.broadcasts_to))
            lines += (f"broadcasts to {line}" for line in targets)
        return lines

    def notes(self, arg: ArgView) -> Iterator[str]:
        """Sentences on all but its shape."""
        if arg.mutable:
            yield "It is changed in place, so it must be a writable array."
        if arg.values is not None:
            yield from self._elements(arg.values)
        if arg.saved:
            yield "It is saved for the gradient, and the function doesn't return it."
        if arg.layout is not None:
            like = self._code(self._op.names.input_params[arg.layout])
            yield f"In a framework, its axes lie in memory in the order of {like}'s."
        if arg.when is not None:
            yield f"It is {self._code('None')} unless {self._code(arg.when)}."

    def _elements(self, values: Bounds) -> Iterator[str]:
        marked = values.map(lambda b: self._code(b) if isinstance(b, str) else b)
        if marked.describe():
            yield f"Each element must be {marked.describe()}."
        if values.sorted:
            yield "It must ascend along its last axis."
        if values.unique:
            but = "" if values.also is None else f" but {marked.also}"
            yield f"No element{but} may repeat."

    def limits(self, attr: AttrView) -> list[str]:
        """Phrases on the values that it takes, beyond its choices."""
        bounds = attr.bounds
        items = " items" if attr.is_list else ""
        phrases = []
        if attr.length is not None:
            phrases.append(f"{attr.length} item{'' if attr.length == 1 else 's'}")
        elif attr.minimum is not None and bounds == Bounds(attr.minimum):
            phrases.append(f"{attr.minimum} or more{items}")
        elif bounds.describe():
            phrases.append(bounds.describe() + items)
        if attr.axis_of is not None:
            owner = self._code(self._op.names.input_params[attr.axis_of])
            axes = "axes" if attr.is_list else "an axis"
            phrases.append(f"{axes} of {owner}, counted from the end if negative")
        return phrases

    def conditions_on(self, attr: AttrView) -> list[str]:
        conditions = (each.that for each in self._op.spec.signature.requires)
        return [self._code(c) for c in conditions if attr.name in c.free_names]

    def history(self, attr: AttrView) -> Iterator[str]:
        if attr.deprecated is not None:
            yield f"Deprecated. {attr.deprecated}".strip()
        if attr.aliases:
            old = " or ".join(map(self._code, attr.aliases))
            yield f"Under its old name, {old}, it draws a warning."

    def conditions(self) -> Iterator[tuple[str, str, str]]:
        """Each condition, its message, and its error class unless that is the usual."""
        for that, message, raises in self._op.requires:
            is_usual = raises == "InvalidArgumentError"
            yield self._code(that), message, "" if is_usual else self._code(raises)

    def names(self) -> Iterator[tuple[str, str]]:
        """Each let and dynamic size, and what it is."""
        for name, text in self._op.let.items():
            yield self._code(name), self._code(text)
        for name, maximum in self._op.dynamic.items():
            most = "" if maximum is None else f", and at most {self._code(maximum)}"
            yield self._code(name), f"known only once the op has run{most}"
