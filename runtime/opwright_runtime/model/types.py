"""The types of expressions."""

from typing import Any, Literal

from .records import record

Kind = Literal["int", "float", "bool", "text", "tuple", "tensor", "any"]

MAX_RECORD_LENGTH = 8

_NUMBERS = ("bool", "int", "float")
_NAMES = {
    "int": ("an integer", "integers"),
    "float": ("a float", "floats"),
    "bool": ("a condition", "conditions"),
    "text": ("text", "texts"),
    "tuple": ("a tuple", "tuples"),
    "tensor": ("a tensor", "tensors"),
    "any": ("a value", "values"),
}


@record()
class Type:
    """`any` is the type of a value whose rank no pattern fixes, and fits everywhere."""

    kind: Kind
    items: tuple["Type", ...] = ()
    """For a tuple, the type of every item; or of each, if `is_record`."""
    is_record: bool = False
    choices: tuple[Any, ...] | None = None
    """The values that it can have. For a tensor, its dtypes."""
    is_dtype: bool = False
    rank: int | None = None

    def __str__(self) -> str:
        item = self.item if self.kind == "tuple" else None
        of = f" of {_NAMES[item.kind][1]}" if item and item.kind != "any" else ""
        return _NAMES[self.kind][0] + of

    @property
    def item(self) -> "Type | None":
        """The type that all of a tuple's items have, if there is one."""
        common: Type | None = self.items[0] if self.items else ANY
        for other in self.items[1:]:
            common = common and join(common, other)
        return common

    def fits(self, wanted: "Type") -> bool:
        if "any" in (self.kind, wanted.kind):
            return True
        if self.kind in _NUMBERS and wanted.kind in _NUMBERS:
            return _NUMBERS.index(self.kind) <= _NUMBERS.index(wanted.kind)
        if self.kind == wanted.kind == "tuple":
            return all(item.fits(wanted.items[0]) for item in self.items)
        return self.kind == wanted.kind

    def holds_tensors(self) -> bool:
        return self.kind == "tensor" or any(t.holds_tensors() for t in set(self.items))


def tuple_of(item: Type) -> Type:
    return Type("tuple", (item,))


def record_of(*items: Type) -> Type:
    """A tuple of a fixed length, whose items may differ in type."""
    return Type("tuple", items, is_record=True)


def join(a: Type, b: Type) -> Type | None:
    """The type of a value that is one of the two, if they have one."""
    if a == b or b.kind == "any":
        return a
    if a.kind == "any":
        return b
    if a.kind in _NUMBERS and b.kind in _NUMBERS:
        return Type(max(a.kind, b.kind, key=_NUMBERS.index))
    if a.kind != b.kind:
        return None
    if a.kind == "tuple":
        if a.is_record and b.is_record and len(a.items) == len(b.items):
            items = [*map(join, a.items, b.items)]
            return None if None in items else record_of(*filter(None, items))
        item = a.item and b.item and join(a.item, b.item)
        return item and tuple_of(item)
    return Type(
        a.kind,
        choices=a.choices and b.choices and (*dict.fromkeys(a.choices + b.choices),),
        is_dtype=a.is_dtype and b.is_dtype,
        rank=a.rank if a.rank == b.rank else None,
    )


ANY = Type("any")
BOOL = Type("bool")
INT = Type("int")
FLOAT = Type("float")
TEXT = Type("text")
TUPLE = tuple_of(ANY)
SHAPE = tuple_of(INT)
