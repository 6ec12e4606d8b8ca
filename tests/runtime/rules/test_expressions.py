import json

import numpy as np
import pytest

from opwright_runtime import TensorInfo, errors
from opwright_runtime.arrays.sizes import Sizes
from tests.runtime.rules.specs import infer, signature

SPEC = """
inputs:
  x: {dtype: float32}
  v: {dtype: int64, shape: [_]}
  m: {dtype: int64, shape: [_, 2], optional: true}
  xs: {dtype: float32, count: n}
attrs:
  n: {type: int}
  k: {type: int, optional: true}
  axes: {type: list(int), default: [-1], axis_of: x}
outputs:
  y: {dtype: float32, shape: %s}
"""


def known(values):
    return TensorInfo.of(np.array(values))


def value(expression, x=(2, 3, 4), v=(2,), **more):
    inputs = {"x": x, "v": v, "xs": [(1, 5), (2, 5)], **more}
    return infer(signature(SPEC % json.dumps(expression)), inputs)[0]


@pytest.mark.parametrize(
    ("expression", "expected"),
    [
        ("(7 // 2, 7 % 4, 2**3, -(1 - 3), ceil_div(7, 2))", (3, 3, 8, 2, 4)),
        ("(x.rank, len(xs), n, prod(x.shape), sum(x.shape))", (3, 2, 2, 24, 9)),
        ("(min(x.shape), max(1, 5, 2), 3 - (x.rank == 3))", (2, 5, 2)),
        ("x.shape[::-1] + (1,) * 2", (4, 3, 2, 1, 1)),
        ("(*x.shape[1:], x.shape[-3])", (3, 4, 2)),
        ("[s * i for i, s in enumerate(x.shape) if s != 3]", (0, 8)),
        ("[a + b for a, b in zip(x.shape, range(1, 6, 2))]", (3, 6, 9)),
        ("[s for t in xs for s in t.shape]", (1, 5, 2, 5)),
        ("broadcast(x.shape, (3, 1), (5, 1, 1, 1))", (5, 2, 3, 4)),
        ("remove(x.shape, 0) + remove(x.shape, axes) + axes", (3, 4, 2, 3, 2)),
        ("(normalize_axis(-1, x.rank), same(3, x.rank))", (2, 3)),
        ("(1 if 2 < x.rank < 4 and 3 in x.shape else 0,)", (1,)),
        ("(1 if 1 / 2 > 0 and not any(s > 4 for s in x.shape) else 0,)", (1,)),
        ("(9 if k is None else k, m.rank if m is not None else 7)", (9, 7)),
    ],
)
def test_on_known_sizes(expression, expected):
    assert value(expression) == expected


def test_reading_values():
    pairs = known([[1, 2], [3, 4]])
    assert value("v.value", v=known([5, 6])) == (5, 6)
    assert value("() if m is None else m.flat", m=pairs) == (1, 2, 3, 4)
    assert value("() if m is None else [a * b for a, b in m.value]", m=pairs) == (2, 12)


@pytest.mark.parametrize(
    ("expression", "x", "expected"),
    [
        ("(x.shape[0] + 1, 0 * x.shape[0], prod(x.shape))", (None, 0), (None, 0, 0)),
        ("(1, 2) if x.shape[0] > 1 else (1, 3)", (None,), (1, None)),
        ("(1, 2) if x.shape[0] > 1 else (1,)", (None,), None),
        ("(1 // x.shape[1],) if x.shape[0] > 1 else (5,)", (None, 0), (5,)),
        ("(1 if x.shape[0] > 1 or x.rank == 1 else 2,)", (None,), (1,)),
        ("v.value", (1,), (None, None)),
        ("[a + b for a, b in zip(x.shape, v.flat)]", None, (None, None)),
        ("remove(x.shape, v.value)", (2, 3, 4), (None,)),
        ("[s for s in x.shape if s != 1]", (None, 2), None),
        ("same(x.shape, (v.value[0], 3))", (2, None), (2, 3)),
        ("axes", None, (None,)),
    ],
)
def test_on_unknowns(expression, x, expected):
    assert value(expression, x) == expected


@pytest.mark.parametrize(
    ("expression", "words"),
    [
        ("(x.shape[3],)", "index 3 is out of range for 3 items, in"),
        ("(1 % (x.rank - 3),)", "division by zero"),
        ("(x.rank ** 40,)", "64 bits"),
        ("remove(x.shape, (0, -3))", "must differ"),
        ("remove(x.shape, 3)", "axis 3 must be in [-3, 3)"),
        ("same(xs[0].shape, xs[1].shape)", "[1, 5] and [2, 5] must be the same"),
        ("broadcast(x.shape, (5,))", "must broadcast together"),
        ("[a for a, b in zip(x.shape, v.value)]", "equally long"),
        ("range(x.rank * 10**12)", "1,000,000 steps"),
        ("(min(x.shape[3:]),)", "at least one"),
    ],
)
def test_what_has_no_value_is_an_invalid_argument(expression, words):
    with pytest.raises(errors.InvalidArgumentError) as caught:
        value(expression)
    assert words in str(caught.value)


class Symbol:
    """A size with a value that only `Symbols` may look at, as in a tracing framework."""

    def __init__(self, text, hint):
        self.text, self.hint = text, hint

    def __bool__(self):
        raise AssertionError(f"{self.text} was forced")

    __int__ = __index__ = __bool__


def _overload(name, symbol):
    def method(a, b):
        hint = getattr(a.hint, f"__{name}__")(getattr(b, "hint", b))
        return Symbol(f"({a.text} {symbol} {getattr(b, 'text', b)})", hint)

    setattr(Symbol, f"__{name}__", method)


for _entry in [
    "add:+",
    "sub:-",
    "mul:*",
    "rmul:*",
    "floordiv://",
    "mod:%",
    "eq:==",
    "ne:!=",
    "gt:>",
    "ge:>=",
]:
    _overload(*_entry.split(":"))


class Symbols(Sizes):
    def decide(self, condition):
        return getattr(condition, "hint", condition)

    require = decide


def test_symbolic_sizes_stay_symbolic():
    rules = signature("""
        inputs:
          x: {dtype: bool, shape: [B..., 2*D]}
          mask: {dtype: bool, broadcasts_to: [B..., D]}
        outputs:
          y: {dtype: bool, shape: [B..., D, K]}
        requires: [D % 2 == 0 and D > 0]
        dynamic: {K: {maximum: D}}
    """)
    batch, width = Symbol("batch", 5), Symbol("width", 8)
    (shape,) = infer(rules, {"x": (batch, width), "mask": (batch, 1)}, Symbols())
    assert shape[0] is batch and shape[1].hint == 4 and "width" in shape[1].text
    assert shape[2] is None
    with pytest.raises(errors.InvalidArgumentError, match="doesn't hold"):
        infer(rules, {"x": (batch, Symbol("width", 6)), "mask": ()}, Symbols())
