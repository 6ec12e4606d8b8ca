"""A call that is remembered, or has a shortcut, behaves as a first call does."""

import contextlib
import gc
import itertools
import pickle
import random
import sys
import threading
import tracemalloc
import warnings
import weakref
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from opwright_runtime import errors, fresh_state, override_kernels
from opwright_runtime.calls.direct import Caller
from tests.workspace import Workspace

SPECS = {
    "Echo": """
        inputs: {x: {dtype: T}, y: {dtype: T, optional: true}}
        outputs: {z: {dtype: T}}
        attrs:
          T: {type: dtype, kernel_dtypes: [bool, int32, int64, float32, string]}
          how: {type: string, default: new}
        kernel: repeat_kernels:echo
    """,
    "Old": """
        extends: Echo
        deprecated: {note: Use Echo.}
    """,
    "Two": """
        inputs: {x: {dtype: T}}
        outputs: {a: {dtype: T}, b: {dtype: T, optional: true}}
        attrs: {T: {type: dtype}, how: {type: string, default: new}}
        kernel: repeat_kernels:two
    """,
    "Many": """
        inputs: {xs: {dtype: T, count: N}}
        outputs: {ys: {dtype: T, count: N}}
        attrs: {T: {type: dtype}, N: {type: int}, how: {type: string, default: new}}
        kernel: repeat_kernels:many
    """,
    "Ratio": """
        inputs: {x: {dtype: T, shape: [...]}, y: {dtype: T, shape: [...]}}
        outputs: {z: {dtype: T, shape: [...]}}
        attrs: {T: {type: dtype, choices: [float32, float64]}}
        kernel: numpy:divide
    """,
    "Positive": """
        inputs: {x: {dtype: int32}}
        outputs: {y: {dtype: int32}}
        shape_function: repeat_kernels:positive_shape
        kernel: numpy:copy
    """,
    # Its attrs have the names that a shortcut's source uses.
    "Awkward": """
        outputs: {text: {dtype: string}}
        attrs:
          kernel: {type: float, default: 0}
          inputs: {type: list(int), default: []}
          k0: {type: list(string), default: []}
          lambda: {type: bool, default: false}
          self: {type: int, optional: true}
          result: {type: shape, default: [1]}
        stateful: true
        kernel: repeat_kernels:describe
    """,
}
KERNELS = """
    import itertools
    import numpy as np
    from opwright_runtime import errors

    def make(x, how):
        if how == "refuse": raise errors.OutOfRangeError("no more")
        if how == "memory": raise MemoryError
        if how == "crash": raise KeyError("crash")
        if how == "warn": np.float32(1) / np.float32(0)
        if how == "same": return x
        if how == "view": return x[...]
        if how == "base": return x.base if isinstance(x.base, np.ndarray) else x
        if how == "spread": return np.broadcast_to(x.copy(), (2, *x.shape))
        if how == "scalar": return x.copy()[()]
        if how == "wrong": return np.zeros(1, "int8")
        if how == "none": return None
        y = x.copy()
        y.flags.writeable = how != "frozen"
        return y

    def echo(x, y, *, how): return make(x if y is None else y, how)

    def two(x, *, how):
        a = make(x, how)
        return {"twice": (a, a), "half": (a, None), "short": (a,)}.get(how, (a, x.copy()))

    def many(xs, *, how):
        if how == "consume": return [xs.pop().copy() for _ in range(len(xs))]
        if how == "twice": return [x.copy() for x in xs[:1]] * len(xs)
        return xs if how == "same" else [make(x, how) for x in xs]

    def positive_shape(x):
        if x.value is not None and (x.value <= 0).any():
            raise errors.InvalidArgumentError("x must be positive")

    def describe(context, /, **attrs):
        count = next(context.state.get("n", itertools.count))
        return np.array(repr((count, attrs)).encode(), object)
"""

