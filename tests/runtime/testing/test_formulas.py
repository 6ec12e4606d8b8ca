"""The generated tests pass a right gradient formula, and fail a wrong one."""

from unittest import SkipTest

import pytest

from tests.runtime.testing.libraries import generate, module_of
from tests.workspace import Workspace

SCALED = """
    inputs:
      x: {dtype: T, shape: [B..., D]}
      weight: {dtype: T, shape: [D]}
      bias: {dtype: T, shape: [D], optional: true}
    outputs: {y: {dtype: T, shape: [B..., D]}}
    attrs:
      T: {type: dtype, choices: [floats, complex64, complex128]}
      twice: {type: bool, default: false}
    let: {factor: 2 if twice else 1}
    gradient:
      x: X
      weight: WEIGHT
      bias: BIAS
"""
RIGHT = {
    "X": "grad(y) * conj(weight) * factor",
    "WEIGHT": "grad(y) * conj(x) * factor",
    "BIAS": "grad(y)",
}
WRONG = {
    "Sign": {"BIAS": "-grad(y)"},
    "Near": {"X": "grad(y) * conj(weight) * factor * 1.001"},
    "Flag": {"X": "grad(y) * conj(weight)"},
    "Real": {"WEIGHT": "grad(y) * x * factor"},
    "Zero": {"WEIGHT": "0"},
    "Rank": {"BIAS": "grad(y) if x.rank < 3 else grad(y) / 2"},
}
COARSE = """
    inputs: {x: {dtype: float16, shape: [N]}}
    outputs: {y: {dtype: float16, shape: [N]}}
    gradient: {x: grad(y)}
"""


def scaled(formulas):
    text = SCALED
    for key, formula in {**RIGHT, **formulas}.items():
        text = text.replace(f": {key}\n", f": {formula}\n")
    return text


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    specs = {
        name: scaled(formulas) for name, formulas in {"Right": {}, **WRONG}.items()
    }
    kernels = (
        "def scaled(x, weight, bias, twice):\n"
        "    return x * weight * (1 + twice) + (0 if bias is None else bias)\n"
        "def coarse(x): return x + 0\n"
    ) + "".join(f"{name.lower()} = scaled\n" for name in specs)
    with Workspace(tmp_path_factory.mktemp("formulas")) as workspace:
        generate(workspace, {**specs, "Coarse": COARSE}, kernels)
        yield workspace


def test_a_right_formula_passes(workspace):
    assert module_of(workspace, "Right")["test_gradients"]() is None


@pytest.mark.parametrize("name", WRONG)
def test_a_wrong_formula_fails_with_a_call_to_paste(workspace, name):
    (wrong,) = WRONG[name]
    with pytest.raises(AssertionError) as raised:
        module_of(workspace, name)["test_gradients"]()
    cause, program = str(raised.value).split("\n\n")
    assert f"the gradient formula for {wrong.lower()} is wrong" in cause
    exec(program, {})


def test_a_formula_that_cannot_be_judged_is_skipped_by_name(workspace):
    with pytest.raises(SkipTest, match="judge the formula for x"):
        module_of(workspace, "Coarse")["test_gradients"]()
