"""Draws a call of any op from what its spec says: dtypes, choices, minimums, patterns."""

import ml_dtypes
import numpy as np
from hypothesis import strategies as st

from opwright_runtime.arrays import dtypes
from tests.oracle.calls import Call

NUMBERS = [
    name
    for group in ("floats", "ints", "uints", "complexes")
    for name in dtypes.GROUPS[group]
]
DTYPES = [*NUMBERS, "bool", "string"]
NARROW = ["float8_e4m3fn", "float8_e5m2", "int4", "uint4"]
SIZES = (2, 3, 1, 2, 3, 1, 4, 5, 2, 0)
FLOAT_ATTRS = (0.5, 1.0, 0.25, 0.75, 0.001, 0.1, 2.0, 0.0, -0.5)
WORDS = np.array([b"", b"a", b"op", b"\xff\0"], object)


class Draws:
    """The random choices behind a script. `extremes` allows huge and tiny floats."""

    def __init__(self, draw, salt, extremes=True):
        self._draw = draw
        self._extremes = extremes
        # Hypothesis picks the structure, and numpy fills the arrays, which is far faster.
        self.rng = np.random.default_rng([salt, self.int(0, 2**32)])
        self.attrs = {}

    def int(self, low, high):
        return self._draw(st.integers(low, max(low, high)))

    def ints(self, count, low, high):
        return [self.int(low, high) for _ in range(count)]

    def pick(self, *options):
        return options[self.int(0, len(options) - 1)]

    def rarely(self):
        return self.rng.random() < 0.15

    def shape(self, least=0, most=4):
        sizes = [self.pick(*SIZES) for _ in range(self.int(least, most))]
        if sizes and self.rarely():  # long enough for each side's vectorised loops
            sizes[self.axis(len(sizes))] = self.pick(17, 8, 16, 32, 40)
        return tuple(sizes)

    def axis(self, rank):
        return self.int(-rank, rank - 1)

    def axes(self, rank):
        """Every axis once, in any order and counted from either end."""
        order = self._draw(st.permutations(range(rank)))
        return [axis - rank * self.int(0, 1) for axis in order]

    def broadcastable(self, shape):
        kept = shape[self.pick(0, 0, self.int(0, len(shape))) :]
        return tuple(1 if self.rarely() else size for size in kept)

    def array(self, dtype, shape):
        kind = dtypes.kind_of(dtype)
        if dtype in NARROW:
            values = np.asarray(self._moderate(shape), kind)
        elif kind == "string":
            values = self.rng.choice(WORDS, shape)
        elif kind == "bool":
            values = self.rng.random(shape) < 0.5
        elif kind == "int":
            values = self._integers(dtype, shape)
        elif kind == "float":
            values = self._floats(dtype, shape)
        else:
            values = self._moderate(shape) + 1j * self._moderate(shape)
        array = np.array(values, dtypes.to_numpy(dtype))
        if array.ndim and self.rarely():
            array = np.asfortranarray(array)[::-1]
        return array

    def _integers(self, dtype, shape):
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        flavour = self.int(0, 3)
        if flavour == 3:
            edges = [low, low + 1, high - 1, high, 0, 1, -1 if low else 2]
            return self.rng.choice(np.array(edges, dtype), shape)
        low, high = [(1, 6), (max(low, -6), 6), (low, high)][flavour]
        return self.rng.integers(low, high, shape, dtype, endpoint=True)

    def _floats(self, dtype, shape):
        values = self._moderate(shape)
        flavour = self.int(0, 3)
        if flavour == 2 and self._extremes:
            return values * 10.0 ** self.rng.integers(-3, 4, shape)
        if flavour == 3:
            edges = [np.nan, np.inf, 0.0, 1.0]
            if self._extremes:
                # No subnormals: TensorFlow flushes them to zero, and opwright doesn't.
                limits = ml_dtypes.finfo(dtype)
                edges += [float(limits.max), float(limits.tiny)]
            edges = self.rng.choice(edges, shape) * self.rng.choice([-1, 1], shape)
            return np.where(
                self.rng.random(shape) < self.pick(0.4, 0.05), edges, values
            )
        return values

    def _moderate(self, shape):
        if self.int(0, 1):
            return self.rng.normal(0, 1.5, shape)
        return self.rng.integers(-8, 9, shape) / 2  # gives ties and zeros

    def attr(self, attr):
        if attr.is_list:
            least = int(attr.minimum or 0)
            return [self._item(attr, 0) for _ in range(self.int(least, least + 3))]
        if not attr.required and attr.item_type != "dtype" and self.int(0, 2) == 0:
            return attr.default
        return self._item(attr, attr.minimum)

    def _item(self, attr, minimum):
        if attr.item_type == "dtype":
            allowed = [name for name in attr.choices or DTYPES if name in DTYPES]
            handled = [
                name for name in allowed if name in (attr.kernel_dtypes or DTYPES)
            ]
            if "float32" in handled and self.rarely():
                return "float32"
            # A dtype without a kernel must lack one in TensorFlow too.
            allowed += [name for name in NARROW if name in (attr.choices or NARROW)]
            return str(self.rng.choice(allowed if self.rarely() else handled))
        if attr.choices:
            return self.pick(*attr.choices)
        match attr.item_type:
            case "int":
                least = -2 if minimum is None else int(minimum)
                return self.int(least, least + 5)
            case "float":
                return self.pick(*FLOAT_ATTRS)
            case "bool":
                return self.pick(False, True)
            case "shape":
                return self.shape()
            case "tensor":
                return self.array("float32", self.shape())
        return "" if attr.required else attr.default


