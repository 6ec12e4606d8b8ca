"""The attrs that make a queue what it is, on which all who share it must agree."""

import sys
from typing import NamedTuple

from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import Shape, format_shape


class Settings(NamedTuple):
    kind: str
    component_types: tuple[str, ...]
    shapes: tuple[Shape, ...]
    capacity: int
    min_after_dequeue: int = 0
    seeds: tuple[int, int] = (0, 0)

    @property
    def limit(self) -> int:
        """The capacity as a number to compare with, even when unbounded."""
        return sys.maxsize if self.capacity < 0 else self.capacity

    def component_shapes(self) -> tuple[Shape, ...]:
        return self.shapes or (None,) * len(self.component_types)

    def check_matches(self, existing: "Settings", shared_name: str) -> None:
        """Refuses to attach to a queue that was made differently."""
        wanted = self._replace(
            capacity=(
                existing.capacity if self.limit == existing.limit else self.capacity
            ),
            seeds=existing.seeds if self.seeds == (0, 0) else self.seeds,
        )
        for field, ours, theirs in zip(self._fields, wanted, existing, strict=True):
            if ours != theirs:
                raise InvalidArgumentError(
                    f"the shared queue {shared_name!r} already exists with {field} "
                    f"{_show(theirs)}, got {_show(ours)}"
                )


def _show(value: object) -> str:
    if not isinstance(value, tuple):
        return str(value)
    items = (format_shape(item) if isinstance(item, tuple) else item for item in value)
    return f"[{', '.join(map(str, items))}]"
