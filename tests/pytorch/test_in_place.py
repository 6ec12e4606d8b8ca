"""Gradients of ops that change an input, held to PyTorch's own functional ops."""

import importlib

import numpy as np
import pytest

from opwright_runtime import errors, vjp
from tests.pytorch.libraries import compiled, exported, library

torch = pytest.importorskip("torch")
checkpoint = importlib.import_module("torch.utils.checkpoint").checkpoint

SPECS = """\
name: CrossEntropy
inputs:
  logits: {dtype: float64, shape: [N, V], mutable: true}
  target: {dtype: int64, shape: [N], values: {minimum: 0, exclusive_maximum: V, also: -1}}
outputs: {loss: {dtype: float64, shape: [N]}}
independent: [N]
kernel: changing_kernels:cross_entropy
arrays: torch
gradient: {logits: "grad(loss)[:, None] * logits"}
---
name: Exp
inputs: {x: {dtype: float64, mutable: true}}
kernel: changing_kernels:exp
gradient: {x: grad(x) * x}
---
name: Swap
inputs: {a: {dtype: float64, mutable: true}, b: {dtype: float64, shape: a.shape, mutable: true}}
kernel: changing_kernels:swap
gradient: {a: grad(b), b: grad(a)}
---
name: Tally
inputs: {x: {dtype: float64}, total: {dtype: float64, shape: x.shape, mutable: true}}
outputs:
  y: {dtype: float64, shape: x.shape}
  before: {dtype: float64, shape: x.shape, optional: true, when: report}
attrs: {report: {type: bool, default: true}}
kernel: changing_kernels:tally
gradient: {x: grad(y) * 2}
"""
KERNELS = """\
import numpy as np
import torch

addresses = []

def cross_entropy(logits, target):
    addresses.append(logits.data_ptr())
    loss = torch.nn.functional.cross_entropy(
        logits, target, reduction="none", ignore_index=-1
    )
    torch.softmax(logits, 1, out=logits)
    logits[torch.arange(len(target)), target] -= 1
    logits[target == -1] = 0
    return loss

def exp(x):
    np.exp(x, out=x)

def swap(a, b):
    a[...], b[...] = b.copy(), a.copy()

def tally(x, total, *, report):
    before = total.copy() if report else None
    total += x
    return 2 * x, before
"""
TARGET = [0, 2, -1, 1, 1, 0]


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with library(
        tmp_path_factory.mktemp("changing"), "changing", SPECS, KERNELS
    ) as ops:
        yield ops


def leaf(*shape):
    generator = torch.Generator().manual_seed(0)
    return torch.randn(shape, dtype=torch.float64, generator=generator).requires_grad_()


def plain_loss(logits):
    target = torch.tensor(TARGET)
    return torch.nn.functional.cross_entropy(
        logits, target, reduction="none", ignore_index=-1
    )


def lose(ops, x):
    return ops.cross_entropy((x * 2).view(6, 3), torch.tensor(TARGET))


def exp_of_a_part(ops, x):
    hidden = x * 2
    ops.exp(hidden[:, 1])
    return hidden


def swap_halves(ops, x):
    hidden = x * 2
    ops.swap(hidden[0], hidden[1])
    return hidden


def exp_of_all(ops, x):
    hidden = x * 2
    ops.exp(hidden)
    return hidden


MODELS = {
    lose: lambda x: plain_loss((x * 2).view(6, 3)),
    exp_of_all: lambda x: (x * 2).exp(),
    exp_of_a_part: lambda x: torch.where(
        torch.arange(3)[:, None] == 1, (x * 2).exp(), x * 2
    ),
    swap_halves: lambda x: x.flip(0) * 2,
}
WRAPPERS = {
    "eager": lambda model, x: model(x),
    "checkpoint": lambda model, x: checkpoint(model, x, use_reentrant=False),
    "compiled": lambda model, x: compiled(model)(x),
    "exported": lambda model, x: exported(model, [x]).module()(x),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.__name__)
def test_results_and_gradients(ops, model, wrapper):
    x = leaf(2, 3, 3)
    results = WRAPPERS[wrapper](lambda x: model(ops, x), x), MODELS[model](x)
    torch.testing.assert_close(*results)
    grad = torch.arange(results[0].numel()).double().view_as(results[0])
    torch.testing.assert_close(*(torch.autograd.grad(y, x, grad) for y in results))


