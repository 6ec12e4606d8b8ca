"""A mistake in a rule is found when the spec is read, where it was written."""

import pytest

HEAD = """\
name: F
inputs:
  x: {dtype: T, shape: [B..., N, C]}
  bias: {dtype: T, shape: [M], optional: true}
  axis: {dtype: int32, shape: []}
  xs: {dtype: T, count: n}
attrs:
  T: {type: dtype, choices: [floats]}
  n: {type: int}
  k: {type: int, optional: true}
  rate: {type: float, default: 0}
  mode: {type: string, choices: [fast, exact], default: fast}
"""


def mistakes(workspace, text):
    workspace.write("specs/F.yaml", text)
    run = workspace.run("generate", "--formatter", "none")
    assert run.status == 1 and not (workspace.root / "generated").exists()
    return [
        line.removeprefix("specs/F.yaml:") for line in run.lines if ".yaml:" in line
    ]


@pytest.mark.parametrize(
    ("condition", "column", "rule", "words"),
    [
        ("N > rat", 9, "unknown-name", "did you mean 'rate'?"),
        ('"N > rat"', 10, "unknown-name", "did you mean 'rate'?"),
        ("mode == fast", 13, "unknown-name", "in quotes"),
        ("mode == 'fats'", 13, "unknown-choice", "did you mean 'fast'?"),
        ("x.dtype in ('float32', 'flaot16')", 28, "unknown-dtype", "'float16'?"),
        ("x.ndim > 1", 5, "bad-expression", "did you mean 'rank'?"),
        ("mx(N, C) > 1", 5, "unknown-name", "did you mean 'max'?"),
        ("N % C", 5, "wrong-type", "expected a condition, got an integer"),
        ("N > x.shape", 9, "wrong-type", "got a tuple of integers"),
        ("x > 0", 5, "wrong-type", "use its .shape"),
        ("mode == 1", 5, "wrong-type", "text never equals an integer"),
        ("x.value > 0", 5, "wrong-type", "all integers"),
        ("axis.value[0] > 0", 5, "wrong-type", "expected a tuple"),
        ("xs.rank > 0", 5, "wrong-type", "for x in"),
        ("len(N) > 0", 5, "wrong-type", "len takes a tuple, got an integer"),
        ("x is None", 5, "wrong-type", "only an optional"),
        ("bias.rank == 1", 5, "unguarded-optional", "`bias is None or ...`"),
        ("k is None and k > 0", 19, "unguarded-optional", "k is optional"),
        ("k == None", 10, "bad-expression", "is None"),
        ("__import__('os').system('x')", 5, "bad-expression", "not among"),
        ("(lambda:1)() == 1", 5, "bad-expression", "not among"),
        ("N & 1 == 0", 5, "bad-expression", "not among"),
        ("x.__class__ == 1", 5, "bad-expression", "has no '__class__'"),
        ("N = 1", 5, "bad-expression", "did you mean '=='?"),
        ("N) + (C > 0", 6, "bad-expression", "cannot read"),
        ("N < 9223372036854775808", 9, "bad-expression", "64 bits"),
        ("N < 9 ** 9 ** 9", 5, "bad-expression", "64 bits"),
        ("N < 1 // 0", 5, "bad-expression", "division by zero"),
        ("all(i for s in B for i in range(10**9))", 5, "limit", "1,000,000 steps"),
        ("len(((0,) * 2000,) * 2000 + ()) > N", 5, "limit", "1,000,000 steps"),
        ("not " * 60 + "True", 205, "limit", "50 deep"),
        ("(" * 900 + "N" + ")" * 900, 5, "limit", "50 deep"),
        ("N + " * 600 + "N > 0", 5, "limit", "2,000 characters"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_condition(workspace, condition, column, rule, words):
    (line,) = mistakes(workspace, f"{HEAD}requires:\n  - {condition}\n")
    assert line.startswith(f"14:{column}: {rule} ") and words in line


def output(shape):
    return f"outputs:\n  y:\n    dtype: T\n    shape: {shape}\n"


@pytest.mark.parametrize(
    ("text", "rule", "words"),
    [
        (output("[N / 2]"), "wrong-type", "write //"),
        (output("[rate * N]"), "wrong-type", "expected an integer, got a float"),
        (output("N"), "wrong-type", "expected a tuple of integers"),
        (output("[M + 1]"), "unguarded-optional", "M comes from the optional bias"),
        (output("[S..., C]"), "unknown-name", "'S'"),
        (output("[B, C]"), "wrong-type", "got a tuple"),
        (output("[N, ...]"), "bad-shape", "name the run"),
        (output("[N, max(C, 2)]"), "bad-shape", 'quote it: "max(C, 2)"'),
        (output("[2 * s for s in B]"), "bad-shape", '"[2 * s for s in B]"'),
        (output("[s for i, s in enumerate(B)]"), "bad-shape", "quote it"),
        (output("[x.shape[0], C]"), "syntax", "quote an expression"),
        (output("{by: mode, cases: {fast: [N]}}"), "missing-case", "exact"),
        (output("{by: N > 1, cases: {true: [N]}}"), "missing-case", "false"),
        (output("{by: n, cases: {1: [N]}}"), "missing-case", "unless it has choices"),
        (output("{by: N, cases: {one: [N]}}"), "bad-case", "not an integer"),
        (output("{by: mode, case: {}}"), "unknown-key", "did you mean 'cases'?"),
        (output("[N]\n    when: N > 1"), "misplaced-key", "optional: true"),
        (output("[N]\n    mutable: true"), "misplaced-key", "for an input"),
        ("requires: [{that: min(N, C) > 0}]", "unknown-key", "put quotes"),
        ("requires: [{that: N > 0, raises: Error}]", "wrong-value", "NotFoundError"),
        ("requires: [K > 0]\ndynamic: {K: {}}", "dynamic-size", "only the kernel"),
        ("dynamic: {K: {maximum: rate}}", "wrong-type", "an integer"),
        ("let:\n  s: [2 * s for s in B]", "wrong-value", "put quotes"),
        ("let: {a: b + 1, b: a + 1}", "let-cycle", "never ends"),
        ("let: {a: k + 1}\nrequires: [a > 0]", "unguarded-optional", "in a, k is"),
        ("let: {rate: N}\nrequires: [rate > 0]", "ambiguous-name", "rename"),
        ("positional: [x, rat]", "bad-positional", "did you mean 'rate'?"),
        ("positional: [x, T]", "bad-positional", "inferred"),
        ("  a: {type: int, axis_of: y}", "unknown-name", "no input is named 'y'"),
        ("  a: {type: string, maximum: 1}", "misplaced-key", "a number or a list"),
        ("  a: {type: int, length: 1}", "misplaced-key", "a list"),
        (
            "  a: {type: int, minimum: 2, exclusive_maximum: 2}",
            "wrong-value",
            "no value",
        ),
        ("  a: {type: float, default: 1, exclusive_maximum: 1}", "bad-default", "less"),
        ("  a: {type: int, aliases: [rate]}", "bad-alias", "taken"),
        ("  a: {type: int, deprecated: true}", "misplaced-key", "leave out"),
        (
            "  a: {type: int, default: 1, deprecated: {not: x}}",
            "unknown-key",
            "'note'?",
        ),
        ("  a: {type: int, maximun: 1}", "unknown-key", "did you mean 'maximum'?"),
    ],
)
def test_a_key(workspace, text, rule, words):
    lines = mistakes(workspace, f"{HEAD}{text}\n")
    assert any(f": {rule} " in line and words in line for line in lines), lines
    assert len(lines) <= 2


@pytest.mark.parametrize(
    ("shape", "words"),
    [
        ("[D*D]", "linear in one new name"),
        ("[A + B]", "linear in one new name"),
        ("[A..., B...]", "only one run"),
        ("[A..., A]", "both one size and a run"),
        ("[x, x + 1]", "x is an input and a size"),
    ],
)
def test_an_inputs_pattern(workspace, shape, words):
    lines = mistakes(
        workspace, f"name: F\ninputs:\n  x: {{dtype: bool, shape: {shape}}}"
    )
    assert words in lines[0]


def test_no_opposite_is_suggested(workspace):
    (line,) = mistakes(workspace, "name: F\ndynamic: {K: {minimum: 1}}")
    assert "did you mean" not in line


def test_a_long_chain_of_lets_is_refused(workspace):
    lets = "".join(f"  a{i}: a{i + 1} + a{i + 1}\n" for i in range(200))
    assert "limit" in mistakes(workspace, f"name: F\nlet:\n{lets}  a200: 1")[0]


def test_an_example_is_held_to_the_rules(workspace):
    lines = mistakes(
        workspace,
        """\
        name: F
        inputs:
          x: {dtype: int32, shape: [2*D], values: {minimum: 0}}
        outputs:
          y: {dtype: int32, shape: [D]}
        requires: [D < 3]
        examples:
          - inputs: {x: [1, 2, 3]}
          - inputs: {x: [1, -2]}
          - inputs: {x: [1, 2, 3, 4, 5, 6]}
          - {inputs: {x: [1, 2]}, outputs: {y: [1, 2]}}
        """,
    )
    assert [line.partition("bad-example ")[2] for line in lines] == [
        "x must have shape [2*D], got [3]",
        "each element of x must be at least 0, got -2",
        "D < 3 doesn't hold, with D = 3 (from x)",
        "y must have shape [1], got [2]",
    ]
