"""Compiles each Triton kernel of llm_ops for an H100. It needs no GPU, and runs nothing."""

from functools import partial
from types import SimpleNamespace

import torch
import triton
from llm_ops_kernels.with_triton import dropout, loss, rms_norm, rotary, swiglu
from triton.backends.compiler import GPUTarget


def only_compile(kernel, grid):
    return partial(kernel.warmup, grid=grid)


def call_each_kernel(shape, dtype):
    *batch, width = shape
    x, weight = torch.ones(shape, dtype=dtype), torch.ones(width, dtype=dtype)
    per_row, target = torch.ones(batch), torch.ones(batch, dtype=torch.int64)
    half = x[..., : width // 2]
    rms_norm.rms_norm(x, weight, weight, epsilon=1e-6)
    rms_norm.rms_norm_grad(x, x, weight, per_row)
    swiglu.swiglu(x)
    swiglu.swiglu_grad(half, x)
    rotary.rotary_embedding(x, half[0], half[0], target[0], interleaved=False)
    rotary.rotary_embedding_grad(x, half[0], half[0], None, interleaved=True)
    dropout.dropout(SimpleNamespace(seed=2**62), x, p=0.1)
    loss.cross_entropy(x, target, ignore_index=-100, label_smoothing=0.1)
    loss.cross_entropy_grad(per_row, x)


if __name__ == "__main__":
    driver = SimpleNamespace(
        get_current_device=lambda: 0,
        get_current_stream=lambda device: 0,
        get_current_target=lambda: GPUTarget("cuda", 90, 32),
    )
    triton.runtime.driver.set_active(driver)
    triton.JITFunction.__getitem__ = only_compile
    call_each_kernel((2, 3, 64), torch.bfloat16)
    call_each_kernel((1, 1, 2), torch.float32)  # Triton makes a constant of each 1
