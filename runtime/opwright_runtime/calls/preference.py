"""`use_backend`, and the back end that it makes calls prefer."""

import sys
import warnings
from contextlib import suppress
from contextvars import ContextVar
from threading import Lock, get_ident
from weakref import ref

from ..dialect import Dialect
from ..mixing import RUNTIME

REFERENCE = "reference"
"""The name that `use_backend` knows a spec's `kernel` by."""

declared_names = {REFERENCE}
"""Of the back ends of all ops that have been loaded."""

pinned: ContextVar[str | None] = ContextVar("opwright_backend", default=None)
"""A name that comes before any `use_backend`, in one thread or task."""


class use_backend:
    """Prefers the back end of this name, in every thread, for each call that it fits.

    `"reference"` names the spec's `kernel`, and `None` goes back to the spec's order.
    As a `with` block, the choice ends with the block.
    """

    def __init__(self, name: str | None) -> None:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"a back end's name must be a str or None, got {name!r}")
        self.name = name
        with _lock:
            _drop_replaced()
            _apply([*_choices, _Choice(self, is_block=False)])

    def __enter__(self) -> None:
        with _lock:
            others = [c for c in _choices if c.is_block or c.owner() is not self]
            _apply([*others, _Choice(self, is_block=True)])

    def __exit__(self, *_: object) -> None:
        with _lock:
            # Several threads may be inside one object's block.
            blocks = [c for c in _choices[::-1] if c.is_block and c.owner() is self]
            block = next((c for c in blocks if c.thread == get_ident()), blocks[0])
            at = _choices.index(block)
            later = _choices[at + 1 :]
            kept = [c for c in later if c.is_block or c.thread != block.thread]
            _apply(_choices[:at] + kept)


class _Choice:
    def __init__(self, owner: use_backend, is_block: bool) -> None:
        self.name, self.owner = owner.name, ref(owner)
        self.thread, self.is_block = get_ident(), is_block

    @property
    def is_plain(self) -> bool:
        """While its object lives, a `with` statement may yet make it a block."""
        return not self.is_block and self.owner() is None


_lock = Lock()
_choices: list[_Choice] = []
"""Oldest first. The last one holds."""
_preferred: str | None = None
_unchecked: list[str] = []
"""The preferred name, while no call has looked for a back end that has it."""


def _apply(choices: list[_Choice]) -> None:
    global _preferred
    _choices[:] = choices
    name = choices[-1].name if choices else None
    if name != _preferred:
        _unchecked[:] = [] if name is None or name in declared_names else [name]
    _preferred = name


def _drop_replaced() -> None:
    """Drops each plain choice that the next one is sure to outlast."""
    in_blocks = {choice.thread for choice in _choices if choice.is_block}
    for old, new in [*zip(_choices, _choices[1:], strict=False)]:
        outlasts = new.thread == old.thread or new.thread not in in_blocks
        if old.is_plain and new.is_plain and outlasts:
            _choices.remove(old)


def preferred_backend() -> str | None:
    """Its first call after a choice warns if no imported package has such a back end."""
    if _unchecked:
        with suppress(IndexError):  # another thread came first
            _warn_if_undeclared(_unchecked.pop())
    return pinned.get() or _preferred


def _warn_if_undeclared(name: str) -> None:
    for dialect, opcode in _imported_ops():
        if name in declared_names:
            return
        with suppress(Exception):  # only its own call reports an op that can't load
            dialect.node_class(opcode)
    if name not in declared_names:
        known = ", ".join(map(repr, sorted(declared_names)))
        message = f"no imported package has a back end called {name!r}, only {known}"
        warnings.warn(message, stacklevel=_callers_level())


def _imported_ops() -> list[tuple[Dialect, str]]:
    found = (getattr(m, "__dict__", {}).get("dialect") for m in [*sys.modules.values()])
    dialects = {each for each in found if isinstance(each, Dialect)}
    return [(dialect, opcode) for dialect in dialects for opcode in dialect.opcodes]


def _callers_level() -> int:
    """The `stacklevel` of the code that called the op's function."""
    from traceback import walk_stack  # slow to import, and only a warning needs it

    frames = [frame.f_globals for frame, _ in walk_stack(sys._getframe(1))]
    start = next((at for at, names in enumerate(frames) if "_OP" in names), 0)
    for at in range(start + 1, len(frames)):
        if not frames[at].get("__name__", "").startswith(RUNTIME):
            return at + 1
    return 1
