"""Views that work out most of their fields only when one is read.

An index reads a little of every op, and a rerun renders the files of only a few.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeVar

_View = TypeVar("_View", bound="MayBeLazy")


class _Whole:
    def __init__(self, make: Callable[[], object]) -> None:
        self.make = make
        self.view: object = None


class MayBeLazy:
    """The base of such a view. None of its fields may have a default."""

    if not TYPE_CHECKING:  # which would take any name for a field

        def __getattr__(self, name: str) -> object:
            whole = vars(self).get("_whole")
            if whole is None:
                raise AttributeError(name)
            if whole.view is None:
                whole.view = whole.make()
            return getattr(whole.view, name)


def lazy(kind: type[_View], make: Callable[[], _View], /, **fields: object) -> _View:
    """Stands for `make()`, which is called once a field beyond `fields` is read."""
    view = object.__new__(kind)
    vars(view).update(fields, _whole=_Whole(make))
    return view


def known(view: MayBeLazy) -> dict[str, object]:
    """The fields that cost nothing to read."""
    return {name: value for name, value in vars(view).items() if name != "_whole"}


def forget(view: MayBeLazy) -> None:
    """Free what a view and those in its fields have worked out."""
    for each in (view, *vars(view).values()):
        if isinstance(each, MayBeLazy) and "_whole" in vars(each):
            vars(each)["_whole"].view = None
