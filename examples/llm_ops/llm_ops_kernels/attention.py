"""Attention and its gradients, in numpy."""

import math

import numpy as np

from .arrays import Array, widen


def attention(
    q: Array,
    k: Array,
    v: Array,
    mask: Array | None,
    *,
    scale: float | None,
    causal: bool,
    return_weights: bool,
) -> tuple[Array, Array | None]:
    weights = attention_weights(q, k, mask, scale, causal)
    y = weights @ widen(v)[..., None, :, :]
    y = y.reshape(*q.shape[:-1], v.shape[-1]).astype(q.dtype, copy=False)
    return y, weights.astype(q.dtype, copy=False) if return_weights else None


def attention_grad(
    q: Array,
    k: Array,
    v: Array,
    mask: Array | None,
    dy: Array,
    dweights: Array | None,
    *,
    scale: float | None,
    causal: bool,
) -> tuple[Array, ...]:
    weights = attention_weights(q, k, mask, scale, causal)
    queries, dy = (widen(x).reshape(*weights.shape[:-1], x.shape[-1]) for x in (q, dy))
    total = dy @ widen(v)[..., None, :, :].mT
    if dweights is not None:
        total += widen(dweights)
    dscores = weights * (total - (total * weights).sum(-1, keepdims=True))
    dscores *= _scale_or_default(scale, q)
    dq = (dscores @ widen(k)[..., None, :, :]).reshape(q.shape)
    dk, dv = (dscores.mT @ queries).sum(-3), (weights.mT @ dy).sum(-3)
    return tuple(each.astype(q.dtype, copy=False) for each in (dq, dk, dv))


def _scale_or_default(scale: float | None, q: Array) -> float:
    return 1 / math.sqrt(max(q.shape[-1], 1)) if scale is None else scale


def attention_weights(
    q: Array, k: Array, mask: Array | None, scale: float | None, causal: bool
) -> Array:
    """The softmax of the scores, with the heads in their groups."""
    *batch, heads, queries, depth = q.shape
    groups, keys = k.shape[-3:-1]
    grouped = (*batch, groups, heads // groups, queries)
    scores = widen(q).reshape(*grouped, depth) @ widen(k)[..., None, :, :].mT
    scores *= _scale_or_default(scale, q)
    if mask is not None:
        visible = np.broadcast_to(mask, (*batch, heads, queries, keys))
        scores[~visible.reshape(scores.shape)] = -np.inf
    if causal:
        scores[..., ~np.tri(queries, keys, dtype=bool)] = -np.inf
    best = scores.max(-1, keepdims=True, initial=-np.inf)
    weights: Array = np.exp(scores - np.where(best == -np.inf, 0, best))
    # The best key's term is 1, so only a query that sees no key has a smaller sum.
    weights /= np.maximum(weights.sum(-1, keepdims=True), 1)
    return weights
