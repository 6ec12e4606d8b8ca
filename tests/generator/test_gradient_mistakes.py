"""A mistake in a gradient formula is found when the spec is read, where it was written."""

import pytest

HEAD = """\
name: F
inputs:
  x: {dtype: T, shape: [B..., D]}
  weight: {dtype: T, shape: [D]}
  bias: {dtype: T, shape: [D], optional: true}
  index: {dtype: int32, shape: []}
  xs: {dtype: T, count: n}
outputs:
  y: {dtype: T, shape: [B..., D]}
  best: {dtype: int64}
attrs:
  T: {type: dtype, choices: [floats]}
  n: {type: int}
  epsilon: {type: float, default: 0}
gradient:
"""
LINE = HEAD.count("\n") + 1
F_GRAD = """\
name: FGrad
inputs:
  dy: {dtype: float32}
  x: {dtype: float32, python_name: input}
  bias: {dtype: float32, optional: true}
outputs:
  dx: {dtype: float32}
  dweight: {dtype: float32}
attrs:
  epsilon: {type: float, default: 0}
  mode: {type: string, choices: [fast, exact], default: fast}
"""


def mistakes(workspace, text):
    workspace.write("specs/F.yaml", text)
    workspace.write("specs/FGrad.yaml", F_GRAD)
    workspace.write(
        "specs/Bump.yaml", "name: Bump\ninputs: {x: {dtype: float32, mutable: true}}"
    )
    run = workspace.run("check")
    found = [line.removeprefix("specs/") for line in run.lines if ".yaml:" in line]
    assert run.status == any("no-grad" not in line for line in found), run.output
    return found


@pytest.mark.parametrize(
    ("entry", "at", "rule", "words"),
    [
        ("wieght: grad(y)", "wieght", "bad-gradient-key", "did you mean 'weight'?"),
        ("index: grad(y)", "index", "bad-gradient-key", "holds no floats"),
        ("x, x: grad(y)", "x, x", "bad-gradient-key", "has a formula already"),
        ("x: grad(y) * wieght", "wieght", "unknown-name", "did you mean 'weight'?"),
        ("x: grad(weight)", "weight", "unknown-name", "the outputs are y, best"),
        ("x: grad(best)", "best", "wrong-type", "holds no floats"),
        ("x: grad(y + y)", "y + y", "bad-expression", "the name of an output"),
        ("x: grad(y, x)", "grad", "bad-expression", "takes one argument"),
        ("x: gard(y)", "gard", "unknown-name", "did you mean 'grad'?"),
        ("x: exp(grad(y))", "exp", "unknown-name", "write lib.exp(...)"),
        ("x: np.exp(grad(y))", "np", "bad-expression", "as in lib.exp(...)"),
        ("x: grad(y) ** 2", "grad", "wrong-type", "but no **"),
        ("x: grad(y) @ weight", "grad", "bad-expression", "what a formula can use"),
        ("x: grad(y) * x.shape", "x.shape", "wrong-type", "a tensor or a number"),
        ("x: grad(y) * (weight > 0)", "weight", "wrong-type", "got a tensor"),
        ("x: grad(y) * bias", "bias", "unguarded-optional", "bias is optional"),
        ("x: epsilon", "epsilon", "wrong-type", "must be a tensor, got a float"),
        ("xs: grad(y)", "grad", "wrong-type", "must be a tuple of tensors"),
        ("x, weight: grad(y)", "grad", "wrong-type", "names 2 inputs"),
        ("x, weight, bias: lib.f_grad(grad(y), x)", "lib", "wrong-type", "2 results"),
        ("x: lib.fgrad(grad(y), x)", "fgrad", "unknown-function", "mean 'f_grad'?"),
        ("x: lib.f_grad(grad(y))", "f_grad", "bad-call", "needs input"),
        (
            "x: lib.f_grad(grad(y), x, x, 0.5)",
            "0.5",
            "bad-call",
            "only dy, input, bias",
        ),
        ("x: lib.f_grad(grad(y), x, epsilom=1)", "epsilom", "bad-call", "'epsilon'?"),
        ("x: lib.f_grad(grad(y), x, dy=x)", "dy", "bad-call", "gets dy twice"),
        ("x: lib.f_grad(grad(y), None)", "None", "wrong-type", "is not optional"),
        ("x: lib.f_grad(grad(y), bias)", "bias", "unguarded-optional", "is optional"),
        ("x: lib.f_grad(grad(y), xs)", "xs", "wrong-type", "must be a tensor"),
        ("x: lib.f_grad(y, x, epsilon=weight)", "weight", "wrong-type", "be a float"),
        ("x: lib.f_grad(y, x, mode='fats')", "'fats", "unknown-choice", "'fast'?"),
        ("x: lib.f_grad(grad(y), x) * 2", "lib", "wrong-type", "tuple"),
        ("x: lib.bump(grad(y))", "bump", "bad-call", "changes its input"),
        ("xs: [grad(y) for x in xs]", "[", "wrong-value", "put quotes around"),
    ],
)
def test_a_mistake_is_reported_where_it_is(workspace, entry, at, rule, words):
    (line,) = mistakes(workspace, f"{HEAD}  {entry}\n")
    assert line.startswith(f"F.yaml:{LINE}:{entry.index(at) + 3}:"), line
    assert rule in line and words in line, line


