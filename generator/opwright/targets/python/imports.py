"""The imports of one generated module, renamed where a spec's names would hide them."""

from collections.abc import Iterable

from ...resolve.identifiers import Scope

_SOURCES = {
    "Sequence": "collections.abc",
    "Literal": "typing",
    "NamedTuple": "typing",
    "Self": "typing",
    "TypeAlias": "typing",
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
        # Import sorters give each renamed name a statement of its own.
        groups: dict[tuple[str, str], list[str]] = {}
        for name, local in sorted(self._used.items()):
            module = _SOURCES.get(name, "builtins")
            if local != name:
                groups[module, name] = [f"{name} as {local}"]
            elif name in _SOURCES:
                groups.setdefault((module, ""), []).append(name)
        return sorted(
            f"from {module} import {', '.join(items)}"
            for (module, _), items in groups.items()
        )
