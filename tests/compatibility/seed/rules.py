"""Kernels of the specs that state rules. They import no runtime, so any library can link them."""

import numpy as np


def every_rule(x, rows, mask, *, halves_last, with_total, axis, scale):
    halves = x if halves_last else x.swapaxes(-1, -2)
    kept = rows if mask is None else rows[np.broadcast_to(mask, rows.shape)]
    picked = halves[..., kept, : halves.shape[-1] // 2] * x.dtype.type(scale)
    return picked, np.asarray(x.sum(axis)) if with_total else None


def weigh(x, weight):
    return x * weight


def add_into(total, parts):
    total += sum(parts)
