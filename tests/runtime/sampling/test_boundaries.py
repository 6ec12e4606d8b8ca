"""The calls that are drawn from a signature alone."""

import pytest

from opwright_runtime.calls.overrides import op_of
from opwright_runtime.sampling.boundaries import boundary_calls
from opwright_runtime.sampling.large import large_call
from opwright_runtime.sampling.search import Search
from opwright_runtime.sampling.small import small_calls
from tests.workspace import Workspace

CHAIN = 250
SPECS = {
    "Ranked": """
        inputs:
          x: {dtype: float32, shape: [B..., D]}
          w: {dtype: float32, shape: [D], optional: true}
        outputs:
          y:
            dtype: float32
            shape:
              by: x.rank
              cases:
                2: [2]
                7: {by: D, cases: {3: [3], 100: {by: mode, cases: {a: [1], b: [4]}}}}
        attrs: {mode: {type: string, choices: [a, b]}}
    """,
    "Rows": """
        inputs: {x: {dtype: T, shape: [B..., D]}, w: {dtype: T, shape: [D]}}
        attrs:
          T: {type: dtype, choices: [floats]}
          k: {type: int, default: 1}
    """,
    "Short": """
        inputs: {x: {dtype: float32, shape: [B..., D]}}
        attrs: {k: {type: int, default: 1, maximum: 700}}
        requires: [D <= 3000000000]
    """,
}


@pytest.fixture(scope="module")
def signatures(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("boundaries")) as workspace:
        for name, text in SPECS.items():
            spec = workspace.write(f"specs/{name}.yaml", text)
            spec.write_text(f"name: {name}\n{spec.read_text()}")
        ops = workspace.library("boundary_ops")
        yield {name: op_of(getattr(ops, name)).signature for name in SPECS}


def test_each_nested_case_is_reached(signatures):
    calls = [*boundary_calls(signatures["Ranked"])]
    seen = {(c.inputs[0].ndim, c.inputs[0].shape[-1], c.attrs["mode"]) for c in calls}
    assert {rank for rank, _, _ in seen} == {2, 7}
    assert seen >= {(7, 100, "a"), (7, 100, "b")}
    assert {size for rank, size, _ in seen if rank == 7} == {3, 100}
    assert {call.inputs[1] is None for call in calls} == {False, True}


def test_the_numbers_of_another_signature_are_passed(signatures):
    calls = [*boundary_calls(signatures["Rows"], signatures["Short"])]
    assert {call.inputs[1].size for call in calls} >= {3 * 10**9, 3 * 10**9 + 1}
    assert {call.attrs["k"] for call in calls} >= {699, 700, 701}


def test_a_large_call_fills_its_room(signatures):
    search = Search("Rows", signatures["Rows"])
    call = large_call(search, None, small_calls(search, None), 2**16)
    assert (call.inputs[0].shape, call.inputs[0].dtype) == ((256, 256), "float32")


def test_the_work_for_chained_sizes_is_bounded(workspace, monkeypatch):
    from opwright_runtime.model import inference

    inputs = ["  x0: {dtype: float32, shape: [S0]}"]
    for n in range(1, CHAIN):
        inputs.append(f"  x{n}: {{dtype: float32, shape: [S{n - 1} + S{n}]}}")
    text = "\n".join(["name: Chain", "kernel: k:f", "inputs:", *inputs])
    workspace.write("specs/Chain.yaml", text)
    checks, infer = [], inference.infer
    monkeypatch.setattr(inference, "infer", lambda *a: checks.append(1) or infer(*a))
    workspace.library("chain_ops")
    assert 0 < len(checks) < CHAIN
