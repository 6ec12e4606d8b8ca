"""The imports of one generated module, renamed where a spec's names would hide them."""

from collections.abc import Iterable

from ...resolve.identifiers import Scope

_SOURCES = {
    "Sequence": "collections.abc",
    "Literal": "typing",
    "NamedTuple": "typing",
    "Self": "typing",
}


class Imports:
    def __init__(self, spec_names: Iterable[str]) -> None:
        self._scope = Scope(spec_names)
        self._used: dict[str, str] = {}
        self.rt = self._scope.claim("rt")
        """The module's name for `opwright_runtime.library`."""

    def use(self, name: str) -> str:
        """The module's name for a builtin, or for one of the typing names."""
        if name not in self._used:
            self._used[name] = self._scope.claim(name)
        return self._used[name]

    def runtime(self, name: str) -> str:
        return f"{self.rt}.{name}"

    def statements(self) -> list[str]:
        """The standard library imports for what has been used."""
        modules: dict[str, list[str]] = {}
        for name, local in sorted(self._used.items()):
            if name in _SOURCES or local != name:
                item = name if local == name else f"{name} as {local}"
                modules.setdefault(_SOURCES.get(name, "builtins"), []).append(item)
        return [
            f"from {module} import {', '.join(items)}"
            for module, items in sorted(modules.items())
        ]
