"""The spec's formulas drive autograd. gradcheck compares with finite differences."""

import weakref

import pytest

from opwright_runtime import errors
from tests.pytorch.libraries import compiled, library

torch = pytest.importorskip("torch")

SPECS = """\
name: Sine
inputs: {x: {dtype: T}}
outputs: {y: {dtype: T, shape: x.shape}}
attrs: {T: {type: dtype, choices: [floats, complexes]}}
kernel: numpy:sin
gradient: {x: grad(y) * conj(lib.cosine(x))}
---
name: Cosine
extends: Sine
kernel: numpy:cos
gradient: {x: -grad(y) * conj(lib.sine(x))}
---
name: Exponential
extends: Sine
kernel: numpy:exp
gradient: {x: grad(y) * conj(y)}
---
name: Tangent
extends: Sine
kernel: numpy:tan
gradient: null
---
name: Affine
inputs:
  x: {dtype: float64, shape: [...]}
  scale: {dtype: float64, shape: [...]}
  bias: {dtype: float64, shape: [], optional: true}
  fixed: {dtype: float64, shape: [], optional: true}
outputs:
  y: {dtype: float64, shape: [...]}
  sign: {dtype: float64, shape: [...]}
kernel: slopes_kernels:affine
gradient: {x: grad(y) * scale, scale: grad(y) * x, bias: grad(y)}
---
name: Swap
inputs: {xs: {dtype: float64, count: N}}
outputs: {ys: {dtype: float64, count: N, shapes: "[x.shape for x in xs][::-1]"}}
attrs: {N: {type: int}}
kernel: slopes_kernels:swap
gradient: {xs: lib.swap(grad(ys))}
---
name: Reshape
inputs: {x: {dtype: float64}, sizes: {dtype: int64, shape: [R]}}
outputs: {y: {dtype: float64, shape: sizes.value}}
kernel: slopes_kernels:reshape
gradient: {x: "lib.reshape(grad(y), x.shape)"}
"""
KERNELS = """\
import numpy as np

def affine(x, scale, bias, fixed):
    y = x * scale + sum(each for each in (bias, fixed) if each is not None)
    return y, np.sign(y)

def swap(xs):
    return xs[::-1]

def reshape(x, sizes):
    return x.reshape(sizes)
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with library(tmp_path_factory.mktemp("slopes"), "slopes", SPECS, KERNELS) as ops:
        yield ops


def leaf(*shape, dtype=torch.float64):
    generator = torch.Generator().manual_seed(len(shape))
    return torch.randn(shape, dtype=dtype, generator=generator, requires_grad=True)


CALLS = {
    "sine": (lambda ops, x: ops.sine(x), [(3,)]),
    "output": (lambda ops, x: ops.exponential(x), [(3,)]),
    "broadcast": (lambda ops, *xs: ops.affine(*xs).y, [(2, 1), (3,), ()]),
    "literal": (lambda ops, x: ops.affine(x, [2, 0.1, 3]).y, [(3,)]),
    "list": (lambda ops, a, b: ops.swap([a, [1.0], b])[2] ** 2, [(2,), (3,)]),
    "sizes": (lambda ops, x: ops.reshape(x, [x.shape[1], x.shape[0]]) ** 2, [(2, 3)]),
}


@pytest.mark.parametrize("name", CALLS)
def test_first_and_second_derivatives(ops, name):
    call, shapes = CALLS[name]
    leaves = [leaf(*shape) for shape in shapes]
    assert torch.autograd.gradcheck(lambda *xs: call(ops, *xs), leaves)
    assert torch.autograd.gradgradcheck(lambda *xs: call(ops, *xs), leaves)


@pytest.mark.parametrize("name", CALLS)
def test_a_compiled_backward_pass_serves_other_sizes(ops, name):
    call, shapes = CALLS[name]
    fast = compiled(lambda *xs: call(ops, *xs))
    for stance, size in [("default", 2), ("fail_on_recompile", 5)]:
        leaves = [leaf(*(size if n == 2 else n for n in shape)) for shape in shapes]
        with torch.compiler.set_stance(stance):
            results = fast(*leaves), call(ops, *leaves)
        torch.testing.assert_close(
            *(torch.autograd.grad(y.sum(), leaves[0]) for y in results)
        )


def test_complex_numbers_and_bfloat16(ops):
    assert torch.autograd.gradcheck(ops.sine, [leaf(3, dtype=torch.complex128)])
    x = leaf(3, dtype=torch.bfloat16)
    ops.sine(x).sum().backward()
    torch.testing.assert_close(x.grad, x.detach().cos())


def test_torch_func_to_the_third_order(ops):
    grad, x = torch.func.grad, torch.tensor(0.5)
    torch.testing.assert_close(grad(grad(grad(ops.sine)))(x), -x.cos())
    xs = torch.tensor([0.5, 1.0])
    torch.testing.assert_close(torch.func.vmap(grad(ops.sine))(xs), xs.cos())


def test_an_input_without_a_formula_is_an_error_only_when_asked_for(ops):
    x, fixed = leaf(2), leaf()
    y = ops.affine(x, 3, None, fixed).y.sum()
    assert torch.autograd.grad(y, x, retain_graph=True)[0].tolist() == [3, 3]
    message = "Affine: the spec has no gradient formula for fixed"
    with pytest.raises(errors.UnimplementedError, match=message):
        torch.autograd.grad(y, fixed, retain_graph=True)
    with pytest.raises(errors.UnimplementedError, match=message):
        y.backward()
    with pytest.raises(errors.UnimplementedError, match="Tangent: .* formula for x"):
        ops.tangent(x).sum().backward()


def test_a_missing_formula_fails_only_a_compiled_backward_pass(ops):
    x = leaf(2)
    y = compiled(ops.tangent)(x)
    torch.testing.assert_close(y, x.tan())
    with pytest.raises(errors.UnimplementedError, match="Tangent: .* formula for x"):
        y.sum().backward()


def test_an_output_that_no_formula_names_is_not_differentiable(ops):
    y, sign = ops.affine(leaf(2), 3)
    assert y.grad_fn.name() == "AffineBackward" and not sign.requires_grad


def test_only_what_a_formula_reads_is_kept(ops):
    x = leaf(2) + 1
    watch, y = weakref.ref(x.untyped_storage()), ops.exponential(x)
    del x
    assert watch() is None and y.requires_grad


def test_forward_mode_is_refused_and_not_zero(ops):
    with pytest.raises(errors.UnimplementedError, match="not forward mode"):
        torch.func.jvp(ops.sine, (torch.ones(1),), (torch.ones(1),))


def test_compiled_autograd(ops):
    x = leaf(3)
    with torch._dynamo.config.patch(compiled_autograd=True):
        backward = torch.compile(lambda loss: loss.backward(), backend="aot_eager")
        for factor in (2, 3):
            x.grad = None
            backward(ops.affine(ops.sine(x), factor).y.sum())
            torch.testing.assert_close(x.grad, factor * x.detach().cos())
