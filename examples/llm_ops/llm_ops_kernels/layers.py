"""The torch references of the ops that work on each row or value alone."""

import torch
from torch import Tensor

from opwright_runtime import KernelContext

from .tensors import halves, widen


def rms_norm(
    x: Tensor, weight: Tensor, bias: Tensor | None, *, epsilon: float
) -> tuple[Tensor, Tensor]:
    wide = widen(x)
    rstd = torch.rsqrt(wide.square().sum(-1) / max(x.shape[-1], 1) + epsilon)
    y = wide * rstd[..., None] * weight
    if bias is not None:
        y += bias
    return y.to(x.dtype), rstd


def rms_norm_grad(
    dy: Tensor, x: Tensor, weight: Tensor, rstd: Tensor
) -> tuple[Tensor, Tensor]:
    unit, scaled = x * rstd[..., None], widen(dy) * weight
    dx = (scaled - unit * (scaled * unit).mean(-1, keepdim=True)) * rstd[..., None]
    dweight = (dy * unit).sum_to_size(weight.shape)
    return dx.to(x.dtype), dweight.to(x.dtype)


def swiglu(x: Tensor) -> Tensor:
    gate, value = halves(widen(x))
    return (gate * gate.sigmoid() * value).to(x.dtype)


def swiglu_grad(dy: Tensor, x: Tensor) -> Tensor:
    gate, value = halves(widen(x))
    sigmoid = gate.sigmoid()
    passed = dy * sigmoid
    dgate = passed * value * (1 + gate * (1 - sigmoid))
    return torch.cat([dgate, passed * gate], -1).to(x.dtype)


def dropout(context: KernelContext, x: Tensor, *, p: float) -> Tensor:
    generator = torch.Generator(x.device).manual_seed(context.seed)
    draws = torch.rand(x.shape, generator=generator, device=x.device)
    return torch.where(draws >= p, widen(x) / (1 - p), 0).to(x.dtype)
