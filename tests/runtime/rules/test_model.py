"""The typed form of rules, and the trees in which generated code stores it."""

import pytest

from opwright.spec.expressions.formula_parser import parse_formula
from opwright_runtime import TensorInfo, infer
from opwright_runtime.model.trees import from_tree, to_tree

TREES = {
    "-n + 1.5": ("+", ("neg", "n"), 1.5),
    "x.shape[1::2]": ("slice", ("shape", "x"), 1, None, 2),
    "m is None or not a in ('N', b)": (
        "or",
        ("absent", "m"),
        ("not", ("in", "a", ("tuple", ("text", "N"), "b"))),
    ),
    "[i for i, n in enumerate(s) if n > 0]": (
        *("for", ("i", "n"), ("enumerate", "s")),
        *("i", (">", "n", 0)),
    ),
    "a[0] if c else (*a,)": ("if", "c", ("index", "a", 0), ("flatten", ("tuple", "a"))),
    "lib.f(grad(y), None, k=conj(x))[..., None]": (
        "add_axes",
        (
            *("lib", ("text", "f"), ("grad", "y"), None),
            ("keyword", ("text", "k"), ("conj", "x")),
        ),
        *("...", "None"),
    ),
}


@pytest.mark.parametrize("text", TREES)
def test_the_stored_format(text):
    assert to_tree(parse_formula(text)) == TREES[text]
    assert from_tree(TREES[text]) == parse_formula(text)


def test_expressions_are_equal_by_structure():
    assert parse_formula("(N+1)") == parse_formula("N + 1")
    assert len({*map(parse_formula, ["N * 1", "N * 1.0", "N * True"])}) == 3


def test_a_long_list_chooses_its_case_once(workspace):
    """Once for each tensor would pass the limit of a million steps."""
    workspace.write(
        "specs/Stack.yaml",
        """
        name: Stack
        inputs:
          xs:
            dtype: float32
            count: n
            shape:
              by: all(x.rank == 1 for x in xs)
              cases: {true: [2*D], false: [R, D]}
        outputs: {y: {dtype: float32, shape: [n, D]}}
        attrs: {n: {type: int}}
        """,
    )
    found = infer(
        workspace.library().stack, {"xs": [TensorInfo("float32", (6,))] * 5000}
    )
    assert found["y"].shape == (5000, 3)


def test_a_chain_of_sizes_is_solved_in_any_order(workspace):
    inputs = (
        f"  x{n}: {{dtype: bool, shape: [S{n} + S{n + 1}]}}\n" for n in range(249)
    )
    workspace.write(
        "specs/Chain.yaml",
        f"name: Chain\ninputs:\n{''.join(inputs)}  last: {{dtype: bool, shape: [S249]}}\n"
        "outputs: {y: {dtype: bool, shape: [S0, S1]}}",
    )
    given = {f"x{n}": TensorInfo("bool", (5,)) for n in range(249)}
    given["last"] = TensorInfo("bool", (2,))
    assert infer(workspace.library().chain, given)["y"].shape == (3, 2)
