"""The cross entropy in Triton."""

import torch
import triton
import triton.language as tl
from torch import Tensor

from .tiles import (
    columns_from,
    for_each_band,
    for_each_tile,
    load,
    own_band,
    own_tile,
    store,
)


def cross_entropy(
    logits: Tensor, target: Tensor, *, ignore_index: int, label_smoothing: float
) -> Tensor:
    loss = logits.new_empty(target.shape, dtype=torch.float32)
    columns = target[..., None], loss[..., None]
    for_each_band(_loss_and_slopes, logits, *columns, ignore_index, label_smoothing)
    return loss


def cross_entropy_grad(dloss: Tensor, slopes: Tensor) -> Tensor:
    dlogits = torch.empty_like(slopes)
    for_each_tile(_scale_rows, slopes, dloss[..., None], dlogits)
    return dlogits


@triton.jit
def _loss_and_slopes(
    logits,
    targets,
    losses,
    ignore_index,
    smoothing,
    ROWS: tl.constexpr,
    COLUMNS: tl.constexpr,
):
    row = own_band(ROWS)
    target = load(targets, row, 0)
    counts = target != ignore_index

    # One pass finds the greatest logit, and the sum of exponentials relative to it. The
    # start is finite, so that a first tile that is all -inf doesn't give -inf - -inf.
    peak = tl.full((ROWS, 1), -3.4e38, tl.float32)
    total = tl.full((ROWS, 1), 0, tl.float32)
    weighted = tl.full((ROWS, 1), 0, tl.float32)
    for first in range(0, logits.width, COLUMNS):
        column = columns_from(first, COLUMNS)
        values = load(logits, row, column)
        share = _share(column, target, smoothing, logits.width)
        weighted += tl.sum(share * tl.where(share > 0, values, 0.0), 1, keep_dims=True)
        values = tl.where(column < logits.width, values, float("-inf"))
        new_peak = tl.maximum(peak, tl.max(values, 1, keep_dims=True))
        total *= tl.exp(peak - new_peak)
        total += tl.sum(tl.exp(values - new_peak), 1, keep_dims=True)
        peak = new_peak
    store(losses, row, 0, tl.where(counts, peak - weighted + tl.log(total), 0.0))

    for first in range(0, logits.width, COLUMNS):
        column = columns_from(first, COLUMNS)
        chance = tl.exp(load(logits, row, column) - peak) / total
        slope = chance - _share(column, target, smoothing, logits.width)
        store(logits, row, column, tl.where(counts, slope, 0.0))


@triton.jit
def _share(column, target, smoothing, classes):
    """The probability that the smoothed target gives to each class."""
    return tl.where(column == target, 1.0 - smoothing, 0.0) + smoothing / classes


@triton.jit
def _scale_rows(slopes, dloss, dlogits, ROWS: tl.constexpr, COLUMNS: tl.constexpr):
    row, column = own_tile(slopes, ROWS, COLUMNS)
    store(dlogits, row, column, load(slopes, row, column) * load(dloss, row, 0))
