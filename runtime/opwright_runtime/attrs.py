"""The base of every generated `Attrs` class, and how `attrs=` joins a call."""

import functools
from collections.abc import Callable
from typing import Any, ClassVar, Generic, NoReturn, Self, TypeVar, cast, overload

from .attr_types import value_key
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
        keywords = type(self).__init__.__kwdefaults__ or self._values
        pairs = zip(keywords, self._values.values(), strict=False)
        fields = ", ".join(f"{keyword}={value!r}" for keyword, value in pairs)
        return f"{type(self).__qualname__}({fields})"


def _restore(cls: type[Attrs], values: dict[str, Any]) -> Attrs:
    # By name, so that a pickle still loads after its op has gained an attr.
    attrs = cls._op.signature.optional
    return cls._from_values(*(values.get(attr.name, attr.default) for attr in attrs))


class Field(Generic[_T]):
    """A read-only field of an `Attrs` class, for the attr with this spec name."""

    def __init__(self, name: str) -> None:
        self._name = name

    @overload
    def __get__(self, attrs: None, owner: type) -> Self: ...
    @overload
    def __get__(self, attrs: Attrs, owner: type) -> _T: ...
    def __get__(self, attrs: Attrs | None, owner: type) -> Any:
        return self if attrs is None else attrs._values[self._name]

    def __set__(self, attrs: Attrs, value: NoReturn) -> None:
        """No value has this type, so type checkers refuse an assignment too."""
        raise AttributeError(f"{self._name} is read-only")


def merges_attrs(op: Op[Any]) -> Callable[[_Function], _Function]:
    """Let `attrs=` supply each optional attr that the caller gave no keyword for."""

    def decorate(function: _Function) -> _Function:
        # The optional attrs are the first keyword-only parameters with a default.
        keywords = [*(function.__kwdefaults__ or ())][: len(op.signature.optional)]

        @functools.wraps(function)
        def merged(*args: Any, **kwargs: Any) -> Any:
            if kwargs and (attrs := kwargs.get("attrs")) is not None:
                if not isinstance(attrs, Attrs) or attrs._op is not op:
                    refuse_foreign(attrs)
                    raise InvalidArgumentError(
                        f"attrs must be of type {op.node_class.Attrs.__qualname__}, "
                        f"got {type(attrs).__qualname__}",
                        op=op.name,
                    )
                values = zip(keywords, attrs._values.values(), strict=True)
                kwargs = {**dict(values), **kwargs}
            return function(*args, **kwargs)

        merged.__dict__["_op"] = op
        return cast(_Function, merged)

    return decorate
