"""Kernels that are right get a time, and those that only look right or fast don't."""

import sys
import types

import numpy as np
import pytest

from opwright.bench.project import subject_of
from opwright.config import Config
from opwright.spec.loader import load_specs
from opwright_runtime.timing import Suite, kernels, suite, trials
from tests.runtime.testing.libraries import generate
from tests.workspace import Workspace

SPECS = {
    "Scale": """
        inputs:
          x: {dtype: T, shape: [B..., D]}
          w: {dtype: T, shape: [D]}
        outputs: {y: {dtype: T, shape: x.shape}}
        attrs: {FLOATS}
        benchmarks: [{B: [2, 4], D: 1100}, {B: 1024, D: 1024}]""",
    "Softmax": """
        inputs: {x: {dtype: bfloat16, shape: [N]}}
        outputs: {y: {dtype: bfloat16, shape: [N]}}
        benchmarks: [{N: 20000}]""",
    "Total": """
        inputs: {x: {dtype: T, shape: [N]}}
        outputs: {y: {dtype: T, shape: []}}
        attrs: {T: {type: dtype, choices: [float32, int64]}}
        benchmarks: [{N: 5000}, {N: 5000, T: int64}]""",
    "Best": """
        inputs: {x: {dtype: bfloat16, shape: [N, D]}}
        outputs: {y: {dtype: int64, shape: [N]}}
        benchmarks: [{N: 8, D: 2000}]""",
    "Copy": """
        inputs: {x: {dtype: float32, shape: [N]}}
        outputs: {y: {dtype: float32, shape: [N]}}
        benchmarks: [{N: 100000}]""",
    "Update": """
        inputs: {x: {dtype: float32, shape: [N], mutable: true}}
        outputs:
          y: {dtype: float32, shape: []}
          old: {dtype: float32, shape: [N], saved: true}
        private: true
        benchmarks: [{N: 300}]""",
    "Drop": """
        inputs: {x: {dtype: float32, shape: [N]}}
        outputs: {y: {dtype: float32, shape: [N]}}
        random: true
        benchmarks: [{N: 3000}]""",
    "Find": """
        inputs:
          edges: {dtype: float32, shape: [E], values: {sorted: true, minimum: 0}}
          ids: {dtype: int64, shape: [N], values: {minimum: 0, maximum: E - 1, unique: true}}
        outputs: {y: {dtype: float32, shape: [N]}}
        benchmarks: [{E: 9000, N: 5000}]""",
    "Open": """
        inputs:
          x: {dtype: T, shape: [..., D]}
          z: {dtype: T, shape: [..., D]}
        outputs: {y: {dtype: T, shape: [..., D]}}
        attrs: {FLOATS}
        backends:
          half: {kernel: "drawn_kernels:open", when: x.dtype == 'float16'}
          absent: {kernel: "not_installed:open"}""",
}
KERNELS = """
    import numpy as np
    def scale(x, w): return x * w
    def softmax(x):
        y = np.exp(x.astype("f"))
        return (y / y.sum()).astype(x.dtype)
    def total(x): return x.sum()
    def best(x): return x.astype("f").argmax(-1)
    def copy(x): return x.copy()
    def update(x):
        old = x.copy()
        x *= 2
        return old.max(), old
    def drop(context, x):
        return x * 2 * (np.random.default_rng(context.seed).random(x.shape) < 0.5)
    def find(edges, ids):
        assert (np.diff(edges) >= 0).all() and edges.min() >= 0
        assert len(set(ids.tolist())) == len(ids)
        return edges[ids]
    def open(x, z): return x + z
"""


@pytest.fixture(scope="module")
def suite_of(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("timing")) as workspace:
        ops = generate(workspace, SPECS, KERNELS)
        specs = {spec.op.name: spec for spec in load_specs(workspace.root / "specs")}

        def suite_of(name):
            arguments = subject_of(specs[name], Config(workspace.root)).arguments
            return Suite(ops.dialect.node_class(name)._op, *arguments)

        yield suite_of