ARRAYS = [
    lambda: np.array([1, 2], "float32"),
    lambda: np.array([0, np.inf, 1], "float32"),
    lambda: np.array([1, 2], "float64"),
    lambda: np.array([1, 2], "int32"),
    lambda: np.array([1, -2], "int32"),
    lambda: np.array([1, 2], ">i4"),
    lambda: np.array(3, "float32"),
    lambda: np.zeros((0, 2), "float32"),
    lambda: np.arange(4, dtype="float32")[::2],
    lambda: np.broadcast_to(np.float32(1), 2),
    lambda: np.ma.array([1, 2], "float32"),
    lambda: pickle.loads(pickle.dumps(np.array([1, 2], "float32"))),
    lambda: np.array(["a", b"b"], object),
]
LITERALS = [0, 1, True, 1.0, 0.0, -0.0, np.nan, 2**40, "a", None, np.float32(1)]
LITERALS += [[], [1], [True], (1,), [1.0], [1, -2], ["a"], ["b"], [[1]]]
HOW = ["new"] * 8 + ["same", "view", "base", "spread", "scalar", "frozen", "warn"]
HOW += ["refuse", "memory", "crash", "wrong", "none", "twice", "half", "short"]
HOW += ["consume", b"new", 1]
AWKWARD = {
    "kernel": [0.0, -0.0, 0, 1, 1.0, True, np.nan, np.float32(1)],
    "inputs": [[], (), [1], [True], [1, 2], (1, 2), [1.0]],
    "k0": [[], ["a"], ("a",), ["b"], ["a", "b"], "a", [b"a"]],
    "lambda_": [True, False, 1],
    "self": [None, 1, True, 2**63],
    "result": [None, [None], [-1], [1], [True]],
}


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("repeats")) as workspace:
        for name, body in SPECS.items():
            workspace.write(f"specs/{name}.yaml", f"        name: {name}{body}")
        workspace.write("repeat_kernels.py", KERNELS)
        yield workspace.library("repeat_ops")


@contextlib.contextmanager
def as_first_call(function):
    op = function._op
    experienced, op.call = op.call, Caller(op).call
    try:
        yield
    finally:
        op.call = experienced


def takes_shortcut(call):
    """Whether a shortcut served the call without falling back on the checks."""
    seen = set()
    previous = sys.getprofile()
    sys.setprofile(lambda frame, event, _: seen.add(frame.f_code.co_qualname))
    try:
        call()
    finally:
        sys.setprofile(previous)
    return "shortcut" in seen and "Caller.call" not in seen


def draw_argument(rng, name):
    """A function that makes the argument afresh."""
    if name == "xs":
        items = rng.choices(ARRAYS[:2] * 9 + ARRAYS, k=rng.randrange(4))
        container = rng.choice([list, list, list, tuple])
        return lambda: container(item() for item in items)
    if name in ("x", "y") and rng.random() < 0.6:
        return rng.choice(ARRAYS[:2] * 3 + ARRAYS)
    value = rng.choice({"how": HOW, **AWKWARD}.get(name, LITERALS))
    return lambda: value


def arrays_in(value):
    if isinstance(value, list | tuple):
        return [array for item in value for array in arrays_in(item)]
    return [value] if isinstance(value, np.ndarray) else []


def observe(function, makers):
    """All that a caller can see of a call."""
    arguments = {name: make() for name, make in makers.items()}
    before = repr(arguments)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(**arguments)
        except (errors.OpError, KeyError) as error:
            result = type(error), str(error), type(error.__cause__)
    assert repr(arguments) == before
    outputs, inputs = arrays_in(result), arrays_in([*arguments.values()])
    pairs = [*itertools.combinations(outputs, 2), *itertools.product(outputs, inputs)]
    assert not any(a is b or np.shares_memory(a, b) for a, b in pairs)
    assert all(type(a) is np.ndarray and a.flags.writeable for a in outputs)
    assert not any(result is value for value in arguments.values() if value is not None)
    return repr(result), [(str(w.message), w.filename) for w in caught]


