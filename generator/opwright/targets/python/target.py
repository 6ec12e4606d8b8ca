"""The `python` target."""

from collections.abc import Iterable
from functools import partial

from ...render.target import Filters
from ...resolve.file_names import fit_stem
from ...resolve.identifiers import Scope
from ...resolve.view import LibraryView, OpView, extend_library
from .modules import resolve_op
from .sorting import module_key, sort_exports, sort_members
from .view import PythonLibrary, PythonOp

_PACKAGE_MODULES = ("_visitor", "_rt")


def _names(ops: Iterable[OpView], private: bool) -> list[str]:
    chosen = (op for op in ops if op.private == private)
    return [name for op in chosen for name in (op.class_name, op.function_name)]


def _sort_by_module(ops: Iterable[PythonOp]) -> list[PythonOp]:
    return sorted(ops, key=lambda op: module_key(op.module.name))


class PythonTarget:
    name = "python"
    is_built_in = True
    filters: Filters = {
        "private_names": partial(_names, private=True),
        "public_names": partial(_names, private=False),
        "sort_by_module": _sort_by_module,
        "sort_exports": sort_exports,
        "sort_members": sort_members,
    }

    def __init__(self, library: LibraryView) -> None:
        self.folder = library.package
        # Some file systems ignore case.
        modules = Scope(_PACKAGE_MODULES, fold_case=True).claim_all(
            map(_module_name, library.all_ops)
        )
        stems = (op.file_stem for op in library.all_ops)
        # The longest name that is made from a module's is that of its tests.
        modules = [fit_stem(module, "test.py") for module in modules]
        self._modules = dict(zip(stems, modules, strict=True))
        at = {None: library.ops} | {each.number: each.ops for each in library.versions}
        callees = {number: {op.name: op for op in ops} for number, ops in at.items()}
        ops = [
            resolve_op(op, self.file_stem(op), callees[op.since], library.package)
            for op in library.all_ops
        ]
        newest = [op for op in ops if op.is_newest]
        self.library = extend_library(
            library,
            PythonLibrary,
            ops,
            ops_by_module=_sort_by_module(newest),
            exports=sorted(_names(newest, private=False)),
        )

    def file_stem(self, op: OpView) -> str:
        return self._modules[op.file_stem]


def _module_name(op: OpView) -> str:
    """Pickles hold it, so it stays as it is when a library gains versions."""
    since = op.spec.op.since
    is_first = since is None or since == 1
    return f"_{op.function_name if is_first else op.versioned_name}"