@pytest.fixture
def measure(suite_of, monkeypatch):
    monkeypatch.setattr(trials, "MOST_SAMPLES", trials.FEWEST_SAMPLES)

    def measure(op, kernel, key=0):
        monkeypatch.setitem(sys.modules, "tried", types.SimpleNamespace(kernel=kernel))
        return suite_of(op).measure(key, "tried:kernel", "reference")

    return measure


@pytest.fixture
def clock(monkeypatch):
    """Stands still, but for what a test adds and a nanosecond for each reading."""
    now = [0.0]

    def read():
        now[0] += 1e-9
        return now[0]

    monkeypatch.setattr(kernels, "perf_counter", read)
    return now


def cached(key, compute=np.multiply):
    known = {}

    def kernel(*inputs):
        if key(*inputs) not in known:
            known[key(*inputs)] = compute(*inputs)
        return known[key(*inputs)].copy()

    return kernel


def right_at_first(count):
    calls = []

    def kernel(x, w):
        calls.append(1)
        return x * w if len(calls) <= count else x.copy()

    return kernel


def with_buffers(count):
    buffers = [np.empty((2, 4, 1100), "f") for _ in range(count)]

    def kernel(x, w):
        buffers.append(buffers.pop(0))
        return np.multiply(x, w, out=buffers[-1])

    return kernel


def first_block(x, w):
    y = x * w
    y[..., 1024:] = 0
    return y


def in_place(x, w):
    x *= w
    return x.copy()


class Lazy:
    def __init__(self, *inputs):
        self.inputs = inputs

    def __array__(self, dtype=None, copy=None):
        return np.multiply(*self.inputs)


CHEATS = {
    "a tail left out": (first_block, "y[0, 0, 1024] is 0.0, not"),
    "cache by id": (cached(lambda x, w: id(x)), "changed in place"),
    "cache by pointer": (cached(lambda x, w: x.ctypes.data), "changed in place"),
    "cache by shape": (cached(lambda x, w: x.shape), "changed in place"),
    "cache by one input": (cached(lambda x, w: x.tobytes()), "a part of w changed"),
    "cache by the ends": (cached(lambda x, w: (x.flat[0], w[-1])), "a part of x"),
    "right once": (right_at_first(1), "when the call is repeated"),
    "right until it is timed": (right_at_first(6), "on a later call"),
    "changes an input": (in_place, "it changed its input x"),
    "a kept buffer": (with_buffers(1), "the memory of an earlier result"),
    "a ring of buffers": (with_buffers(3), "the memory of an earlier result"),
    "a lazy object": (Lazy, "got a Lazy"),
    "a subclass": (lambda x, w: (x * w).view(np.recarray), "got a recarray"),
    "nothing written": (lambda x, w: np.empty_like(x), "as from the reference"),
    "another dtype": (lambda x, w: x * w.astype("d"), "must return float32 for y"),
    "an error": (lambda x, w: 1 / 0, "it raised ZeroDivisionError"),
}


@pytest.mark.parametrize("cheat", CHEATS)
def test_a_cheat_gets_no_time(measure, cheat):
    kernel, reason = CHEATS[cheat]
    found = measure("Scale", kernel)
    assert found.keys() == {"status", "reason"} and found["status"] == "wrong"
    assert reason in found["reason"]


def test_a_cache_by_content_saves_no_time(measure, clock):
    def slowly(x, w):
        clock[0] += 4
        return x * w

    found = measure("Scale", cached(lambda x, w: x.tobytes() + w.tobytes(), slowly))
    assert found["seconds"] == pytest.approx(4)
    assert found["bytes_per_second"] == pytest.approx((8 + 1 + 8) * 1100 * 4 / 4)


def test_a_result_that_is_written_later_is_wrong(measure, monkeypatch):
    """The reference's run stands for the moment at which a thread finishes."""
    pending = []

    def kernel(x, w):
        pending.append((np.zeros_like(x), x * w))
        return pending[-1][0]

    def reference(x, w):
        np.copyto(*pending.pop())
        return x * w

    monkeypatch.setattr("drawn_kernels.scale", reference)
    assert "changed after it had returned" in measure("Scale", kernel)["reason"]


