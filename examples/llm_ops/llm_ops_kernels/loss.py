"""The torch references of the cross entropy."""

import torch
from torch import Tensor

from .tensors import widen


def cross_entropy(
    logits: Tensor, target: Tensor, *, ignore_index: int, label_smoothing: float
) -> Tensor:
    classes = logits.shape[-1]
    wanted = torch.arange(classes, device=logits.device) == target[..., None]
    shares = wanted * (1 - label_smoothing) + label_smoothing / classes
    logs = widen(logits).log_softmax(-1)
    counts = target != ignore_index
    logits.copy_(torch.where(counts[..., None], logs.exp() - shares, 0))
    # A class that is ruled out has a log of -inf, and 0 times that is NaN.
    loss = torch.where(shares > 0, shares * -logs, 0).sum(-1)
    return torch.where(counts, loss, 0)


def cross_entropy_grad(dloss: Tensor, slopes: Tensor) -> Tensor:
    return (dloss[..., None] * slopes).to(slopes.dtype)
