"""The `python` target."""

from ...progress import track
from ...render.target import Filters
from ...resolve.file_names import fit_stem
from ...resolve.identifiers import Scope
from ...resolve.view import LibraryView, OpView, extend_library
from .literals import literal
from .modules import resolve_op
from .sorting import module_key, sort_exports, sort_members
from .view import PythonLibrary

_PACKAGE_MODULES = ("_visitor", "_rt")


class PythonTarget:
    name = "python"
    is_built_in = True
    filters: Filters = {"sort_exports": sort_exports, "sort_members": sort_members}

    def __init__(self, library: LibraryView) -> None:
        self.folder = library.package
        # Some file systems ignore case.
        modules = Scope(_PACKAGE_MODULES, fold_case=True).claim_all(
            f"_{op.function_name}" for op in library.ops
        )
        stems = (op.file_stem for op in library.ops)
        # The longest name that is made from a module's is that of its tests.
        modules = [fit_stem(module, "test.py") for module in modules]
        self._modules = dict(zip(stems, modules, strict=True))
        callees = {op.name: op for op in library.ops}
        ops = [
            resolve_op(op, self.file_stem(op), callees)
            for op in track(library.ops, "Resolving")
        ]
        self.library = extend_library(
            library,
            PythonLibrary,
            ops,
            ops_by_module=sorted(ops, key=lambda op: module_key(op.module.name)),
            trees=_trees(library),
            exports=sorted(n for op in ops for n in (op.class_name, op.function_name)),
        )

    def file_stem(self, op: OpView) -> str:
        return self._modules[op.file_stem]


def _trees(library: LibraryView) -> list[tuple[str, str]]:
    tables = (op.spec.declared_rules.trees for op in library.ops)
    trees = {text: tree for table in tables for text, tree in table.items()}
    return [(literal(text, ""), literal(trees[text], "")) for text in sorted(trees)]