def test_the_copy_of_a_view_is_timed(measure, clock, monkeypatch):
    def clone(_, array):
        clock[0] += 3
        return array.copy()

    monkeypatch.setattr("opwright_runtime.timing.devices.Device.clone", clone)
    assert measure("Copy", lambda x: x[:])["seconds"] == pytest.approx(3)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux counts such memory")
def test_peak_memory_includes_what_python_did_not_allocate(measure):
    import mmap

    def kernel(x):
        with mmap.mmap(-1, 16_000_000) as scratch:
            scratch[::4096] = bytes(len(range(0, 16_000_000, 4096)))
        return x.copy()

    assert 15e6 < measure("Copy", kernel)["peak_bytes"] < 24e6
    assert 400_000 <= measure("Copy", lambda x: x.copy())["peak_bytes"] < 5e6


def softmax(x):
    y = np.exp(x.astype("d") - 3)
    return (y / y.sum()).astype(x.dtype)


def update(x, factor=2, saved=1):
    old = x.copy()
    x *= factor
    return old.max(), old * saved


def drop(context, x, scale=2, seed=None, shift=0):
    rng = np.random.RandomState((context.seed if seed is None else seed) % 2**32)
    return np.roll(x, shift) * scale * (rng.rand(len(x)) < 0.5)


@pytest.mark.parametrize(
    "op, kernel",
    [
        ("Scale", lambda x, w: (x.astype("d") * w).astype("f")),
        ("Softmax", softmax),
        ("Total", lambda x: np.cumsum(x)[-1]),
        ("Update", update),
        ("Drop", drop),
        ("Find", lambda edges, ids: edges.take(ids)),
    ],
)
def test_a_right_kernel_is_timed(measure, op, kernel):
    found = measure(op, kernel)
    assert found["status"] == "timed" and found["seconds"] > 0, found


@pytest.mark.parametrize(
    "op, key, kernel, reason",
    [
        ("Softmax", 0, np.zeros_like, "y["),  # all shares are below the tolerance
        ("Best", 0, lambda x: np.zeros(8, "int64"), "y["),  # each row has near ties
        ("Total", 0, lambda x: np.float32(0), "y is 0.0"),
        ("Total", 1, cached(len, np.sum), "y is"),
        ("Update", 0, lambda x: update(x, factor=1), "the input x["),
        ("Update", 0, lambda x: update(x, saved=0), "old["),
        ("Drop", 0, lambda c, x: drop(c, x, scale=1), "over 40 seeds"),
        ("Drop", 0, lambda c, x: drop(c, x, shift=1), "the distance of y"),
        ("Drop", 0, lambda c, x: drop(c, x, seed=1), "another seed gave the same"),
    ],
)
def test_a_wrong_kernel_is_not(measure, op, key, kernel, reason):
    found = measure(op, kernel, key)
    assert found["status"] == "wrong" and reason in found["reason"], found


def test_a_random_kernel_that_stops_working_is_wrong(measure):
    calls = []

    def kernel(context, x):
        calls.append(context.seed)
        return drop(context, x, scale=2 if context.seed in calls[:8] else 1)

    assert measure("Drop", kernel)["status"] == "wrong"


def test_without_benchmarks_each_when_gets_a_large_call(suite_of, monkeypatch):
    monkeypatch.setattr(suite, "DRAWN_SIZES", (2**14,))
    drawn = suite_of("Open")
    plain, half = drawn.keys()
    for key, dtype in ((plain, "float32"), (half, "float16")):
        x, z = drawn._call(key)[1].arrays
        assert x.dtype == dtype and x.shape == z.shape and x.size >= 2**12
    reasons = [
        drawn.measure(plain, k, "reference")["reason"] for k in ("half", "absent")
    ]
    assert reasons[0] == "it needs x.dtype == 'float16'"
    assert "No module named 'not_installed'" in reasons[1]
    assert drawn.measure(half, "half", "reference")["status"] == "timed"


def test_a_call_that_memory_cannot_hold_is_refused(suite_of, monkeypatch):
    monkeypatch.setattr(suite, "installed_memory", lambda: 50_000_000)
    assert "this machine has 0.1 GB" in suite_of("Scale").describe(1)["reason"]
