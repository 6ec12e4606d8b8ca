"""The ops with torch references agree with PyTorch's own, on each kernel for tensors."""

import math

import pytest

from opwright_runtime import errors, use_backend
from tests.example.interpreter import needs_interpreter
from tests.project.test_manual import blocks
from tests.workspace import REPOSITORY

torch = pytest.importorskip("torch")


@pytest.fixture(
    autouse=True, params=["reference", pytest.param("triton", marks=needs_interpreter)]
)
def backend(request, ops):
    torch.manual_seed(0)
    with use_backend(request.param):
        yield


def test_rms_norm_of_transposed_heads(ops):
    x = torch.randn(2, 3, 4, 1030).transpose(1, 2).requires_grad_()
    weight, dy = torch.randn(1030, requires_grad=True), torch.randn(x.shape)
    y = ops.rms_norm(x, weight)
    expected = torch.nn.functional.rms_norm(x, [1030], weight, 1e-6)
    assert y.stride() == x.stride()
    torch.testing.assert_close(
        (y, torch.autograd.grad(y, (x, weight), dy)),
        (expected, torch.autograd.grad(expected, (x, weight), dy)),
    )


@pytest.mark.parametrize(
    ("interleaved", "expected"), [(False, [-3, 2, 1, 4]), (True, [-2, 1, 3, 4])]
)
def test_the_rotary_embedding_is_in_place(ops, interleaved, expected):
    memory = torch.tensor([[1.0, 9, 2, 9, 3, 9, 4, 9]])
    ops.rotary_embedding(memory[:, ::2], [[0, 1]], [[1, 0]], interleaved=interleaved)
    assert memory[0, ::2].tolist() == expected and (memory[0, 1::2] == 9).all()


def test_dropout_saves_no_mask(ops):
    x, saved = torch.ones(5, 2000).T.requires_grad_(), []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        y = ops.dropout(x, 0.75)
    y.sum().backward()
    assert y.unique().tolist() == [0, 4] and 0.23 < (y > 0).float().mean() < 0.27
    assert x.grad.equal(y) and not saved
    with pytest.raises(errors.InvalidArgumentError, match="less than 1, got 2"):
        ops.Dropout.Attrs().P(2)


@pytest.mark.parametrize(("ignored", "smoothing"), [(-100, 0), (1100, 0.2)])
def test_cross_entropy_against_pytorch(ops, ignored, smoothing):
    logits, weights = 5 * torch.randn(4, 2100), torch.randn(4)
    if not smoothing:
        logits[0, :1500] = -math.inf
    target = torch.tensor([2099, ignored, 0, 1024])
    options = {"ignore_index": ignored, "label_smoothing": smoothing}
    loss = ops.cross_entropy(logits.requires_grad_().clone(), target, **options)
    expected = torch.nn.functional.cross_entropy(
        logits, target, reduction="none", **options
    )
    torch.testing.assert_close(
        (loss, torch.autograd.grad(loss, logits, weights)),
        (expected, torch.autograd.grad(expected, logits, weights)),
    )


def test_cross_entropy_keeps_only_the_memory_of_its_logits(ops):
    logits, saved = torch.zeros(2, 3, 4, requires_grad=True).clone(), []
    with torch.autograd.graph.saved_tensors_hooks(saved.append, lambda _: None):
        ops.cross_entropy(logits[:, :-1], torch.zeros(2, 2, dtype=torch.int64))
    assert [tensor.data_ptr() for tensor in saved] == [logits.data_ptr()]
    assert logits[1].tolist() == [[-0.75, 0.25, 0.25, 0.25]] * 2 + [[0] * 4]


def test_bfloat16_results_are_rounded_to_the_nearest(ops):
    x = torch.cat([torch.randn(500), torch.tensor([math.nan, math.inf])]).bfloat16()
    y = ops.dropout(x.expand(8, -1), 0.25)
    expected = torch.where(y == 0, 0, x.double() / 0.75).bfloat16()
    torch.testing.assert_close(y, expected, rtol=0, atol=0, equal_nan=True)
    assert y.isnan().any() and y.isinf().any()


def test_the_readme_runs(ops):
    (code,) = blocks(REPOSITORY / "examples/llm_ops/README.md", "python")
    namespace = {}
    exec(code, namespace)
    assert namespace["weight"].grad.abs().min() > 0
