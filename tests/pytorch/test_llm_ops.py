"""Every op of examples/llm_ops is a whole PyTorch operator."""

import importlib

import pytest

from opwright_runtime import errors
from tests.pytorch.libraries import compiled, exported, input_shapes, output_shapes

torch = pytest.importorskip("torch")


def rotated(ops, x, cos, sin):
    ops.rotary_embedding(x, cos, sin, interleaved=True)
    return x + 1


def boxes(count):
    corners = torch.rand(count, 2)
    return torch.cat([corners, corners + 1], 1)


# A call, and its tensors for a batch size. No other size is 3 or 5.
CALLS = {
    "attention": (
        lambda ops, *tensors: ops.attention(*tensors, causal=True),
        lambda n: [torch.randn(n, *s) for s in [(4, 6, 8), (2, 7, 8), (2, 7, 9)]]
        + [torch.rand(6, 7) > 0.2],
    ),
    "attention with weights": (
        lambda ops, *tensors: ops.attention(*tensors, return_weights=True),
        lambda n: [torch.randn(n, *s) for s in [(4, 6, 8), (2, 7, 8), (2, 7, 9)]],
    ),
    "cross_entropy": (
        lambda ops, logits, target: ops.cross_entropy(logits, target, ignore_index=1),
        lambda n: [torch.randn(n, 8), torch.arange(n)],
    ),
    "dropout": (
        lambda ops, x: ops.dropout(x, 0.25),
        lambda n: [torch.randn(n, 8)],
    ),
    "nms": (
        lambda ops, boxes, scores: boxes[ops.nms(boxes, scores, 0.4)],
        lambda n: [boxes(n), torch.rand(n)],
    ),
    "quantize": (
        lambda ops, x, scale: ops.quantize(x, scale, out_dtype=torch.uint8),
        lambda n: [torch.randn(n, 8), torch.rand(8) + 0.01],
    ),
    "rms_norm": (
        lambda ops, *tensors: ops.rms_norm(
            *tensors, attrs=ops.RmsNorm.Attrs(epsilon=1)
        ),
        lambda n: [torch.randn(n, 8), torch.randn(8), torch.randn(8)],
    ),
    "roi_align": (
        lambda ops, *tensors: ops.roi_align(*tensors, (2, 4), layout="NHWC"),
        lambda n: [torch.randn(n, 6, 7, 8), boxes(9), torch.arange(9) % 2],
    ),
    "rotary_embedding": (
        rotated,
        lambda n: [torch.randn(n, 6, 8), torch.randn(9, 4), torch.randn(9, 4)],
    ),
    "swiglu": (
        lambda ops, x: ops.swiglu(x),
        lambda n: [torch.randn(n, 8).bfloat16()],
    ),
}


def assert_same(first, second, tensors):
    """Two functions give the same results, and make the same changes."""
    copies = [tensor.clone() for tensor in tensors]
    torch.manual_seed(0)
    expected = first(*copies)
    torch.manual_seed(0)
    torch.testing.assert_close(second(*tensors), expected)
    torch.testing.assert_close(tensors, copies)


def test_these_calls_cover_every_op(llm_ops):
    functions = {name for name in llm_ops.__all__ if name.islower()}
    assert functions == {name.split()[0] for name in CALLS}


@pytest.mark.parametrize("name", CALLS)
def test_it_compiles_once_for_every_batch_size(llm_ops, name):
    call, tensors = CALLS[name]

    def model(*tensors):
        return call(llm_ops, *tensors)

    # Inductor would otherwise draw dropout's seed with a generator of its own.
    options = {"fallback_random": True}
    fast = torch.compile(model, fullgraph=True, dynamic=True, options=options)
    if torch.__version__ < "2.9":  # later ones trace such sizes unasked
        fast = torch._dynamo.config.patch(capture_dynamic_output_shape_ops=True)(fast)
    assert_same(model, fast, tensors(3))
    with torch.compiler.set_stance("fail_on_recompile"):
        assert_same(model, fast, tensors(5))


