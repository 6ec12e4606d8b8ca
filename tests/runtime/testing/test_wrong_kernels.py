"""Bugs of tiled kernels, each planted beside a right reference. No `tests` key helps."""

import re
import subprocess
import sys

import pytest

from tests.runtime.testing.libraries import failures, generate, module_of
from tests.workspace import Workspace

HALVES = "T: {type: dtype, choices: [float16, float32]}"
ROWS = f"""
inputs: {{x: {{dtype: T, shape: [N, D]}}}}
outputs: {{y: {{dtype: T, shape: x.shape}}}}
attrs: {{{HALVES}}}
requires: [D > 0]
"""
SUMS = ROWS.replace("x.shape", "[D]")
RANDOM = ROWS.replace(
    "attrs: {",
    "random: true\nattrs: {p: {type: float, default: 0.5, minimum: 0, exclusive_maximum: 1}, ",
)
PICK = """
inputs:
  x: {dtype: float32, shape: [N, V]}
  at: {dtype: int64, shape: [N], values: {minimum: 0, maximum: V - 1, also: ignored}}
outputs: {y: {dtype: float32, shape: [N]}}
attrs: {ignored: {type: int, default: -100}}
"""
OPTIONS = """
inputs: {x: {dtype: T, shape: [N]}, w: {dtype: T, shape: [N], optional: true}}
outputs: {y: {dtype: T, shape: [N]}}
attrs:
  FLOATS
  mode: {type: string, choices: [a, b, c], default: a}
  flag: {type: bool, default: false}
  shift: {type: int, default: 0}
"""
# The spec, its reference, and a back end that is wrong.
BACKENDS = {
    "Tail": (ROWS, "softmax", "zeros_past_4096"),
    "Padding": (ROWS, "softmax", "maximum_with_zero"),
    "Masked": (ROWS, "softmax", "multiplies_a_mask_by_zero"),
    "FullBlock": (ROWS, "softmax", "skips_a_full_last_block"),
    "Remainder": (SUMS, "total", "drops_rows_past_a_block"),
    "HalfSum": (SUMS, "total", "sums_in_its_dtype"),
    "Ignored": (PICK, "pick", "picks_an_ignored_row"),
    "LastIndex": (PICK, "pick", "misses_the_last_index"),
    "Triple": (OPTIONS, "shifted", "forgets_the_shift"),
    "Stated": (ROWS + "tests: {sizes: {D: [5120]}}\n", "softmax", "fails_at_5120"),
    "Unscaled": (RANDOM, "dropout", "forgets_to_rescale"),
    "SameMask": (RANDOM, "dropout", "repeats_its_mask"),
}
NORM = f"""
inputs: {{x: {{dtype: T, shape: [N, D]}}}}
outputs:
  y: {{dtype: T, shape: [N, D]}}
  r: {{dtype: float32, shape: [N], saved: true}}
attrs: {{{HALVES}}}
requires: [D > 0]
"""
NORM_GRAD = f"""
inputs:
  g: {{dtype: T, shape: [N, D]}}
  x: {{dtype: T, shape: [N, D]}}
  r: {{dtype: float32, shape: [N]}}
outputs: {{dx: {{dtype: T, shape: [N, D]}}}}
attrs: {{{HALVES}}}
requires: [D > 0]
private: true
"""
DOUBLED = """
inputs: {x: {dtype: float64, shape: [N], mutable: true}}
outputs: {y: {dtype: float64, shape: [N]}}
"""


def backed(text, name):
    return f"{text}backends: {{fast: {{kernel: 'drawn_kernels:{name}'}}}}\n"


