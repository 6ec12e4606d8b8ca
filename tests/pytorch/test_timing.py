"""`opwright bench` on kernels that take tensors."""

import sys
import types

import pytest

from opwright.bench.project import subject_of
from opwright.config import Config
from opwright.spec.loader import load_specs
from opwright_runtime.timing import Suite, kernels, trials
from tests.pytorch.libraries import library

torch = pytest.importorskip("torch")

SPEC = """
name: Neg
inputs: {x: {dtype: bfloat16, shape: [N]}}
outputs: {y: {dtype: bfloat16, shape: [N]}}
kernel: torch:neg
arrays: torch
backends:
  gpu: {kernel: "torch:neg", arrays: torch, device: hpu}
  aten: {torch_op: "aten::neg"}
  plain: {kernel: "numpy:negative"}
benchmarks: [{N: 3000}]
"""


@pytest.fixture(scope="module")
def suite(tmp_path_factory):
    folder = tmp_path_factory.mktemp("timing")
    with library(folder, "timed", SPEC, ""):
        (spec,) = load_specs(folder / "specs")
        arguments = subject_of(spec, Config(folder)).arguments
        yield Suite(sys.modules["timed"].Neg._op, *arguments)


@pytest.fixture
def measure(suite, monkeypatch):
    monkeypatch.setattr(trials, "MOST_SAMPLES", trials.FEWEST_SAMPLES)

    def measure(kernel):
        monkeypatch.setitem(sys.modules, "tried", types.SimpleNamespace(kernel=kernel))
        return suite.measure(0, "tried:kernel", "reference", "torch")

    return measure


@pytest.mark.parametrize("name", ["reference", "aten", "plain"])
def test_each_kind_of_back_end_is_timed(suite, name):
    found = suite.measure(0, name, None if name == "reference" else "reference")
    assert found["status"] == "timed", found


def test_a_back_end_needs_its_device_or_a_stand_in(suite, monkeypatch):
    reason = suite.measure(0, "gpu", "reference")["reason"]
    assert reason == "this machine has no hpu device"
    monkeypatch.setenv("OPWRIGHT_TEST_DEVICE", "cpu")
    assert suite.measure(0, "gpu", "reference")["device"] == "cpu"


def test_the_clock_stops_when_the_device_is_done(measure, monkeypatch):
    """The CPU stands in for a GPU: work is queued, and done only by `synchronize`."""
    now, queue = [0.0], []

    def synchronize():
        while queue:
            queue.pop()()
            now[0] += 7

    def kernel(x):
        y = torch.zeros_like(x)
        queue.append(lambda: torch.neg(x, out=y))
        return y

    monkeypatch.setenv("OPWRIGHT_TEST_DEVICE", "cpu")
    monkeypatch.setattr(torch.cpu, "synchronize", synchronize)
    monkeypatch.setattr(kernels, "perf_counter", lambda: now[0])
    assert measure(kernel)["seconds"] == 7


class Lazy(torch.Tensor):
    pass


KNOWN, BUFFER = {}, torch.empty(3000, dtype=torch.bfloat16)


@pytest.mark.parametrize(
    "kernel, reason",
    [
        (lambda x: KNOWN.setdefault(x.data_ptr(), -x).clone(), "changed in place"),
        (lambda x: x.neg_(), "it changed its input x"),
        (lambda x: BUFFER.to(x.device).copy_(-x), "the memory of an earlier result"),
        (lambda x: (-x).as_subclass(Lazy), "got a Lazy"),
        (lambda x: x.to("meta"), "plain torch arrays"),
    ],
)
def test_a_cheat_gets_no_time(measure, monkeypatch, kernel, reason):
    monkeypatch.setenv("OPWRIGHT_TEST_DEVICE", "cpu")
    found = measure(kernel)
    assert found["status"] == "wrong" and reason in found["reason"], found
