"""Rules as people type them."""

import pytest

from opwright.spec.loader import read_specs

HEAD = "name: A\ninputs:\n  x: {dtype: float32, shape: [N, M], optional: true}\n"


def read(workspace, text, line_end="\n"):
    workspace.write("a.yaml", (HEAD + text).replace("\n", line_end).encode())
    specs, problems = read_specs(workspace.root / "a.yaml")
    return [*specs[0].signature.rules.trees.values()], [p.message for p in problems]


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_comment_ends_with_its_line(workspace, line_end):
    text = "requires:\n  - |\n    N > 0  # rows\n    and M > 5  # columns\n"
    assert read(workspace, text, line_end) == (
        [("and", (">", "N", 0), (">", "M", 5))],
        [],
    )


def test_a_name_keeps_the_letters_that_python_would_fold(workspace):
    text = "let: {µ: N}\nrequires: ['all(ﬁ > µ for ﬁ in (M,))']"
    loop = ("for", "ﬁ", ("tuple", "M"), (">", "ﬁ", "µ"))
    assert read(workspace, text) == ([("all", loop)], [])


def test_a_let_may_be_a_bare_bool(workspace):
    assert read(workspace, "let: {a: false}\nrequires: [a or N > 0]")[1] == []


@pytest.mark.parametrize(
    ("text", "advice"),
    [
        ("requires: [x is null]", "did you mean 'None'?"),
        ("requires: [x is not none]", "did you mean 'None'?"),
        ("requires: [N ≥ 1]", "did you mean '>='?"),
        ("requires: N > 0", "start each condition with '- ', on a line of its own"),
        ("dynamic: {K: N}", "write {maximum: N}"),
        ("let: {a: .inf}", "this number doesn't fit in 64 bits"),
    ],
)
def test_advice(workspace, text, advice):
    (message,) = read(workspace, text)[1]
    assert message.endswith(advice)
