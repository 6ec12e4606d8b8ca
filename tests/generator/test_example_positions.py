"""A refused example points at the argument, whatever that is called."""

import pytest

SPEC = """\
name: A
inputs:
  x: {dtype: T, shape: [N]}
  lambda: {dtype: T, shape: [N]}
  x y: {dtype: int8, count: M}
attrs:
  T: {type: dtype, choices: [float32, float64]}
  M: {type: int, minimum: 1}
  in: {type: tensor, dtype: T, optional: true}
examples:
  - inputs:
      x: {dtype: float32, value: [1]}
      lambda: %(lambda)s
      x y: %(x y)s
    attrs:
      in: %(in)s
"""
LINES = {"lambda": 13, "x y": 14, "in": 16}


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("lambda", "[1, 2]"),
        ("lambda", "{dtype: float64, value: [1]}"),
        ("lambda", "[[1], []]"),
        ("lambda", "{from: nothing}"),
        ("x y", "[]"),
        ("x y", "[1, 300]"),
        ("in", "{dtype: int8, value: 1}"),
    ],
)
def test_the_line_of_the_argument_is_given(workspace, name, value):
    valid = {"lambda": "[1]", "x y": "[1]", "in": "null"}
    workspace.write("specs/a.yaml", SPEC % (valid | {name: value}))
    (line,) = workspace.run("generate").lines
    assert line.startswith(f"specs/a.yaml:{LINES[name]}:") and "bad-example" in line