@pytest.mark.slow
def test_inductor(ops):
    x = leaf(2, 3, 3)
    fast = compiled(
        lambda x: lose(ops, x).sum() + exp_of_a_part(ops, x).sum(), "inductor"
    )
    results = fast(x), MODELS[lose](x).sum() + MODELS[exp_of_a_part](x).sum()
    torch.testing.assert_close(*(torch.autograd.grad(y, x) for y in results))


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.__name__)
def test_torch_func(ops, model):
    xs = leaf(2, 2, 3, 3).detach()
    ours = torch.func.grad(lambda x: model(ops, x).square().sum())
    theirs = torch.func.grad(lambda x: MODELS[model](x).square().sum())
    torch.testing.assert_close(ours(xs[0]), theirs(xs[0]))
    torch.testing.assert_close(torch.vmap(ours)(xs), torch.vmap(theirs)(xs))


def test_second_derivatives_follow_the_new_value(ops):
    assert torch.autograd.gradgradcheck(lambda x: exp_of_a_part(ops, x), [leaf(2, 2)])


@pytest.mark.parametrize("shape", [(6, 3), (2, 3, 3)], ids=["whole", "view"])
def test_an_eager_call_copies_nothing(ops, shape):
    x = leaf(*shape)
    hidden = x * 1
    logits = hidden if hidden.dim() == 2 else hidden.view(6, 3)
    target, grad = torch.tensor(TARGET), torch.ones(6, dtype=torch.float64)
    with torch.profiler.profile(record_shapes=True) as profile:
        torch.autograd.grad(ops.cross_entropy(logits, target), x, grad)
    copies = [e for e in profile.events() if e.name in ("aten::copy_", "aten::clone")]
    assert not [e for e in copies if e.input_shapes[0] in ([6, 3], [*shape])]
    assert (
        importlib.import_module("changing_kernels").addresses[-1] == hidden.data_ptr()
    )
    (slopes,) = torch.autograd.grad(plain_loss(x.view(6, 3)).sum(), x)
    torch.testing.assert_close(hidden, slopes)


@pytest.mark.parametrize("wrapper", ["eager", "compiled"])
def test_a_gradient_that_reaches_scratch_is_refused(ops, wrapper):
    def model(x):
        logits = x * 1
        return ops.cross_entropy(logits, torch.tensor(TARGET)).sum() + logits.sum()

    loss = WRAPPERS[wrapper](model, leaf(6, 3))
    with pytest.raises(errors.UnimplementedError, match=r"names grad\(logits\)"):
        loss.backward()


@pytest.mark.parametrize("wrapper", ["eager", "compiled"])
def test_scratch_from_outside_and_beside_live_values(ops, wrapper):
    def model(hidden):
        return ops.cross_entropy(hidden[:6], torch.tensor(TARGET)).sum()

    x = leaf(7, 3)
    hidden = x * 1
    ours = WRAPPERS[wrapper](model, hidden) + hidden[6].sum()
    theirs = plain_loss(x[:6]).sum() + x[6].sum()
    torch.testing.assert_close(*(torch.autograd.grad(y, x) for y in (ours, theirs)))


def test_a_later_change_to_what_the_formula_reads_is_refused(ops):
    logits = leaf(6, 3) * 1
    loss = ops.cross_entropy(logits, torch.tensor(TARGET)).sum()
    logits.detach().zero_()
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_leaf_is_refused_before_it_is_changed(ops):
    x = leaf(2)
    for tensor in (x, x[:1]):
        with pytest.raises(RuntimeError, match="x is a leaf that requires grad"):
            ops.exp(tensor)
    assert torch.equal(x, leaf(2))


@pytest.mark.parametrize("report", [False, True])
@pytest.mark.parametrize(
    "mode", [torch.enable_grad, torch.no_grad, torch.inference_mode]
)
@pytest.mark.parametrize("wrap", [lambda f: f, compiled], ids=["eager", "compiled"])
def test_a_buffer_stays_out_of_the_graph(ops, wrap, mode, report):
    x, total = leaf(2), torch.zeros(2, dtype=torch.float64)
    step = wrap(lambda x, total: ops.tally(x, total, report=report))
    for _ in range(2):
        with mode():
            y, before = step(x, total)
        if y.requires_grad:
            assert torch.autograd.grad(y.sum(), x)[0].tolist() == [2, 2]
    assert torch.equal(total, 2 * x) and not total.requires_grad
    assert torch.equal(before, x) if report else before is None


def test_vjp_takes_the_old_value_and_leaves_it(ops):
    x = np.array([0.0, 1.0])
    found = vjp(importlib.import_module("changing").exp, {"x": x}, {"x": [2, 3]})
    np.testing.assert_allclose(found["x"], [2, 3 * np.e])
    assert x.tolist() == [0, 1]
