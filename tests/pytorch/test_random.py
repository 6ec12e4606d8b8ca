"""A `random` op draws its seed from PyTorch, so PyTorch can repeat and vary its draws."""

import importlib
import multiprocessing

import pytest

from opwright_runtime import errors, fresh_state, use_backend
from tests.pytorch.libraries import compiled, exported, library

torch = pytest.importorskip("torch")
checkpoint = importlib.import_module("torch.utils.checkpoint").checkpoint
bundled = importlib.import_module("opwright_tf.torch")

SPECS = """\
name: Dropout
inputs: {x: {dtype: float32}}
outputs: {y: {dtype: float32, shape: x.shape}}
random: true
kernel: chance_kernels:dropout
gradient: {x: lib.dropout(grad(y))}
---
name: TensorDropout
extends: Dropout
kernel: chance_kernels:tensor_dropout
arrays: torch
gradient: {x: lib.tensor_dropout(grad(y))}
---
name: EitherDropout
extends: Dropout
backends: {tensors: {kernel: "chance_kernels:tensor_dropout", arrays: torch}}
gradient: {x: lib.either_dropout(grad(y))}
---
name: Counted
inputs: {x: {dtype: float32}}
outputs: {y: {dtype: float32, shape: x.shape}}
stateful: true
kernel: chance_kernels:counted
gradient: {x: grad(y) * y}
---
name: CountsBackward
inputs: {x: {dtype: float32}}
outputs: {y: {dtype: float32, shape: x.shape}}
kernel: numpy:positive
gradient: {x: lib.counted(grad(y) * x)}
"""
KERNELS = """\
import itertools

import numpy as np
import torch

def dropout(context, x):
    return x * 2 * (np.random.default_rng(context.seed).random(x.shape) < 0.5)

def tensor_dropout(context, x):
    generator = torch.Generator().manual_seed(context.seed)
    return x * 2 * (torch.rand(x.shape, generator=generator) < 0.5)

def counted(context, x):
    return x * next(context.state.get("count", lambda: itertools.count(1)))
"""


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with library(tmp_path_factory.mktemp("chance"), "chance", SPECS, KERNELS) as ops:
        yield ops


def uniform(x):
    return x * bundled.random_uniform([x.shape[0]], dtype="float32")


@pytest.fixture(params=["dropout", "tensor_dropout", "operator", "bundled"])
def noisy(ops, request):
    """Multiplies its input by noise, so that on ones the gradient is the result."""
    others = {"operator": torch.ops.chance.dropout.default, "bundled": uniform}
    return others.get(request.param) or getattr(ops, request.param)


def recomputed(function, reentrant=False):
    return lambda x: checkpoint(lambda x: function(x) * x, x, use_reentrant=reentrant)


WRAPPERS = {
    "eager": lambda function: lambda x: function(x) * x,
    "checkpoint": recomputed,
    "reentrant": lambda function: recomputed(function, True),
    "compiled": lambda function: compiled(lambda x: function(x) * x),
    "compiled checkpoint": lambda function: compiled(recomputed(function)),
}


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_the_gradient_belongs_to_the_forward_draw(noisy, wrapper):
    model, results = WRAPPERS[wrapper](noisy), []
    for _ in range(2):
        x = torch.ones(64, requires_grad=True)
        results.append(model(x))
        results[-1].sum().backward()
        assert torch.equal(x.grad, 2 * results[-1])
    assert not torch.equal(*results)


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_backward_pass_draws_with_the_back_end_of_its_forward_pass(ops, wrapper):
    model, results = WRAPPERS[wrapper](ops.either_dropout), []
    for name in ("reference", None):
        torch.manual_seed(0)
        x = torch.ones(64, requires_grad=True)
        with use_backend(name):
            results.append(model(x))
        results[-1].sum().backward()
        assert torch.equal(x.grad, 2 * results[-1])
    assert not torch.equal(*results)


def test_manual_seed_repeats_the_draws(noisy):
    def draws():
        torch.manual_seed(3)
        return [noisy(torch.ones(64)).tolist() for _ in range(2)]

    first = draws()
    with torch.inference_mode():
        assert draws() == first and first[0] != first[1]


@pytest.mark.slow
def test_inductor_neither_merges_nor_mixes_up_draws(ops):
    x = torch.ones(64, requires_grad=True)
    twice = recomputed(lambda x: torch.stack([ops.dropout(x), uniform(x), uniform(x)]))
    y = compiled(twice, "inductor")(x)
    y.sum().backward()
    torch.testing.assert_close(x.grad, 2 * y.sum(0))
    assert not torch.equal(y[1], y[2])