@pytest.mark.parametrize("name", CALLS)
def test_it_exports_saves_and_loads(llm_ops, name):
    call, tensors = CALLS[name]

    def model(*tensors):
        return call(llm_ops, *tensors)

    batch = torch.export.Dim("batch")
    shapes = [{0: batch} if len(tensor) == 3 else None for tensor in tensors(3)]
    program = exported(model, tensors(3), shapes)
    assert_same(model, program.module(), tensors(5))


def test_exported_sizes_keep_their_symbols(llm_ops):
    batch, half = torch.export.Dim("batch"), torch.export.Dim("half", min=2, max=99)
    program = exported(llm_ops.swiglu, [torch.ones(3, 8)], [{0: batch, 1: 2 * half}])
    ((rows, width),), (shape,) = input_shapes(program), output_shapes(program)
    assert shape[0].node.expr == rows.node.expr and rows.node.expr.is_Symbol
    assert 2 * shape[1].node.expr == width.node.expr and shape[1].node.expr.is_Symbol


def test_a_dynamic_size_keeps_to_its_maximum(llm_ops):
    program = exported(lambda b, s: llm_ops.nms(b, s, 0.5), [boxes(7), torch.rand(7)])
    ((kept,),) = output_shapes(program)
    assert program.range_constraints[kept.node.expr].upper == 7


def test_compiled_code_does_not_merge_random_calls(llm_ops):
    def model(x):
        return llm_ops.dropout(x), llm_ops.dropout(x)

    first, second = compiled(model, "inductor")(torch.ones(64))
    assert not first.equal(second)


def test_errors_under_compile_name_the_sizes(llm_ops):
    message = r"RmsNorm: weight must have shape \[D\] with D = 8 \(from x\), got \[7\]"
    with pytest.raises(Exception, match=message):
        compiled(llm_ops.rms_norm)(torch.ones(2, 8), torch.ones(7))
    with pytest.raises(errors.InvalidArgumentError, match="more than 0, got 0"):
        compiled(llm_ops.quantize)(torch.ones(2, 8), torch.zeros(8))


def test_bfloat16_and_strided_tensors(llm_ops):
    x = torch.tensor([[1, 9], [7, 9]], dtype=torch.bfloat16).T[:1]
    y = llm_ops.rms_norm(x, [10, 10], [0, 1])
    assert y.dtype == torch.bfloat16 and y.tolist() == [[2, 15]]


def test_attrs_are_those_of_the_numpy_function(llm_ops):
    numpy_ops = importlib.import_module("llm_ops")
    assert llm_ops.Quantize.Attrs is numpy_ops.Quantize.Attrs
    attrs = llm_ops.Quantize.Attrs().OutDtype(torch.uint8)
    assert attrs.out_dtype == "uint8"
    assert llm_ops.quantize(torch.ones(1), [0.005], attrs=attrs).tolist() == [200]
    with pytest.warns(DeprecationWarning, match="eps is deprecated"):
        y = llm_ops.rms_norm(torch.tensor([2.0, -2.0]), [1, 3], eps=12)
    assert y.tolist() == [0.5, -1.5]


def test_meta_tensors(llm_ops):
    q, k = torch.empty(5, 4, 6, 8, device="meta"), torch.empty(
        5, 2, 7, 8, device="meta"
    )
    y, weights = llm_ops.attention(q, k, k, return_weights=True)
    assert y.is_meta and y.shape == q.shape and weights.shape == (5, 2, 2, 6, 7)
    with pytest.raises(errors.InvalidArgumentError, match="H % G == 0 doesn't hold"):
        llm_ops.attention(q[:, :3], k, k)


def test_a_change_in_place_is_seen_by_autograd(llm_ops):
    x, weight = torch.tensor([[1.0, 2.0]]), torch.ones(2, requires_grad=True)
    loss = (x * weight).sum()
    assert llm_ops.rotary_embedding(x, [[0]], [[1]]) is None
    assert x.tolist() == [[-2, 1]]
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()
    changed = x * weight
    llm_ops.rotary_embedding(changed, [[0]], [[1]])
    changed.sum().backward()
    assert weight.grad.tolist() == [-2, -1]
    with pytest.raises(errors.InvalidArgumentError, match="can't be expanded"):
        llm_ops.rotary_embedding(x.expand(3, 1, 2), [[0]], [[1]])
