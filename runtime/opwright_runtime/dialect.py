"""A generated library as a whole: its ops by name, each loaded when first used."""

import importlib
import re
import sys
from collections.abc import Callable, Container, Iterable, Mapping
from functools import partial
from typing import Any, NamedTuple

from .errors import NotFoundError
from .mixing import RUNTIME

_versioned_packages: set[str] = set()


class OpNames(NamedTuple):
    module: str
    node_class: str
    function: str


class Dialect:
    """The ops of one generated package, or of one version of it.

    Nodes of several dialects can share a graph.
    """

    def __init__(
        self,
        name: str,
        ops: Mapping[str, tuple[str, str, str]],
        version: int | None = None,
        private: Container[str] = (),
    ) -> None:
        """`private` has the classes and functions to leave out of `__all__`."""
        self.name = name
        """The package's import name."""
        self.version = version
        """None for the package's own dialect, which holds the newest ops."""
        self._ops = ops
        self._private = private
        self._module = name if version is None else f"{name}.v{version}"

    def at(self, version: int) -> "Dialect":
        """The same library as it was at `version`."""
        module = f"{self.name}.v{version}"
        try:
            dialect: Dialect = _find(module)
        except ModuleNotFoundError as error:
            if error.name != module:
                raise
            raise NotFoundError(f"{self.name} has no version {version!r}") from None
        return dialect

    @property
    def opcodes(self) -> tuple[str, ...]:
        return tuple(self._ops)

    def __contains__(self, opcode: object) -> bool:
        return opcode in self._ops

    def node_class(self, opcode: str) -> type[Any]:
        """The class of the op that specs and graph files call `opcode`."""
        names = self._names(opcode)
        node_class: type[Any] = self._load(names.module, names.node_class)
        return node_class

    def function(self, opcode: str) -> Callable[..., Any]:
        """The function of the op that specs and graph files call `opcode`."""
        names = self._names(opcode)
        function: Callable[..., Any] = self._load(names.module, names.function)
        return function

    def module_of(self, opcode: str) -> str:
        """The import name of the module that declares the op."""
        return f"{self.name}.{self._names(opcode).module}"

    def _names(self, opcode: str) -> OpNames:
        if opcode not in self._ops:
            raise NotFoundError(f"{self._module} has no op {opcode!r}")
        return OpNames(*self._ops[opcode])

    def _load(self, module: str, name: str) -> Any:
        return getattr(importlib.import_module(f"{self.name}.{module}"), name)

    def _function_called(self, name: str) -> Callable[..., Any]:
        """What `lib.NAME` means in the gradient formulas of its ops."""
        module = importlib.import_module(self._module)
        function: Callable[..., Any] = getattr(module, name)
        return function

    def _shares(self, other: "Dialect", opcode: str) -> bool:
        """Whether it holds the very op that `other` does."""
        return self.name == other.name and self._ops.get(opcode) == other._ops[opcode]

    def _newest(self) -> "Dialect":
        dialect: Dialect = _find(self.name)
        return dialect

    def _visitor(self) -> Any:
        return importlib.import_module(f"{self._module}._visitor").Visitor

    def __repr__(self) -> str:
        return f"<dialect {self._module}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _find, (self._module,)


def _find(package: str) -> Any:
    return importlib.import_module(package).dialect


def export_ops(dialect: Dialect, versions: Iterable[int] = ()) -> None:
    """Make the package load each class, function and version when it is first touched."""
    if dialect.name not in _versioned_packages and RUNTIME.isidentifier():
        _refuse_links_of_first_release(dialect.name)
    exports: dict[str, Callable[[], Any]] = {"Visitor": dialect._visitor}
    for module, node_class, function in dialect._ops.values():
        exports[node_class] = partial(dialect._load, module, node_class)
        exports[function] = partial(dialect._load, module, function)
    for name in map("v{}".format, versions):
        exports[name] = partial(importlib.import_module, f"{dialect.name}.{name}")
    public = [name for name in exports if name not in dialect._private]
    _export(dialect._module, exports, ["dialect", "raw_ops", *public])
    importlib.import_module(f"{dialect._module}.raw_ops")


def export_raw_ops(dialect: Dialect) -> None:
    """Make the package's `raw_ops` give each function under its op's name."""
    by_name = {op: partial(dialect.function, op) for op in dialect._ops}
    by_class = {names[1]: by_name[op] for op, names in dialect._ops.items()}
    public = [name for name in by_class if name not in dialect._private]
    _export(f"{dialect._module}.raw_ops", {**by_class, **by_name}, public)


def _export(
    module_name: str, exports: Mapping[str, Callable[[], Any]], public: list[str]
) -> None:
    namespace = vars(sys.modules[module_name])

    def load(name: str) -> Any:
        if name not in exports:
            raise AttributeError(f"module {module_name!r} has no attribute {name!r}")
        return namespace.setdefault(name, exports[name]())

    namespace["__all__"] = public
    namespace["__getattr__"] = load
    namespace["__dir__"] = lambda: sorted({*namespace, *exports})


def require_version(needed: str, package: str) -> None:
    """Refuses a package that opwright `needed` generated, if this runtime is older."""
    installed = sys.modules[RUNTIME].__version__
    if _release(installed) < _release(needed):
        raise ImportError(
            f"{package} needs opwright {needed} or later, but {installed} is "
            "installed; upgrade opwright",
            name=package,
        )
    _versioned_packages.add(package)


def _refuse_links_of_first_release(package: str) -> None:
    """A package of 0.1, which states no version, can't run if it links to our kernels."""
    from importlib.resources import files

    link = f"{RUNTIME}.kernels.".encode()
    modules = (file for file in files(package).iterdir() if file.name.endswith(".py"))
    if any(link in module.read_bytes() for module in modules):
        raise ImportError(
            f"{package} links to kernels of opwright 0.1, which have moved; run "
            "`opwright upgrade` and then `opwright generate` in its project",
            name=package,
        )


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