def test_an_exported_program_draws_anew(ops):
    model = exported(ops.dropout, [torch.ones(64)]).module()
    assert not torch.equal(model(torch.ones(64)), model(torch.ones(64)))


def test_vmap_follows_its_randomness(noisy):
    x = torch.ones(2, 64)
    assert torch.equal(*torch.vmap(noisy, randomness="same")(x))
    assert not torch.equal(*torch.vmap(noisy, randomness="different")(x))
    with pytest.raises(RuntimeError, match="randomness"):
        torch.vmap(noisy)(x)


def test_per_sample_gradients_get_their_own_seeds(ops):
    def loss(x):
        y = ops.dropout(x)
        return y.sum(), y

    slopes = torch.func.grad(loss, has_aux=True)
    grads, ys = torch.vmap(slopes, randomness="different")(torch.ones(2, 64))
    assert torch.equal(grads, ys) and not torch.equal(*ys)


@pytest.mark.skipif(
    "fork" not in multiprocessing.get_all_start_methods(), reason="needs fork"
)
def test_forked_workers_draw_their_own_numbers(ops):
    ops.dropout(torch.ones(1))
    loader = torch.utils.data.DataLoader(
        [0, 1],
        num_workers=2,
        collate_fn=lambda _: ops.dropout(torch.ones(64)).tolist(),
        multiprocessing_context="fork",
    )
    first, second = loader
    assert first != second


def test_seed_attrs_keep_their_own_sequence():
    def draws():
        options = {"dtype": "float32", "seed": 1, "seed2": 2}
        bundled.random_uniform([2], **options)
        return [bundled.random_uniform([2], **options) for _ in range(2)]

    numpy_ops = importlib.import_module("opwright_tf")
    with fresh_state():
        expected = [
            numpy_ops.random_uniform([2], dtype="float32", seed=1, seed2=2).tolist()
            for _ in range(3)
        ]
    for run in (draws, compiled(draws)):
        with fresh_state():
            assert [y.tolist() for y in run()] == expected[1:]


@pytest.mark.parametrize("reentrant", [False, True])
@pytest.mark.parametrize("with_grad", [False, True])
def test_state_in_a_recomputation_is_refused(ops, reentrant, with_grad):
    def count(x):
        with torch.set_grad_enabled(with_grad and torch.is_grad_enabled()):
            return ops.counted(x)

    y = recomputed(count, reentrant)(torch.ones(2, requires_grad=True))
    with pytest.raises(errors.FailedPreconditionError, match="Counted: .*random: true"):
        y.sum().backward()


def test_state_in_a_compiled_checkpoint_is_refused(ops):
    x = torch.ones(2, requires_grad=True)
    with pytest.raises(errors.FailedPreconditionError, match="random: true"):
        compiled(recomputed(ops.counted))(x)
    # What is compiled within a checkpoint may later run outside one.
    fast = compiled(lambda x: ops.counted(x))
    with fresh_state():
        assert recomputed(fast)(x).tolist() == [1, 1] and fast(x).tolist() == [2, 2]


@pytest.mark.parametrize(
    "backend", ["aot_eager", pytest.param("inductor", marks=pytest.mark.slow)]
)
def test_a_check_without_state_stays_in_a_compiled_checkpoint(backend):
    def checked(x):
        bundled.assert_(x.sum() > 0, [x.detach()])
        return x

    model = compiled(recomputed(checked), backend)
    x = torch.ones(2, requires_grad=True)
    model(x).sum().backward()
    assert x.grad.tolist() == [2, 2]
    with pytest.raises(errors.InvalidArgumentError, match="Assert"):
        model((-x).detach().requires_grad_())


@pytest.mark.parametrize("wrapper", WRAPPERS)
def test_a_formula_may_call_a_stateful_op(ops, wrapper):
    x = torch.ones(2, requires_grad=True)
    with fresh_state():
        WRAPPERS[wrapper](ops.counts_backward)(x).sum().backward()
    assert x.grad.tolist() == [2, 2]


def test_a_hook_may_call_a_stateful_op(ops):
    x = torch.ones(2, requires_grad=True)
    x.register_hook(ops.counted)
    with fresh_state():
        ops.counted(x.detach())
        x.sum().backward()
    assert x.grad.tolist() == [2, 2]