@pytest.mark.parametrize(
    ("name", "parameters"),
    [
        ("echo", ["x", "y", "how"]),
        ("old", ["x", "how"]),
        ("two", ["x", "how"]),
        ("many", ["xs", "how"]),
        ("ratio", ["x", "y"]),
        ("positive", ["x"]),
        ("awkward", [*AWKWARD]),
    ],
)
def test_a_repeated_call_is_like_a_first_call(ops, name, parameters):
    function, rng = getattr(ops, name), random.Random(name)
    script, makers = [], {}
    for step in range(250):
        # One argument changes at a time, so each guard meets its near misses.
        if step % 5 == 0:
            required = [p for p in parameters if p not in AWKWARD]
            makers = {p: draw_argument(rng, p) for p in required}
        changed = rng.choice(parameters)
        makers = {**makers, changed: draw_argument(rng, changed)}
        script += [(makers, False)] * rng.choice([1, 5])
        script += [(makers, True)] * (rng.random() < 0.2)

    def play(scope):
        with fresh_state():
            for makers, is_overridden in script:
                kernels = {function: lambda *_, **__: 7} if is_overridden else {}
                with override_kernels(kernels), scope():
                    yield observe(function, makers)

    expected = list(play(lambda: as_first_call(function)))
    assert list(play(contextlib.nullcontext)) == expected


@pytest.mark.parametrize(
    "call",
    [
        lambda ops: ops.echo(np.ones(2, "float32")),
        lambda ops: ops.echo(np.ones(2, "float32"), 0.0, how="view"),
        lambda ops: ops.echo([1, 2], attrs=ops.Echo.Attrs(how="same")),
        lambda ops: ops.two(np.ones(2)),
        lambda ops: ops.many([np.ones(2), np.ones(3)]),
        lambda ops: ops.ratio(np.ones(2), 0),
        lambda ops: ops.positive([1, 2]),
        lambda ops: ops.awkward(kernel=1, inputs=[1], k0=["a"], lambda_=True, self=2),
    ],
)
def test_a_repeated_call_takes_a_shortcut(ops, call):
    for _ in range(5):
        call(ops)
    assert takes_shortcut(lambda: call(ops))


def test_arguments_may_change_between_calls(ops):
    x, numbers, texts, xs = np.ones(4, "int32"), [1], ["a"], [np.ones(1)]
    y, z = np.ones(2), np.ones(2)
    for _ in range(6):
        ops.echo(x), ops.two(numbers), ops.awkward(k0=texts), ops.many(xs)
        ops.positive(x)
        ops.ratio(y, z)
    z.resize(3, refcheck=False)
    with pytest.raises(errors.InvalidArgumentError, match="must broadcast together"):
        ops.ratio(y, z)
    x[0], numbers[0], texts[0] = -1, 2, "b"
    xs.append(np.ones(1, "float32"))
    assert ops.echo(x).tolist() == [-1, 1, 1, 1]
    assert ops.two(numbers).a.tolist() == [2]
    assert b"'k0': ('b',)" in ops.awkward(k0=texts).item()
    with pytest.raises(errors.InvalidArgumentError, match="x must be positive"):
        ops.positive(x)
    with pytest.raises(errors.InvalidArgumentError, match="must be float64 like"):
        ops.many(xs)


def test_threads_keep_their_own_state_overrides_and_shapes(ops):
    barrier = threading.Barrier(4)

    def work(size):
        x = np.full(size, size, "int32")
        is_overridden = size % 2
        kernels = {ops.echo: lambda x, y, how: -x} if is_overridden else {}
        with fresh_state(), override_kernels(kernels):
            barrier.wait(30)
            for count in range(300):
                assert ops.echo(x).tolist() == [-size if is_overridden else size] * size
                assert ops.awkward().item().startswith(b"(%d," % count)
                assert np.isinf(ops.ratio(np.ones(size), 0)).all()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(1, 5)))
    finally:
        sys.setswitchinterval(interval)


def test_no_argument_result_or_scope_is_kept_alive(ops):
    references = []
    with fresh_state():
        for _ in range(6):
            x = np.ones(7, "float32")
            results = [ops.echo(x), ops.two(x), ops.many([x]), ops.awkward(self=7)]
            references += map(weakref.ref, arrays_in([x, results]))
    del x, results
    gc.collect()
    assert not any(reference() is not None for reference in references)


def test_long_text_is_not_kept_alive(ops):
    ops.echo("a")
    tracemalloc.start()
    try:
        for letter in "abc" * 5:
            ops.echo(letter * 10**6), ops.echo([letter * 10**6])
        kept, _ = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert kept < 10**6
