"""Ops on the boxes that a detector proposes."""

import numpy as np

from .arrays import Array, widen


def nms(boxes: Array, scores: Array, *, iou_threshold: float) -> Array:
    corners = boxes.astype(np.float64)
    starts, ends = corners[:, :2], corners[:, 2:]
    areas = _area(starts, ends)
    candidates = np.argsort(-widen(scores), kind="stable")
    kept = []
    while candidates.size:
        best, others = candidates[0], candidates[1:]
        kept.append(best)
        shared = _area(
            np.maximum(starts[best], starts[others]),
            np.minimum(ends[best], ends[others]),
        )
        union = areas[best] + areas[others] - shared
        candidates = others[~(shared > iou_threshold * union)]
    return np.array(kept, np.int64)


def _area(starts: Array, ends: Array) -> Array:
    areas: Array = np.maximum(ends - starts, 0).prod(-1)
    return areas


def roi_align(
    images: Array,
    boxes: Array,
    image_index: Array,
    *,
    output_size: tuple[int, ...],
    samples: int,
    layout: str,
) -> Array:
    maps = widen(images if layout == "NCHW" else images.transpose(0, 3, 1, 2))
    rows, columns = bin_weights(boxes, maps.shape[2:], output_size, samples)
    regions = np.empty((len(boxes), maps.shape[1], *output_size), images.dtype)
    for region, image in enumerate(image_index):
        regions[region] = rows[region] @ maps[image] @ columns[region].T
    return regions if layout == "NCHW" else regions.transpose(0, 2, 3, 1)


def roi_align_grad(
    images: Array,
    boxes: Array,
    image_index: Array,
    dregions: Array,
    *,
    output_size: tuple[int, ...],
    samples: int,
    layout: str,
) -> Array:
    order = (0, 1, 2, 3) if layout == "NCHW" else (0, 3, 1, 2)
    dimages = np.zeros(images.shape)
    maps, grads = dimages.transpose(order), widen(dregions).transpose(order)
    rows, columns = bin_weights(boxes, maps.shape[2:], output_size, samples)
    for region, image in enumerate(image_index):
        maps[image] += rows[region].T @ grads[region] @ columns[region]
    return dimages.astype(images.dtype, copy=False)


def bin_weights(
    boxes: Array, pixels: tuple[int, ...], bins: tuple[int, ...], samples: int
) -> tuple[Array, Array]:
    """For each region, what each bin takes from each row, and from each column."""
    x1, y1, x2, y2 = boxes.astype(np.float64).T
    return (
        _along_side(y1, y2, pixels[0], bins[0], samples),
        _along_side(x1, x2, pixels[1], bins[1], samples),
    )


def _along_side(
    start: Array, end: Array, pixels: int, bins: int, samples: int
) -> Array:
    fractions = (np.arange(bins * samples) + 0.5) / (bins * samples)
    points = np.clip(
        start[:, None] + np.outer(end - start, fractions) - 0.5, 0, pixels - 1
    )
    weights = np.maximum(1 - abs(points[..., None] - np.arange(pixels)), 0)
    means: Array = weights.reshape(len(start), bins, samples, pixels).mean(2)
    return means
