"""Reads a version's rules as terms, for the calls that one of the versions takes.

Both versions' rules are then in the same words, whatever they call their sizes and lets.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import product
from typing import Any

from opwright_runtime.model.attr import Attr
from opwright_runtime.model.bounds import Bounds
from opwright_runtime.model.declarations import (
    ANY_SIZE,
    LEADING_AXES,
    Cases,
    ShapeRule,
    patterns_in,
    run_name,
)
from opwright_runtime.model.trees import Tree, names_in

from .algebra import (
    BOOL,
    FLOAT,
    INT,
    OTHER,
    SIZE,
    TUPLE_OF,
    Algebra,
    Term,
)
from .alignment import Item, align, item_at, position
from .terms import SHAPE, TermBuilder
from .version import Version

_SYMBOLS = Bounds(">=", ">", "<=", "<")

_ATTR_KINDS = {"int": INT, "float": FLOAT, "number": FLOAT, "bool": BOOL}


class Reading(TermBuilder):
    """Without a `base`, the calls are the version's own, and so are the words.

    With one, `names` leads from each section's entries to the base's. Any other entry
    is one that the base's calls leave out.
    """

    def __init__(
        self,
        version: Version,
        base: "Reading | None" = None,
        names: Mapping[str, Mapping[str, str]] | None = None,
    ) -> None:
        self.version = version
        self.algebra = base.algebra if base else Algebra()
        self._base = base or self
        self._names = names
        self._signature = version.spec.signature
        self._known: dict[str, Term] = {}

    def read(self, text: Any) -> Term:
        """`text` is an expression or a number."""
        return self._term(self.version.tree(text), {})

    def condition(self, text: str) -> Term:
        """It passes if it rests on a size that only inputs give which the calls lack."""
        tree = self.version.tree(text)
        links = tree[1:] if isinstance(tree, tuple) and tree[0] == "and" else (tree,)
        asked = (link for link in links if not self._rests_on_absent_size(link))
        return self.algebra.join("and", (self._term(link, {}) for link in asked))

    def within(self, number: Term, bounds: Bounds) -> Iterator[tuple[str, Term]]:
        """The key and the condition of each bound."""
        for key, bound in bounds.given():
            yield key, self.algebra.compare(
                getattr(_SYMBOLS, key), number, self.read(bound)
            )

    def item(self, item: Item) -> Term:
        if item in (ANY_SIZE, LEADING_AXES, ANY_SIZE + LEADING_AXES):
            return self.algebra.term(str(item))
        name = run_name(item) or item
        if isinstance(name, str) and name == item and self.version.is_size(name):
            return self._size(name)
        return self.read(name)

    def shape(self, rule: ShapeRule | None) -> Term:
        algebra, rule = self.algebra, self.chosen(rule)
        if rule is None:
            return algebra.term("any shape")
        if isinstance(rule, str):
            return self.read(rule)
        if not isinstance(rule, Cases):
            return algebra.tuple_of(map(self.item, rule))
        cases = frozenset((key, self.shape(case)) for key, case in rule.cases.items())
        return algebra.term("cases", self.read(rule.by), cases)

    def chosen(self, rule: ShapeRule | None) -> ShapeRule | None:
        """The one case that all the calls get, if there is such."""
        if isinstance(rule, Cases):
            for key, case in rule.cases.items():
                if self.read(rule.by) is self.algebra.constant(key):
                    return self.chosen(case)
        return rule

    def declared_facts(self) -> Iterator[Term]:
        """What the attrs' own keys and the inputs' ranks say of every call."""
        algebra = self.algebra
        for name, attr in self.version.attrs.items():
            if attr.axis_of or attr.default is None:
                continue
            value = self._attr(attr, self._counterpart("attrs", name))
            if attr.is_list:
                value = self._apply("len", [value])
            elif attr.choices:
                choices = algebra.constant(attr.choices)
                yield self._apply("in", [value, choices])
            yield from (fact for _, fact in self.within(value, attr.bounds))
            if attr.length is not None:
                yield algebra.compare("==", value, algebra.constant(attr.length))
        for name, arg in self.version.op.inputs.items():
            if isinstance(arg.shape, list) and not self.version.op.is_list(arg):
                fixed = sum(run_name(item) is None for item in arg.shape)
                symbol = "==" if fixed == len(arg.shape) else ">="
                rank = self._apply("rank", [self._input(name)])
                yield algebra.compare(symbol, rank, algebra.constant(fixed))

    def _counterpart(self, section: str, name: str) -> str | None:
        return name if self._names is None else self._names[section].get(name)

    def _rests_on_absent_size(self, tree: Tree) -> bool:
        return any(
            meaning.given_by
            and not any(self._counterpart("inputs", n) for n in meaning.given_by)
            for name in names_in(tree, self._signature.lets)
            for meaning in self.version.spec.meanings.get(name, ())
        )

    def _name(self, name: str) -> Term:
        if name not in self._known:
            if name in self._signature.lets:
                found = self._term(self._signature.lets[name], {})
            elif name in self.version.op.inputs:
                found = self._input(name)
            elif name in self.version.attrs:
                attr = self.version.attrs[name]
                found = self._attr(attr, self._counterpart("attrs", name))
            else:
                found = self._size(name)
            self._known[name] = found
        return self._known[name]

    def _input(self, name: str) -> Term:
        if (known := self._counterpart("inputs", name)) is not None:
            return self.algebra.term("input", known)
        if self.version.op.inputs[name].optional:
            return self.algebra.constant(None)
        return self.algebra.term("new input", name)

    def _attr(self, attr: Attr, known: str | None) -> Term:
        is_open = attr.required or attr.name in self._signature.inferred
        if known is None and not is_open:
            value = self.algebra.constant(attr.default)
        else:
            like = self._base.version.attrs[known] if known else attr
            kind = TUPLE_OF * like.is_list + _ATTR_KINDS.get(like.item_type, OTHER)
            head = "attr" if known else "new attr"
            value = self.algebra.term(head, known or attr.name, kind=kind)
        if attr.axis_of is None:
            return value
        rank = self._apply("rank", [self._input(attr.axis_of)])
        return self._apply("normalize_axis", [value, rank])

    def _size(self, name: str) -> Term:
        """The base's word for the same axes, or else a word of its own."""
        kind = SHAPE if self.version.is_run(name) else SIZE
        own = self.algebra.term("size", self.version, name, kind=kind)
        return own if self._base is self else self._borrowed.get(name, own)

    @cached_property
    def _borrowed(self) -> dict[str, Term]:
        found: dict[str, Term] = {}
        dynamic, base = self._signature.rules.dynamic, self._base
        for section, arg in (
            *(
                ("inputs", a)
                for a in sorted(self._signature.inputs, key=lambda a: a.optional)
            ),
            *(("outputs", a) for a in self._signature.outputs),
        ):
            if (known := self._counterpart(section, arg.name)) is None:
                continue
            offers: dict[str, set[Term | None]] = {}
            other = base.version.args[section][known].shape
            for item, there in align(self._by_default(arg.shape), other):
                for name, term in self._offers(item, there):
                    if (section == "outputs") == (name in dynamic):
                        offers.setdefault(name, set()).add(term)
            if section == "inputs" and not self._signature.is_list(arg):
                for name, term in self._axes(known, arg.shape):
                    if offers.get(name) == {None}:
                        offers[name] = {term}
            for name, terms in offers.items():
                # Cases may give a name axes that the base keeps apart.
                if len(terms) == 1 and (term := terms.pop()) is not None:
                    found.setdefault(name, term)
        return found

    def _by_default(self, rule: ShapeRule | None) -> ShapeRule | None:
        """`chosen`, before any size has a word."""
        if not isinstance(rule, Cases) or rule.by not in self.version.attrs:
            return rule
        if self._counterpart("attrs", rule.by):
            return rule
        return rule.cases.get(self.version.attrs[rule.by].default, rule)

    def _offers(
        self, item: Item, there: Item | None
    ) -> Iterator[tuple[str, Term | None]]:
        """The size that an item gives, and what the base's item there makes of it."""
        names = self.version.sizes_in(item)
        base, is_blank = self._base, there is None or not str(there).strip("_.")
        if names == [run_name(item) or item]:
            yield names[0], None if is_blank or there is None else base.item(there)
        elif there is not None and len(names) == 1 and run_name(item) is None:
            for name, other in product(names, base.version.sizes_in(there)):
                trial = Reading(self.version, base, self._names)
                trial._borrowed = {name: base.item(other)}
                if trial.item(item) is base.item(there):
                    yield name, base.item(other)

    def _axes(self, name: str, rule: ShapeRule | None) -> Iterator[tuple[str, Term]]:
        """Each bare size of the pattern of the base's input `name`, as `name.shape[i]`."""
        shape = self._apply("shape", [self.algebra.term("input", name)])
        for pattern in [] if isinstance(rule, Cases) else patterns_in(rule):
            for index, item in enumerate(pattern):
                if (axis := position(pattern, index)) is not None:
                    yield str(item), self._index(shape, self.algebra.constant(axis))

    def _absent(self, value: Term) -> Term:
        op = self._base.version.op
        if value.head == "normalize_axis":
            value = value.parts[0]
        if value.head == "input" and not op.inputs[value.parts[0]].optional:
            return self.algebra.false
        if value.head in ("input", "attr", "new attr", "item"):
            return self.algebra.term("absent", value, kind=BOOL)
        return self.algebra.constant(value is self.algebra.constant(None))

    def _axis(self, tensor: Term, axis: int) -> Term | None:
        base = self._base.version
        pattern = tensor.head == "input" and base.op.inputs[tensor.parts[0]].shape
        item = item_at(pattern, axis) if isinstance(pattern, list) else None
        # An expression there might use this very axis.
        if isinstance(item, int) or (item and base.is_size(item)):
            return self._base.item(item)
        return None
