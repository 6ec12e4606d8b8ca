"""Bugs for the ops of examples/llm_ops that have torch references.

The edits are ours. Each report is a public thread on that kind of bug in other code.
"""

from typing import NamedTuple


class Bug(NamedTuple):
    op: str
    test: str
    """The op's generated test that must fail, without `test_`."""
    file: str
    edits: tuple[str, ...]
    """Pairs of a text in the file and what replaces it."""
    report: str = ""
    """A GitHub issue or pull request, as owner/repository#number, if there is one."""


def triton(op, test, report, *edits, file=None):
    file = file or FILES[op.removesuffix("_grad")]
    return Bug(op, test, f"with_triton/{file}.py", edits, report)


def other(op, test, file, *edits):
    return Bug(op, test, file, edits)


def as_dense(x):
    """The code that reads `x` as if it were contiguous."""
    return f"{x}.as_strided({x}.shape, torch.empty({x}.shape).stride())"


FILES = {
    "rms_norm": "rms_norm",
    "swiglu": "swiglu",
    "rotary_embedding": "rotary",
    "dropout": "dropout",
    "cross_entropy": "loss",
}
RESULTS = "backend_triton"

REPORTED = {
    # RMS norm
    "only the first tile of a row is summed": triton("rms_norm", RESULTS, "meta-pytorch/tritonbench#269",
        "squares += values * values", "squares += values * values * (first == 0)"),
    "the mean counts a tile's padding": triton("rms_norm", RESULTS, "triton-lang/triton#9838",
        "tl.sum(squares, 1, keep_dims=True) / tl.maximum(x.width, 1)", "tl.sum(squares, 1, keep_dims=True) / tl.maximum(x.width, COLUMNS)"),
    "squares overflow float16": triton("rms_norm", RESULTS, "xlite-dev/LeetCUDA#335",
        "        squares += values", "        if x.start.dtype.element_ty == tl.float16:\n            values = values.to(tl.float16)\n        squares += values"),
    "epsilon is lost": triton("rms_norm", RESULTS, "unslothai/unsloth#4110",
        "mean + epsilon", "mean + 1e-6"),
    "the wrong value is saved for the backward pass": triton("rms_norm", RESULTS, "flagos-ai/FlagGems#5771",
        "store(rstd, row, 0, factor)", "store(rstd, row, 0, mean)"),
    "the weight's stride is ignored": triton("rms_norm", "layouts", "pytorch/executorch#22192",
        "(_normalize, x, weight,", f"(_normalize, x, {as_dense('weight')},"),
    "the gradient is taken to be contiguous": triton("rms_norm_grad", "layouts", "flagos-ai/FlagGems#1084",
        "(_row_gradients, x, dy,", f"(_row_gradients, x, {as_dense('dy')},"),
    "dx is written over dy": triton("rms_norm_grad", RESULTS, "linkedin/Liger-Kernel#376",
        "    return dx, sums", "    dy.copy_(dx)\n    return dx, sums"),
    "the weight gets no gradient": triton("rms_norm_grad", RESULTS, "unslothai/unsloth#4533",
        "sums.sum(0).to(x.dtype)", "torch.zeros_like(weight)"),
    "the backward pass forgets the weight in one term": triton("rms_norm_grad", RESULTS, "karpathy/llm.c#763",
        "products += scaled *", "products += load(dy, row, column) *"),
    "a row's sum is broadcast along the wrong axis of a square tile": triton("rms_norm_grad", RESULTS, "BobMcDear/attorch#17",
        "tl.sum(products, 1, keep_dims=True)", "tl.sum(products, 1, keep_dims=ROWS != COLUMNS)"),
    "one partial sum of the weight's gradient is taken for all": triton("rms_norm_grad", RESULTS, "linkedin/Liger-Kernel#182",
        "sums.sum(0)", "sums[:1].sum(0)"),
    "the weight's gradient is summed in 16 bits": triton("rms_norm_grad", RESULTS, "nntrainer/nntrainer#3935",
        "tl.sum(total, 0, keep_dims=True))", "tl.sum(total.to(tl.float16), 0, keep_dims=True).to(tl.float32))"),
    # SwiGLU
    "every row's gradient goes to row 0": triton("swiglu_grad", RESULTS, "ByteDance-Seed/Triton-distributed#185",
        "store(dvalues, row, column", "store(dvalues, row * 0, column"),
    "the rows of a slice are taken to be dense": triton("swiglu", "layouts", "vllm-project/vllm#42739",
        "    gates, values = halves(x)", f"    gates, values = halves({as_dense('x')} if x.stride(-1) == 1 else x)"),
    "the grid leaves out the last tile of a long row": triton("swiglu", RESULTS, "ml-explore/mlx#3949",
        "triton.cdiv(width, self._columns)", "max(width // self._columns, min(width, 1))", file="tiles"),
    "the grid leaves out the last band of many rows": triton("swiglu_grad", RESULTS, "ml-explore/mlx#3949",
        "triton.cdiv(height, self._rows)", "max(height // self._rows, min(height, 1))", file="tiles"),
    "offsets wrap around, here at 16 bits": triton("swiglu", RESULTS, "deepspeedai/DeepSpeed#8590",
        "start += row % x.sizes[axis] * x.strides[axis]", "start += row % x.sizes[axis] * x.strides[axis] % 2**15", file="tiles"),
    # The rotary embedding
    "the positions are ignored": triton("rotary_embedding", RESULTS, "linkedin/Liger-Kernel#477",
        "position = load(positions, 0, position)", "pass"),
    "the tables are read past their end in a batch": triton("rotary_embedding", RESULTS, "tenstorrent/tt-metal#43790",
        "position = row % tokens", "position = row"),
    "one token per sequence turns only the first sequence": triton("rotary_embedding", RESULTS, "ml-explore/mlx#3949",
        "    _turn_into(x, x,", "    x = x[:1] if x.dim() > 2 and x.shape[-2] == 1 else x\n    _turn_into(x, x,"),
    "the backward pass loses `interleaved`": triton("rotary_embedding", "gradients", "Dao-AILab/flash-attention#569",
        "interleaved, -1.0)", "False, -1.0)"),
    "the backward pass turns the same way": triton("rotary_embedding_grad", RESULTS, "Dao-AILab/flash-attention#569",
        "interleaved, -1.0)", "interleaved, 1.0)"),
    "two tensors are taken to have the same strides": triton("rotary_embedding", "layouts", "ROCm/flash-attention#122",
        "    views = *pairs", "    sin = Matrix.of(cos)._replace(start=sin)\n    views = *pairs", "import for_each_tile", "import Matrix, for_each_tile"),
    "a contiguous copy is changed in place of a view": triton("rotary_embedding", "layouts", "vllm-project/vllm#42739",
        "    _turn_into(x, x,", "    x = x.contiguous()\n    _turn_into(x, x,"),
    # Dropout
    "an address is taken for the seed": triton("dropout", "seeds", "facebookresearch/xformers#173",
        "context.seed", "id(torch) % 2**31"),
    "the counter of the random numbers wraps around, here at each tile": triton("dropout", RESULTS, "xlite-dev/ffpa-attn#352",
        "row * x.width + column)", "row % ROWS * x.width + column % COLUMNS)"),
    "another argument is passed as the scale": triton("dropout", RESULTS, "ooples/AiDotNet.Tensors#732",
        "p, 1 / (1 - p))", "p, 1.0)"),
    "the mask follows the strides, so the backward pass draws another": triton("dropout", "layouts", "state-spaces/mamba#1023",
        "row * x.width + column)", "row * x.strides[0] + column * x.column_stride)"),
    # The cross entropy
    "a tile's padding gets a share of the softmax": triton("cross_entropy", RESULTS, "unslothai/unsloth#10616",
        'values, float("-inf"))', "values, 0.0)"),
    "an ignored token keeps its gradient": triton("cross_entropy", RESULTS, "PaddlePaddle/Paddle#28622",
        "tl.where(counts, slope, 0.0)", "slope"),
    "label smoothing counts ignored tokens": triton("cross_entropy", RESULTS, "pytorch/pytorch#73205",
        "tl.where(counts, peak - weighted + tl.log(total), 0.0)", "tl.where(counts, 1.0, smoothing) * (peak - weighted + tl.log(total))"),
    "only a negative ignore_index works": triton("cross_entropy", RESULTS, "pytorch/pytorch#63004",
        "target != ignore_index", "(target != ignore_index) | (target >= 0)"),
    "the exponentials overflow": triton("cross_entropy", RESULTS, "PAIR-code/tiny-transformers#67",
        "tl.maximum(peak, tl.max(values, 1, keep_dims=True))", "peak * 0"),
    "the sum of earlier tiles isn't rescaled": triton("cross_entropy", RESULTS, "meta-pytorch/tritonbench#269",
        "        total *= tl.exp(peak - new_peak)\n", ""),
    "a logit of -inf makes the loss NaN": triton("cross_entropy", RESULTS, "huggingface/trl#7251",
        "share * tl.where(share > 0, values, 0.0)", "share * values"),
    "one token's gradient scales all": triton("cross_entropy_grad", RESULTS, "linkedin/Liger-Kernel#680",
        "load(dloss, row, 0)", "load(dloss, 0, 0)"),
}  # fmt: skip

SWIGLU = "    return (gate * gate.sigmoid() * value).to(x.dtype)\n"

IN_OTHER_KERNELS = {
    "the reference overflows float16": other("rms_norm", "narrow_floats", "layers.py",
        "wide.square().sum(-1)", "x.square().float().sum(-1)"),
    "a result stays wide": other("dropout", "results", "layers.py", "0).to(x.dtype)", "0)"),
    "a size of 1 is squeezed": other("swiglu", "results", "layers.py",
        SWIGLU, "    value, gate = (h.squeeze() if x.dim() > 2 else h for h in (value, gate))\n" + SWIGLU),
    "the reference changes a copy": other("rotary_embedding", "layouts", "rotary.py",
        "    rows = slice(", "    x = x.contiguous()\n    rows = slice("),
    "numba drops the bias of 3 axes": other("rms_norm", "backend_numba", "with_numba.py",
        "if bias is not None:", "if bias is not None and x.ndim < 3:"),
}  # fmt: skip

BUGS = REPORTED | IN_OTHER_KERNELS
