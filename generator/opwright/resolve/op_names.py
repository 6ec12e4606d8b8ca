"""Assigns the names by which users know each op and its arguments, scope by scope."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..spec.model import Entry, OpSpec
from .file_names import RESERVED_STEMS, fit_stem
from .identifiers import Scope, camel_case, identifier, snake_case

NODE_MEMBERS = (
    *("graph", "name", "attrs", "outputs", "opcode", "opnum", "dialect"),
    *("arity", "arg", "drop", "accept", "annot"),
)
_PACKAGE_MEMBERS = ("dialect", "raw_ops", "Visitor")


@dataclass(frozen=True)
class OpNames:
    """One op's names. Each mapping is keyed by spec name."""

    node_class: str
    function: str
    file_stem: str
    input_params: Mapping[str, str]
    attr_params: Mapping[str, str]
    kernel_keywords: Mapping[str, str]
    """For every attr, the inferred ones too."""
    input_fields: Mapping[str, str]
    attr_fields: Mapping[str, str]
    outputs: Mapping[str, str]
    attrs_keywords: Mapping[str, str]
    attrs_fields: Mapping[str, str]
    setters: Mapping[str, str]

    def all(self) -> set[str]:
        """Every name that the op's module binds on the spec's behalf."""
        mappings = (value for value in vars(self).values() if isinstance(value, dict))
        return {self.node_class, self.function}.union(*(m.values() for m in mappings))


def name_ops(ops: Sequence[OpSpec], taken: Sequence[str] = ()) -> dict[str, OpNames]:
    """The names of each op, by op name. `taken` are the package's subpackages."""
    package = Scope([*_PACKAGE_MEMBERS, *taken])
    functions = package.claim_all(
        identifier(op.python_name) if op.python_name else snake_case(op.name)
        for op in ops
    )
    classes = package.claim_all(map(_class_name, ops, functions))
    # Some file systems ignore case.
    stems = map(fit_stem, Scope(RESERVED_STEMS, fold_case=True).claim_all(classes))
    return {
        op.name: _name_op(op, *names)
        for op, *names in zip(ops, classes, functions, stems, strict=True)
    }


def _class_name(op: OpSpec, function: str) -> str:
    name = identifier(op.name)
    return camel_case(name) if name == function else name


def _name_op(op: OpSpec, node_class: str, function: str, stem: str) -> OpNames:
    inferred, passable = op.inferred, op.passable
    inputs, all_attrs = _wanted(op.inputs), _wanted(op.attrs)
    attrs = {k: name for k, name in all_attrs.items() if k not in inferred}
    optional = {k: name for k, name in attrs.items() if not op.attrs[k].is_required}
    params = Scope(["attrs"])
    fields = Scope(["self", "Attrs", "Outputs", *NODE_MEMBERS])
    keywords, members = Scope(["self"]), Scope()
    input_params, input_fields = _claim(params, inputs), _claim(fields, inputs)
    attr_params, attr_fields = _claim(params, attrs), _claim(fields, attrs)
    setters: dict[str, str] = {}
    attrs_keywords: dict[str, str] = {}
    attrs_fields: dict[str, str] = {}
    # Inferred attrs claim last, so that no other name depends on which are passable.
    dtypes = {k: name for k, name in all_attrs.items() if k in passable}
    for group in (optional, dtypes):
        setters |= _claim(members, {k: camel_case(name) for k, name in group.items()})
        attrs_keywords |= _claim(keywords, group)
        attrs_fields |= _claim(members, group)
    attr_params |= _claim(params, dtypes)
    attr_fields |= _claim(fields, dtypes)
    kernel_only = {k: name for k, name in all_attrs.items() if k not in attr_params}
    return OpNames(
        node_class=node_class,
        function=function,
        file_stem=stem,
        input_params=input_params,
        attr_params=attr_params,
        kernel_keywords=attr_params | _claim(params, kernel_only),
        input_fields=input_fields,
        attr_fields=attr_fields,
        outputs=_claim(Scope(["count", "index"]), _wanted(op.outputs)),
        attrs_keywords=attrs_keywords,
        attrs_fields=attrs_fields,
        setters=setters,
    )


def _wanted(entries: Mapping[str, Entry]) -> dict[str, str]:
    return {key: identifier(entry.python_name or key) for key, entry in entries.items()}


def _claim(scope: Scope, wanted: Mapping[str, str]) -> dict[str, str]:
    return dict(zip(wanted, scope.claim_all(wanted.values()), strict=True))
