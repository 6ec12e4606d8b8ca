"""Makes specs of the operators that PyTorch's dispatcher has under one namespace."""

import importlib
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from fnmatch import fnmatchcase

import torch

from ..diagnostics import Diagnostic, Position, UserError, suggest
from ..reporting import counted
from ..spec.identifiers import camel_case, identifier, snake_case
from .draft import Registry, said, select
from .torch_schemas import Converter, InexpressibleError

_SOURCE = "torch"


def read_registry(
    namespace: str, modules: Sequence[str], only: Sequence[str]
) -> Registry:
    """Imports `modules` first, which register their operators as they load."""
    for module in modules:
        _load(module)
    source = f"torch.ops.{namespace}"
    functions = _function_names(_operators_in(namespace, modules))
    drafts, left_out = [], defaultdict(list)
    for operator in _select(functions, only, source):
        function = functions[operator]
        name = camel_case(function) + "_" * function.endswith("_")
        try:
            draft = Converter(f"{namespace}::{operator}", name).draft(modules)
        except InexpressibleError as reason:
            left_out[str(reason)].append(operator)
            continue
        draft.document |= said(python_name=snake_case(name) != function and function)
        drafts.append(draft)
    return Registry(source, drafts, [*_warnings(left_out, source)])


def _load(module: str) -> None:
    try:
        importlib.import_module(module)
    except (Exception, SystemExit) as error:
        message = f"importing {module!r} raised {type(error).__name__}: {error}"
        raise UserError.at(_SOURCE, "bad-module", message) from None


def _operators_in(namespace: str, modules: Sequence[str]) -> list[str]:
    """As `name` or `name.overload`."""
    namespaces = defaultdict(list)
    for reference in torch._C._dispatch_get_all_op_names():
        owner, _, operator = reference.partition("::")
        namespaces[owner].append(operator)
    if namespace not in namespaces:
        hint = suggest(namespace, namespaces) or (
            f"; there are {', '.join(sorted(namespaces))}"
            if modules
            else "; name the module that registers them with --module"
        )
        message = f"PyTorch has no operators under {namespace!r}{hint}"
        raise UserError.at(_SOURCE, "unknown-namespace", message)
    return namespaces[namespace]


def _select(operators: Collection[str], only: Sequence[str], source: str) -> list[str]:
    """A pattern that matches an operator's name takes all its overloads."""
    names = {operator: operator.partition(".")[0] for operator in operators}
    select({*names, *names.values()}, only, source)  # refuses one that matches nothing
    return sorted(
        operator
        for operator, name in names.items()
        if not only
        or any(fnmatchcase(operator, p) or fnmatchcase(name, p) for p in only)
    )


def _function_names(operators: Collection[str]) -> dict[str, str]:
    """Of the whole namespace, so that `--only` changes no name."""
    functions: dict[str, str] = {}
    taken = set()
    # An operator without an overload's name has the first claim on its own.
    for operator in sorted(operators, key=lambda name: ("." in name, name)):
        stem, mark = _spell(operator)
        function, number = stem + mark, 1
        # Their classes' names must differ too, and those lack the inner underscores.
        while (key := (camel_case(function), mark)) in taken:
            number += 1
            function = f"{stem}_{number}{mark}"
        taken.add(key)
        functions[operator] = function
    return functions


def _spell(operator: str) -> tuple[str, str]:
    """A function's name, and the `_` that ends it if it works in place."""
    name, _, overload = operator.partition(".")
    is_special = name.startswith("__") and name.endswith("__")
    # Generated code keeps leading underscores for itself.
    prefix = "dunder" if is_special else "private" * name.startswith("_")
    words = (prefix, name, overload and snake_case(overload))
    stem = re.sub("_+", "_", "_".join(words)).strip("_")
    return identifier(stem), "_" * (name.endswith("_") and not is_special)


def _warnings(left_out: dict[str, list[str]], source: str) -> Iterator[Diagnostic]:
    for reason, operators in left_out.items():
        count = counted(len(operators), "operator")
        message = f"no spec for {count} with {reason}: {', '.join(operators)}"
        yield Diagnostic(Position(source), "not-imported", message, "warning")