SPECS = {
    **{name: backed(text, wrong) for name, (text, _, wrong) in BACKENDS.items()},
    "Dropout": backed(RANDOM, "dropout_by_other_numbers")
    + "gradient: {x: 'lib.dropout(grad(y), p=p)'}",
    "Mismatch": backed(RANDOM, "dropout_by_other_numbers")
    + "gradient: {x: 'lib.plain_dropout(grad(y), p=p)'}",
    "PlainDropout": RANDOM,
    "Seedless": RANDOM,
    "ByAddress": RANDOM,
    "Redrawn": RANDOM + "gradient: {x: 'lib.redrawn(grad(y), p=p)'}",
    "Scrambled": RANDOM,
    "Unseeded": RANDOM,
    "Relu": backed(ROWS, "relu_by_product"),
    "Softmax": ROWS + "independent: [N]",
    "Total": SUMS + "independent: [N, D]",
    "Columns": ROWS + "independent: [D]",
    "Mean": SUMS + "independent: [N]",
    "Norm": NORM + "gradient: {x: 'lib.norm_grad(grad(y), x, r)'}",
    "NormGrad": backed(NORM_GRAD, "recomputes_r"),
    "Cut": NORM + "gradient: {x: 'lib.cut_grad(grad(y), x, r)'}",
    "CutGrad": NORM_GRAD,
    "Doubled": DOUBLED + "gradient: {x: 2 * grad(x) + grad(y) * x}",
    "Halved": DOUBLED + "gradient: {x: grad(x) + grad(y) * x}",
    "Ordered": """
        inputs:
          x: {dtype: float32, shape: [N], values: {sorted: true}}
          at: {dtype: int32, shape: [M], values: {unique: true, minimum: 0, maximum: N - 1}}
        outputs: {y: {dtype: float32, shape: [M]}}
    """,
    "Fussy": ROWS + "examples: [{inputs: {x: [[1.0, 1]]}, outputs: {y: [[1, 1]]}}]",
    "Choosy": ROWS,
    "Absent": backed(ROWS, "x").replace("drawn_kernels", "needs_more"),
    "Dies": ROWS,
}
KERNELS = """
import os
import numpy as np
from opwright_runtime import errors

def softmax(x, least=-np.inf):
    e = np.exp(x - x.astype("f4").max(-1, keepdims=True, initial=least))
    return (e / e.sum(-1, keepdims=True)).astype(x.dtype)
maximum_with_zero = lambda x: softmax(x, 0)
multiplies_a_mask_by_zero = lambda x: softmax(x) + 0 * x
relu = lambda x: np.maximum(x, 0)
relu_by_product = lambda x: x * (x > 0)
def zeros_past_4096(x):
    return softmax(x) * (np.arange(x.shape[1]) < 4096)
def skips_a_full_last_block(x):
    return softmax(x) * (x.shape[1] % 128 > 0)
fails_at_5120 = lambda x: softmax(x) * (x.shape[1] != 5120)
columns = absent = softmax

total = lambda x: x.sum(0, "f8").astype(x.dtype)
mean = lambda x: (x.sum(0, "f8") / max(len(x), 1)).astype(x.dtype)
drops_rows_past_a_block = lambda x: total(x[: len(x) // 1024 * 1024 or None])
sums_in_its_dtype = lambda x: np.add.accumulate(x, 0, x.dtype)[-1] if len(x) else total(x)

def pick(x, at, *, ignored):
    return np.array([0 if i == ignored else row[i] for row, i in zip(x, at)], "f4")
def picks_an_ignored_row(x, at, *, ignored):
    return np.array([row[i % len(row)] if len(row) else 0 for row, i in zip(x, at)], "f4")
def misses_the_last_index(x, at, *, ignored):
    return pick(x, np.where(at == 1024, 1023, at), ignored=ignored)

def shifted(x, w, *, mode, flag, shift):
    return (x.astype("f8") + shift).astype(x.dtype)
def forgets_the_shift(x, w, *, mode, flag, shift):
    is_lost = mode == "c" and x.dtype == "float16"
    return shifted(x, w, mode=mode, flag=flag, shift=0 if is_lost else shift)

def dropped(x, p, numbers):
    return (x.astype("f4") * (numbers >= p) / (1 - p)).astype(x.dtype)
uniform = lambda seed, shape: np.random.default_rng(seed).random(shape)
dropout = mismatch = plaindropout = lambda c, x, *, p: dropped(x, p, uniform(c.seed, x.shape))
dropout_by_other_numbers = lambda c, x, *, p: dropout_by(c.seed + 1, x, p)
dropout_by = lambda seed, x, p: dropped(x, p, uniform(seed, x.shape))
forgets_to_rescale = lambda c, x, *, p: x * (uniform(c.seed + 1, x.shape) >= p)
repeats_its_mask = lambda c, x, *, p: dropped(x, p, np.resize(uniform(c.seed, 1024), x.shape))
def byaddress(c, x, *, p):
    numbers = uniform(c.seed, x.size).reshape(x.shape, order="CF"[np.isfortran(x)])
    return dropped(x, p, numbers)
redrawn = byaddress
scrambled = lambda c, x, *, p: dropout_by(c.seed, x.ravel("K").reshape(x.shape), p)
seedless = lambda c, x, *, p: dropout_by(0, x, p)
unseeded = lambda c, x, *, p: dropout_by(None, x, p)

def norm(x):
    r = ((x.astype("f8") ** 2).mean(-1) + 1) ** -0.5
    return (x * r[:, None]).astype(x.dtype), r.astype("f4")
def normgrad(g, x, r):
    y = x * r[:, None].astype("f8")
    return (r[:, None] * (g - y * (g * y).mean(-1, keepdims=True))).astype(x.dtype)
recomputes_r = lambda g, x, r: normgrad(g, x, norm(x)[1])
cut = norm
cutgrad = lambda g, x, r: normgrad(g, x, r) * (np.arange(x.shape[1]) < 1024)

def doubled(x):
    y = x * x
    x *= 2
    return y
halved = doubled

def ordered(x, at):
    assert (np.diff(x) >= 0).all() and len(set(at)) == len(at)
    return x[at]
def refusing(takes):
    def kernel(x):
        if not takes(*x.shape):
            raise errors.InvalidArgumentError("no")
        return x.copy()
    return kernel
fussy = refusing(lambda n, d: (n, d) == (1, 2))
choosy = refusing(lambda n, d: d == 16)
dies = lambda x: x.copy() if len(x) != 1 else os._exit(3)
""" + "".join(f"{name.lower()} = {right}\n" for name, (_, right, _) in BACKENDS.items())


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("wrong")) as workspace:
        workspace.write("needs_more.py", "import no_such_package")
        generate(workspace, SPECS, KERNELS)
        yield workspace