def draw_call(draws, op, family=None):
    """A call that the spec allows, and that `family` makes valid, until it is spoilt.

    A family sees `draws.attrs` and returns arguments by Python name. For an input, a
    tuple is a shape to fill, and anything else is its value.
    """
    signature = op.signature
    draws.attrs = {attr.param: draws.attr(attr) for attr in signature.attrs.values()}
    given = family(draws) if family else {}
    drawn = {**draws.attrs, **given}
    attrs = {attr.param: drawn[attr.param] for attr in signature.passed}
    leading, sizes, inputs = draws.shape(0, 3), {}, {}
    for arg in signature.inputs:
        dtype = drawn[arg.dtype] if arg.dtype in signature.attrs else arg.dtype
        value = given.get(arg.param)
        if isinstance(dtype, list):
            shapes = [draws.shape() for _ in dtype] if value is None else value
            inputs[arg.param] = [*map(draws.array, dtype, shapes)]
            continue
        if value is None:
            value = _matching_shape(draws, arg.declared().shape, leading, sizes)
            value = [value] * max(1, drawn[arg.count]) if arg.count else value
        if arg.count:
            inputs[arg.param] = [_tensor(draws, dtype, item) for item in value]
        else:
            inputs[arg.param] = _tensor(draws, dtype, value)
    if draws.rarely():
        _spoil(draws, signature, inputs, attrs, given)
    return Call(op.name, inputs, attrs)


def _matching_shape(draws, pattern, leading, sizes):
    if pattern is None:
        return draws.shape()
    shape = ()
    for item in pattern:
        if item == "...":
            shape = draws.broadcastable(leading)
        elif isinstance(item, int):
            shape += (item,)
        else:
            size = draws.pick(*SIZES)
            shape += (size if item == "_" else sizes.setdefault(item, size),)
    return shape


def _tensor(draws, dtype, value):
    if isinstance(value, tuple):
        return draws.array(dtype, value)
    return np.asarray(value).astype(dtypes.to_numpy(dtype))


def _spoil(draws, signature, inputs, attrs, given):
    """Changes one argument a little, which may or may not make the call invalid."""
    targets = [(inputs, name) for name in inputs]
    targets += [(attrs, a.param) for a in signature.passed if a.item_type == "int"]
    if not targets:
        return
    holder, key = draws.pick(*targets)
    is_index = not isinstance(given.get(key, ()), tuple)
    if isinstance(holder[key], list) and holder[key]:
        holder, key, is_index = holder[key], draws.int(0, len(holder[key]) - 1), False
    value = holder[key]
    step = draws.pick(1, -1, 2, -2, 5, -5)
    if isinstance(value, int):
        holder[key] = value + step
    elif isinstance(value, np.ndarray):
        holder[key] = _spoilt_array(draws, value, step, is_index)


def _spoilt_array(draws, array, step, is_index):
    if is_index and array.size and array.dtype.kind == "i" and draws.int(0, 2):
        changed = array.copy()
        changed.flat[draws.int(0, array.size - 1)] += step
        return changed
    shape = list(array.shape)
    if shape and draws.int(0, 1):
        axis = draws.axis(len(shape))
        shape[axis] = max(0, shape[axis] + step)
    else:
        shape = shape[1:] if step < 0 else [1, *shape]
    if array.size == 0:
        return np.full(shape, b"" if array.dtype == object else 1, array.dtype)
    return np.resize(array, shape)
