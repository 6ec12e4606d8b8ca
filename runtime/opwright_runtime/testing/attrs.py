"""Checks an op's `Attrs` class against values from its spec."""

import inspect
import pickle
from collections.abc import Callable
from typing import Any

import numpy as np

from ..attr_types import Func, value_key
from ..errors import InvalidArgumentError
from .scope import without_deprecations


def check_defaults(node_class: Any, /, **defaults: object) -> None:
    """`Attrs()` and the op's function both have these defaults, given in spec order."""
    attrs, op = node_class.Attrs(), node_class._op
    parameters = inspect.signature(op.dialect.function(op.name)).parameters
    pairs = zip(op.signature.optional, defaults.items(), strict=True)
    for attr, (field, default) in pairs:
        _assert_same(field, getattr(attrs, field), default)
        if (own := parameters[attr.param].default) is not inspect.Parameter.empty:
            _assert_same(attr.param, own, default)


@without_deprecations()
def check_setter(node_class: Any, setter: str, /, **change: object) -> None:
    """The setter returns a sound copy with the one field changed."""
    ((field, value),) = change.items()
    original = node_class.Attrs()
    changed = getattr(original, setter)(value)
    _assert_same(field, getattr(changed, field), value)
    assert original == node_class.Attrs(), f"{setter} changed the original"
    restored = getattr(changed, setter)(getattr(original, field))
    assert restored == original, f"{setter} changed another field"
    copy = pickle.loads(pickle.dumps(changed))
    assert (copy, hash(copy)) == (changed, hash(changed)), "pickling changed it"


@without_deprecations()
def check_refused(setter: Callable[[Any], object], /, *values: object) -> None:
    for value in values:
        try:
            setter(value)
        except InvalidArgumentError:
            continue
        raise AssertionError(f"{setter.__name__} took {value!r}")


def _assert_same(label: str, got: object, wanted: object) -> None:
    same = value_key(_plain(got)) == value_key(_plain(wanted))
    assert same, f"{label} is {got!r}, not {wanted!r}"


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [_plain(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.tolist()
    return value.name if isinstance(value, Func) else value
