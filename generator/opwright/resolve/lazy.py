"""Views that work out most of their fields only when one is read.

An index reads a little of every op, and a rerun renders the files of only a few.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

_View = TypeVar("_View", bound="MayBeLazy")


class _Whole:
    def __init__(self, make: Callable[[], object]) -> None:
        self._make = make
        self.view: object = None

    def get(self) -> object:
        if self.view is None:
            self.view = self._make()
        return self.view


class MayBeLazy:
    """The base of such a view. None of its fields may have a default."""

    if not TYPE_CHECKING:  # which would take any name for a field

        def __getattr__(self, name: str) -> object:
            whole = vars(self).get("_whole")
            if whole is None:
                raise AttributeError(name)
            # A read that comes here takes many times as long as that of a field.
            own, found = vars(self), known(whole.get())
            if filled := found.keys() - own.keys():
                own |= {key: found[key] for key in filled}
                own["_filled"] = filled
            return getattr(whole.view, name)


def lazy(kind: type[_View], make: Callable[[], _View], /, **fields: object) -> _View:
    """Stands for `make()`, which is called once a field beyond `fields` is read."""
    view = object.__new__(kind)
    vars(view).update(fields, _whole=_Whole(make))
    return view


def reader(view: MayBeLazy, name: str) -> Callable[[], Any]:
    """Gives a field of what a lazy view stands for, without holding on to the view."""
    whole = vars(view)["_whole"]
    return lambda: getattr(whole.get(), name)


def known(view: MayBeLazy) -> dict[str, object]:
    """The fields that cost nothing to read."""
    return {name: value for name, value in vars(view).items() if name[0] != "_"}


def forget(view: MayBeLazy) -> None:
    """Free what a view and those in its fields have worked out."""
    for each in (view, *vars(view).values()):
        if isinstance(each, MayBeLazy) and "_whole" in vars(each):
            fields = vars(each)
            fields["_whole"].view = None
            if filled := fields.pop("_filled", None):
                kept = {name: v for name, v in fields.items() if name not in filled}
                fields.clear()  # which alone gives back a dict's memory
                fields |= kept
