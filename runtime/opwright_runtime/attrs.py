"""The base of every generated `Attrs` class, and how `attrs=` joins a call."""

import functools
import inspect
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, Generic, NoReturn, Self, TypeVar, cast, overload

from .attr_types import value_key
from .calls.old_names import (
    add_old_members,
    has_old_names,
    renamed,
    stored_value,
    warn_if_deprecated,
)
from .calls.op import Op
from .errors import InvalidArgumentError, OpError
from .mixing import refuse_foreign

_T = TypeVar("_T")
_Function = TypeVar("_Function", bound=Callable[..., Any])


class Attrs:
    """An op's optional attrs: validated, immutable, hashable and picklable."""

    __slots__ = ("_values",)

    _op: ClassVar[Op[Any]]
    _values: dict[str, Any]

    def __init_subclass__(cls, op: Op[Any] | None = None) -> None:
        if op is not None:
            cls._op = op
            if has_old_names(op.signature.optional):
                _take_old_keywords(cls, op)

    def __init__(self) -> None:
        self._assign()

    def _assign(self, *values: object) -> None:
        """Store the optional attrs, given in spec order."""
        attrs = self._op.signature.optional
        try:
            checked = {a.name: a.check(v) for a, v in zip(attrs, values, strict=True)}
        except OpError as error:
            error.op = self._op.name
            raise
        object.__setattr__(self, "_values", checked)

    @classmethod
    def _from_values(cls, *values: object) -> Self:
        attrs = object.__new__(cls)
        attrs._assign(*values)
        return attrs

    def _with(self, name: str, value: object) -> Self:
        warn_if_deprecated(self._op.name, self._op.signature.attrs[name], stacklevel=3)
        return self._from_values(*{**self._values, name: value}.values())

    def __setattr__(self, name: str, value: NoReturn) -> None:
        raise AttributeError(
            f"{type(self).__qualname__} is immutable; its setters return a new one"
        )

    def __delattr__(self, name: str) -> None:
        raise AttributeError(f"{type(self).__qualname__} is immutable")

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Attrs) or other._op is not self._op:
            return NotImplemented
        return value_key([*self._values.values()]) == value_key(
            [*other._values.values()]
        )

    def __hash__(self) -> int:
        return hash((self._op.name, value_key([*self._values.values()])))

    def __reduce__(self) -> tuple[Any, ...]:
        return _restore, (type(self), self._values)

    def __repr__(self) -> str:
        keywords = inspect.unwrap(type(self).__init__).__kwdefaults__ or self._values
        pairs = zip(keywords, self._values.values(), strict=False)
        fields = ", ".join(f"{keyword}={value!r}" for keyword, value in pairs)
        return f"{type(self).__qualname__}({fields})"


def _restore(cls: type[Attrs], values: dict[str, Any]) -> Attrs:
    attrs = cls._op.signature.optional
    return cls._from_values(*(stored_value(attr, values) for attr in attrs))


class Field(Generic[_T]):
    """A read-only field of an `Attrs` class, for the attr with this spec name."""

    def __init__(self, name: str) -> None:
        self.attr_name = name

    @overload
    def __get__(self, attrs: None, owner: type) -> Self: ...
    @overload
    def __get__(self, attrs: Attrs, owner: type) -> _T: ...
    def __get__(self, attrs: Attrs | None, owner: type) -> Any:
        return self if attrs is None else attrs._values[self.attr_name]

    def __set__(self, attrs: Attrs, value: NoReturn) -> None:
        """No value has this type, so type checkers refuse an assignment too."""
        raise AttributeError(f"{self.attr_name} is read-only")


def merges_attrs(
    op: Op[Any], keywords: Sequence[str] | None = None
) -> Callable[[_Function], _Function]:
    """Let `attrs=` supply each optional attr that the caller gave no value for.

    `keywords` are the parameters of all passed attrs. Without them, the optional attrs
    are the first keyword-only parameters with a default, and none has an old name.
    """

    def decorate(function: _Function) -> _Function:
        signature, code = op.signature, function.__code__
        positional = code.co_varnames[: code.co_argcount]
        optional = [*(function.__kwdefaults__ or ())][: len(signature.optional)]
        named = dict(zip(keywords or (), signature.passed, strict=False))
        if keywords is not None:
            optional = [keyword for keyword, attr in named.items() if not attr.required]
        warns = has_old_names(signature.passed)

        @functools.wraps(function)
        def merged(*args: Any, **kwargs: Any) -> Any:
            if warns:
                kwargs = renamed(op.name, named, kwargs, positional[: len(args)])
            if kwargs and (attrs := kwargs.get("attrs")) is not None:
                if not isinstance(attrs, Attrs) or attrs._op is not op:
                    raise wrong_attrs(op, attrs)
                values = dict(zip(optional, attrs._values.values(), strict=True))
                for keyword in positional[: len(args)]:
                    values.pop(keyword, None)
                kwargs = values | kwargs
            return function(*args, **kwargs)

        merged.__dict__["_op"] = op
        return cast(_Function, merged)

    return decorate


def wrong_attrs(op: Op[Any], attrs: object, node: str | None = None) -> OpError:
    """The error for a value that is not an instance of the op's `Attrs`."""
    refuse_foreign(attrs)
    wanted, got = op.node_class.Attrs.__qualname__, type(attrs).__qualname__
    if isinstance(attrs, Attrs) and wanted == got:  # of another version, or library
        wanted += f" of {op.dialect._module}"
        got = f"that of {attrs._op.dialect._module}"
    message = f"attrs must be of type {wanted}, got {got}"
    return InvalidArgumentError(message, op=op.name, node=node)


def _take_old_keywords(cls: Any, op: Op[Any]) -> None:
    init = cls.__init__
    params = tuple(init.__kwdefaults__)

    @functools.wraps(init)
    def with_old_keywords(self: Attrs, /, **keywords: Any) -> None:
        # From `self`, since torch.compile can't trace an op in this closure.
        named = dict(zip(params, self._op.signature.optional, strict=True))
        init(self, **renamed(self._op.name, named, keywords))

    cls.__init__ = with_old_keywords
    add_old_members(cls, op.name, op.signature.optional)
