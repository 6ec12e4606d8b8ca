"""Under autocast, inputs are cast as the spec says, and kernels run outside it."""

import pytest

from opwright_runtime import errors
from tests.pytorch.libraries import compiled, library

torch = pytest.importorskip("torch")

SPECS = """\
name: Promote
inputs: {x: {dtype: T, shape: [N, N]}, w: {dtype: T, shape: [N, N]}}
outputs: {y: {dtype: T, shape: x.shape}}
attrs: {T: {type: dtype, choices: [floats, int32]}}
kernel: casting_kernels:product
arrays: torch
gradient: {x: grad(y) * 1, w: grad(y) * 2}
---
name: Lower
extends: Promote
autocast: lower
---
name: Full
extends: Promote
autocast: float32
---
name: Never
extends: Promote
autocast: none
---
name: Picky
extends: Lower
attrs: {T: {choices: [float16, float32]}}
---
name: Fixed
inputs: {x: {dtype: float32, shape: [N, N]}, w: {dtype: float32, shape: [N, N]}}
outputs: {y: {dtype: float32, shape: x.shape}}
kernel: numpy:matmul
---
name: Accumulate
inputs: {x: {dtype: T, mutable: true}, w: {dtype: T}}
attrs: {T: {type: dtype, choices: [floats]}}
autocast: float32
kernel: casting_kernels:accumulate
arrays: torch
---
name: Imported
inputs: {self: {dtype: A}, mat2: {dtype: B}}
outputs: {result: {dtype: R}}
attrs: {A: {type: dtype}, B: {type: dtype}, R: {type: dtype, optional: true}}
backends: {aten: {torch_op: "aten::mm"}}
"""
KERNELS = """\
def product(x, w):
    return x @ w

def accumulate(x, w):
    x += w
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with library(tmp_path_factory.mktemp("casting"), "casting", SPECS, KERNELS) as ops:
        yield ops


def ones(dtype):
    return torch.ones(2, 2, dtype=getattr(torch, dtype))


@pytest.mark.parametrize(
    "case",
    [
        "promote bfloat16 float32 float32",
        "promote float32 float32 float32",
        "promote bfloat16 bfloat16 bfloat16",
        "promote bfloat16 float16 float32",
        "promote bfloat16 float64 float64",
        "lower float32 float32 bfloat16",
        "lower float64 float64 float64",
        "lower int32 int32 int32",
        "full bfloat16 bfloat16 float32",
        "never float32 float32 float32",
        "picky float32 bfloat16 float32",
        "fixed bfloat16 float32 float32",
        "imported float32 bfloat16 bfloat16",
    ],
)
def test_the_results_dtype(ops, case):
    name, x, w, expected = case.split()
    with torch.autocast("cpu"):
        y = getattr(ops, name)(ones(x), ones(w))
    torch.testing.assert_close(y, 2 * ones(expected))


def test_nothing_is_cast_outside_autocast_or_against_the_spec(ops):
    with pytest.raises(errors.InvalidArgumentError, match="w must be bfloat16 like x"):
        ops.promote(ones("bfloat16"), ones("float32"))
    with torch.autocast("cpu"), pytest.raises(errors.InvalidArgumentError):
        ops.never(ones("bfloat16"), ones("float32"))


def test_a_changed_input_lends_its_dtype(ops):
    x = ones("bfloat16")
    with torch.autocast("cpu"):
        ops.accumulate(x, ones("float32"))
    torch.testing.assert_close(x, 2 * ones("bfloat16"))


def test_a_number_is_rounded_only_to_the_dtype_that_the_kernel_gets(ops):
    with torch.autocast("cpu"):
        y = ops.full(ones("bfloat16")[:1, :1], [[0.1]])
    assert y.item() == torch.tensor(0.1).item()


@pytest.mark.parametrize("wrap", [lambda f: f, compiled], ids=["eager", "compiled"])
def test_gradients_come_back_in_each_inputs_dtype(ops, wrap):
    x, w = ones("bfloat16").requires_grad_(), ones("float32").requires_grad_()
    with torch.autocast("cpu"):
        y = wrap(ops.lower)(x, w)
    y.sum().backward()
    assert y.dtype == torch.bfloat16
    torch.testing.assert_close(
        [x.grad, w.grad], [ones("bfloat16"), 2 * ones("float32")]
    )
