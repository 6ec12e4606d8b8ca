"""Ops that work on each row or value alone."""

import numpy as np

from opwright_runtime import KernelContext

from .arrays import Array, widen


def rms_norm(x: Array, weight: Array, bias: Array | None, *, epsilon: float) -> Array:
    wide = widen(x)
    mean_square = np.square(wide).sum(-1, keepdims=True) / max(x.shape[-1], 1)
    y: Array = wide / np.sqrt(mean_square + epsilon) * widen(weight)
    if bias is not None:
        y += widen(bias)
    return y.astype(x.dtype, copy=False)


def rms_norm_grad(
    dy: Array, x: Array, weight: Array, *, epsilon: float
) -> tuple[Array, Array]:
    wide, count = widen(x), max(x.shape[-1], 1)
    root = np.sqrt(np.square(wide).sum(-1, keepdims=True) / count + epsilon)
    unit, scaled = wide / root, widen(dy) * widen(weight)
    dx = (scaled - unit * (scaled * unit).sum(-1, keepdims=True) / count) / root
    dweight = (widen(dy) * unit).sum(tuple(range(x.ndim - 1)), np.float64)
    return dx.astype(x.dtype, copy=False), dweight.astype(x.dtype)


def swiglu(x: Array) -> Array:
    gate, value = np.split(widen(x), 2, axis=-1)
    y: Array = gate / (1 + np.exp(-gate)) * value
    return y.astype(x.dtype, copy=False)


def swiglu_grad(dy: Array, x: Array) -> Array:
    gate, value = np.split(widen(x), 2, axis=-1)
    sigmoid = 1 / (1 + np.exp(-gate))
    passed = widen(dy) * sigmoid
    halves = passed * value * (1 + gate * (1 - sigmoid)), passed * gate
    return np.concatenate(halves, axis=-1).astype(x.dtype, copy=False)


def dropout(
    context: KernelContext, x: Array, *, p: float, seed: int | None
) -> tuple[Array, Array]:
    generator = context.state.get("generator", lambda: np.random.default_rng(seed))
    kept = generator.random(x.shape) >= p
    return np.where(kept, widen(x) / (1 - p), 0).astype(x.dtype, copy=False), kept


def quantize(
    x: Array, scale: Array, zero_point: Array | None, *, out_dtype: str, axis: int
) -> Array:
    along_axis = (x.shape[axis],) + (1,) * (x.ndim - 1 - axis)
    steps = np.nan_to_num(np.rint(widen(x) / widen(scale).reshape(along_axis)))
    if zero_point is not None:
        steps += zero_point.reshape(along_axis)
    limits = np.iinfo(out_dtype)
    y: Array = np.clip(steps, limits.min, limits.max).astype(out_dtype)
    return y