@pytest.mark.parametrize(
    "entry",
    [
        "x,weight: lib.f_grad(grad(y), input=x, bias=bias, epsilon=2 * epsilon)",
        "x: lib.f_grad(grad(y), x, None)",
        "weight: lib.f_grad(grad(y), [1, 2])[1] / D",
        "bias: grad(y) * bias",
        "x: grad(y) * (1 if bias is None else 2) + (0 if bias is None else bias)",
        'xs: "[conj(x) * grad(y) for x in xs]"',
        "x: grad(y)\n  weight: 0",
    ],
)
def test_a_sound_formula_passes(workspace, entry):
    assert not mistakes(workspace, f"{HEAD}  {entry}\n")


def test_a_key_that_yaml_splits(workspace):
    text = HEAD.rstrip() + " {x, weight: grad(y)}"
    (line,) = mistakes(workspace, text)
    assert "x has no formula" in line and "quotes" in line


def test_a_formula_without_grad_draws_a_warning(workspace):
    (line,) = mistakes(workspace, f"{HEAD}  x: y\n")
    assert "no-grad" in line
    assert not mistakes(workspace, f"{HEAD}  x: 0\n")


def test_only_a_mutable_input_has_a_gradient_to_read(workspace):
    text = HEAD.replace("[B..., D]}", "[B..., D], mutable: true}", 1)
    assert not mistakes(workspace, f"{text}  x: grad(y) + grad(x)\n")
    (line,) = mistakes(workspace, f"{HEAD}  x: grad(y) + grad(x)\n")
    assert "no output is named 'x'" in line


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("grad(y)[0]", "only :, ... and None can index a tensor"),
        ("grad(y)[1:]", "only :, ... and None can index a tensor"),
        ("grad(y)[0, None]", "only :, ... and None can index a tensor"),
        ("grad(y)[..., None, ...]", "only one ..."),
        ("grad(y) * weight[:, :]", "a tensor of rank 1 has too few axes"),
        ("grad(y) * x.shape[None]", "expected a tensor"),
    ],
)
def test_indexing_only_adds_axes(workspace, formula, message):
    (line,) = mistakes(workspace, f'{HEAD}  x: "{formula}"\n')
    assert message in line


def test_formulas_merge_by_key(workspace):
    base = f"{HEAD}  x, weight: lib.f_grad(grad(y), x)\n  bias: grad(y)\n"
    workspace.write("specs/G.yaml", "name: G\nextends: F\ngradient:\n  x: grad(y)\n")
    (line,) = mistakes(workspace, base)
    assert line.startswith("G.yaml:4:3") and "`x, weight: null`" in line
    text = "name: G\nextends: F\ngradient:\n  x, weight: null\n  x: -grad(y)\n"
    workspace.write("specs/G.yaml", text)
    workspace.generate()
    page = (workspace.root / "generated/docs/G.md").read_text()
    assert "| `bias` | `grad(y)` |\n| `x` | `-grad(y)` |\n" in page
    assert "only `y` is differentiable" in page and "f_grad" not in page
