"""Kernels that are right, in ways that a naive comparison would fail."""

import pytest

from tests.runtime.testing.libraries import failures, generate
from tests.workspace import Workspace

SAME = "inputs: {x: {dtype: T, shape: [B..., D]}}\noutputs: {y: {dtype: T, shape: x.shape}}\n"
UNARY = SAME + "attrs: {FLOATS}\n"


def backed(text, name):
    return f"{text}backends: {{other: {{kernel: 'drawn_kernels:{name}'}}}}"


SPECS = {
    "Gelu": UNARY,
    "Sin": UNARY,
    "Exp": UNARY,
    "Log": UNARY,
    "Steps": UNARY,
    "Cumsum": backed(UNARY, "cumsum_by_product"),
    "Standardize": backed(UNARY, "standardize_by_moments"),
    "Picky": UNARY,
    "Noise": UNARY + "stateful: true",
    "Best": backed(
        "inputs: {x: {dtype: T, shape: [N, K]}, w: {dtype: T, shape: [K, M]}}\n"
        "outputs: {at: {dtype: int64, shape: [N]}}\nattrs: {FLOATS}\nrequires: [M > 0]\n",
        "last_best",
    ),
    "Convert": backed(
        "inputs: {x: {dtype: T}}\noutputs: {y: {dtype: U, shape: x.shape}}\n"
        "attrs: {FLOATS, U: {type: dtype, choices: [floats, ints, uints, bool]}}\n",
        "convert_by_int64",
    ),
    "Above": """
        inputs: {x: {dtype: T, shape: [N]}}
        outputs: {y: {dtype: T, shape: [K]}}
        attrs: {FLOATS, least: {type: float, default: 0.3}}
        dynamic: {K: {maximum: N}}
    """,
    "Take": """
        inputs: {x: {dtype: T, shape: [V, D]}, at: {dtype: int32, shape: [S...]}}
        outputs: {y: {dtype: T, shape: [S..., D]}}
        attrs: {FLOATS}
    """,
    "Product": """
        inputs: {a: {dtype: float32}, b: {dtype: float32}}
        outputs: {y: {dtype: float32}}
        attrs: {mode: {type: string, default: plain}}
        examples: [{inputs: {a: [[1, 2]], b: [[3], [4]]}, outputs: {y: [[11]]}}]
    """,
    "Solve": """
        inputs: {a: {dtype: T, shape: [N, N]}, b: {dtype: T, shape: [N]}}
        outputs: {y: {dtype: T, shape: [N]}}
        attrs: {T: {type: dtype, choices: [float32, float64]}}
        tests: {keep: [a]}
        examples: [{inputs: {a: [[4.0, 0], [0, 9]], b: [2, 3]}, outputs: {y: [1, 1]}}]
    """,
    "Root": UNARY + "tests: {values: {x: {minimum: 0}}, requires: [D > 0]}",
    "Spacing": UNARY + "tests: {skip: [narrow_floats]}",
    "Rough": backed(UNARY + "tests: {tolerance: {backends: 0.05}}\n", "rougher"),
}
KERNELS = """
import math
import numpy as np
from opwright_runtime import errors

def own(x, value):
    return np.asarray(value, x.dtype)
def wide(x):
    return x.astype("f4") if x.itemsize < 4 else x

gelu = lambda x: own(x, 0.5) * x * (own(x, 1) + np.tanh(own(x, 0.8) * x))
sin = lambda x: np.sin(x * own(x, 1.1))
exp, log = np.exp, np.log
steps = lambda x: np.floor(x * own(x, 2.7))
cumsum = lambda x: np.cumsum(x, -1, x.dtype)
cumsum_by_product = lambda x: own(x, wide(x) @ np.tri(x.shape[-1], dtype="f4").T)
def standardize(x):
    centred = wide(x) - wide(x).sum(-1, keepdims=True) / x.shape[-1]
    return own(x, centred / np.sqrt((centred**2).sum(-1, keepdims=True) / x.shape[-1] + 0.01))
def standardize_by_moments(x):
    mean, square = ((x.astype("f8") ** n).sum(-1, keepdims=True) / x.shape[-1] for n in (1, 2))
    factor = (1 / np.sqrt(square - mean**2 + 0.01)).astype(wide(x).dtype)
    return own(x, wide(x) * factor - (mean * factor).astype(factor.dtype))
def picky(x):
    if x.size % 2 or x.dtype == "float64":
        raise errors.UnimplementedError("not today")
    return -x
noise = lambda context, x: own(x, x * (np.random.random(x.shape) < 0.999))
best = lambda x, w: np.tanh(wide(x) @ wide(w) / 1e6).argmax(-1)
last_best = lambda x, w: w.shape[1] - 1 - (wide(x) @ wide(w))[:, ::-1].argmax(-1)
convert = lambda x, *, U: wide(x).astype(U)
convert_by_int64 = lambda x, *, U: (x.astype("i8") if "int" in U else wide(x)).astype(U)
above = lambda x, *, least: x[x * x * own(x, 1e-3) > own(x, least * 1e-3)]
take = lambda x, at: x[at]
product = lambda a, b, *, mode: {"plain": a @ b}[mode]
solve = lambda a, b: np.linalg.solve(np.linalg.cholesky(a), b)
root = lambda x: own(x, [*map(math.sqrt, x.flat)]).reshape(*x.shape[:-1], len(x.T) // len(x.T) * x.shape[-1])
spacing = lambda x: np.full_like(x, x.itemsize)
rough = lambda x: x
rougher = lambda x: own(x, wide(x) * 1.02)
"""


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("right")) as workspace:
        generate(workspace, SPECS, KERNELS)
        yield workspace


@pytest.mark.parametrize("name", SPECS)
def test_it_passes(project, name):
    assert failures(project, name) == {}


def test_the_last_four_need_their_tests_key(workspace):
    names = [*SPECS][-4:]
    generate(
        workspace, {n: SPECS[n].replace("tests:", "metadata:") for n in names}, KERNELS
    )
    assert all(failures(workspace, name) for name in names)