@pytest.mark.parametrize("name", BACKENDS)
def test_a_wrong_back_end_fails_its_own_test(project, name):
    tests = module_of(project, name)
    tests["test_results"]()
    with pytest.raises(AssertionError, match=r"back end 'fast'.* as from the kernel"):
        tests["test_backend_fast"]()


@pytest.mark.parametrize(
    "name",
    [
        "Dropout",
        "ByAddress",
        "Relu",
        "Softmax",
        "Total",
        "Norm",
        "NormGrad",
        "Doubled",
        "Ordered",
    ],
)
def test_a_right_op_passes(project, name):
    assert failures(project, name) == {}


@pytest.mark.parametrize(
    ("name", "test", "cause"),
    [
        ("Mismatch", "test_gradients", "back end 'fast': the gradient formula for x"),
        ("Seedless", "test_seeds", "no call gave another result for another seed"),
        ("Unseeded", "test_seeds", "the same seed gave another result"),
        ("Redrawn", "test_layouts", "for transposed x"),
        ("Scrambled", "test_layouts", "for transposed x"),
        ("Columns", "test_independent", "two parts along axis 1 of x"),
        ("Mean", "test_independent", "two parts along axis 0 of x"),
        ("Cut", "test_gradients", "the gradient formula for x is wrong"),
        ("Halved", "test_gradients", "the gradient formula for x is wrong"),
        ("Fussy", "test_refusals", "refused all .* may be missing a rule"),
    ],
)
def test_a_false_claim_fails(project, name, test, cause):
    with pytest.raises(AssertionError, match=cause):
        module_of(project, name)[test]()


def test_a_backward_op_gets_real_saved_values(project):
    calls = [
        c for c in module_of(project, "NormGrad")["DRAWS"].calls if c.is_consistent
    ]
    assert {call.inputs[1].shape[1] for call in calls} >= {1, 129, 4099}
    for _, x, r in (call.inputs for call in calls):
        assert r == pytest.approx(((x.astype(float) ** 2).mean(-1) + 1) ** -0.5)


def test_refusing_most_calls_warns(project):
    with pytest.warns(UserWarning, match=r"refused \d+ of \d+ drawn calls"):
        module_of(project, "Choosy")["test_refusals"]()


def test_a_back_end_that_cannot_run_is_skipped_with_the_reason(project):
    ((test, reason),) = failures(project, "Absent").items()
    assert test == "test_backend_fast"
    assert re.search(
        "not tested with the back end 'fast'.*no_such_package", str(reason)
    )


def test_a_failure_on_a_long_axis_is_short_and_can_be_run(
    project, tmp_path, monkeypatch
):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    with pytest.raises(AssertionError) as raised:
        module_of(project, "Tail")["test_backend_fast"]()
    names, program = {}, str(raised.value).split("\n\n")[1]
    exec(program, names)
    assert len(program) < 500 and names["x_"].shape[1] == 4099


def test_a_kernel_that_kills_the_process_shows_its_call(project):
    command = [sys.executable, "-m", "pytest", "generated/tests/test_dies.py"]
    done = subprocess.run(command, cwd=project.root, capture_output=True, text=True)
    assert done.returncode == 3
    assert re.search(r"died in this call of Dies:.*ops.dies\(x=x_\)", done.stderr, re.S)
