"""The names under which a package holds its ops, in each of its versions."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .identifiers import Scope, camel_case, identifier, snake_case
from .model import OpSpec
from .source import Spec
from .versions import versions_of

_PACKAGE_MEMBERS = ("dialect", "raw_ops", "Visitor")


class Exports(NamedTuple):
    node_class: str
    function: str


def name_exports(specs: Sequence[Spec], taken: Sequence[str] = ()) -> list[Exports]:
    """Those of each spec, in the same order. `taken` are the package's subpackages."""
    versions = versions_of(specs)
    if not versions:
        return _name_together(specs, taken)
    taken = [*taken, *(f"v{number}" for number in versions)]
    # A visitor's method for an op called V2Add must not be that for version 2 of Add.
    pairs = zip(specs, _name_by_age(specs, taken), strict=True)
    taken += [versioned(names.function, spec.versions[0]) for spec, names in pairs]
    return _name_by_age(specs, taken)


def versioned(function: str, since: int) -> str:
    """What tells one version of an op from its others, in modules and visitors."""
    return f"v{since}_{function}"


def _name_by_age(specs: Sequence[Spec], taken: Sequence[str]) -> list[Exports]:
    """A spec yields only to those that are there already, so no released name changes."""
    arrivals = defaultdict(list)
    for spec in specs:
        arrivals[spec.versions[0]].append(spec)
    found: dict[int, Exports] = {}
    present: list[Spec] = []
    for version, new in sorted(arrivals.items()):
        present = [spec for spec in present if version in spec.versions]
        used = [name for spec in present for name in found[id(spec)]]
        found |= zip(map(id, new), _name_together(new, [*taken, *used]), strict=True)
        present += new
    return [found[id(spec)] for spec in specs]


def _name_together(specs: Sequence[Spec], taken: Sequence[str]) -> list[Exports]:
    package, ops = Scope([*_PACKAGE_MEMBERS, *taken]), [spec.op for spec in specs]
    functions = package.claim_all(
        identifier(op.python_name) if op.python_name else snake_case(op.name)
        for op in ops
    )
    classes = package.claim_all(map(_class_name, ops, functions))
    return [*map(Exports, classes, functions)]


def _class_name(op: OpSpec, function: str) -> str:
    name = identifier(op.name)
    return camel_case(name) if name == function else name
