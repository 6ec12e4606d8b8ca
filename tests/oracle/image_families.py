"""Valid arguments for the ops on volumes, boxes and resampled images."""

import numpy as np


def _windows(d):
    """Channels come last, since TensorFlow's CPU kernels take no other layout."""
    window, sizes = d.ints(3, 1, 3), d.ints(3, 3, 6)
    attrs = {
        "ksize": [1, *window, 1],
        "strides": [1, *d.ints(3, 1, 3), 1],
        "dilations": [1] * 5,
        "data_format": "NDHWC",
    }
    return attrs, window, (d.int(1, 2), *sizes, d.int(1, 3))


def pool_3d(d):
    attrs, _, shape = _windows(d)
    return {**attrs, "input": shape}


def convolution_3d(d):
    attrs, window, shape = _windows(d)
    return {**attrs, "input": shape, "filter": (*window, shape[-1], d.int(1, 3))}


def transposed_convolution_3d(d):
    given = convolution_3d(d)
    (batch, *sizes, _), (*window, _, filters) = given["input"], given["filter"]
    if d.attrs["padding"] == "VALID":
        sizes = np.subtract(sizes, window) + 1
    counts = -(-np.array(sizes) // given["strides"][1:4])
    gradient = (batch, *counts.tolist(), filters)
    return {**given, "input_sizes": list(given["input"]), "out_backprop": gradient}


def _images(d):
    return d.rng.uniform(0, 100, (d.int(1, 2), *d.ints(2, 1, 7), d.int(1, 3)))


def crop(d):
    images, count = _images(d), d.int(0, 4)
    return {
        "image": images,
        "boxes": d.rng.uniform(-0.2, 1.2, (count, 4)),
        "box_ind": d.ints(count, 0, len(images) - 1),
        "crop_size": d.ints(2, 1, 5),
    }


def bicubic(d):
    return {"images": _images(d), "size": d.ints(2, 1, 11)}


def scale_and_translate(d):
    kinds = ("lanczos1", "lanczos3", "lanczos5", "gaussian", "box", "triangle")
    return {
        **bicubic(d),
        "scale": d.rng.uniform(0.3, 3, 2),
        "translation": d.rng.uniform(-2, 2, 2),
        "kernel_type": d.pick(*kinds, "keyscubic", "mitchellcubic"),
    }


def suppression(d):
    count = d.int(0, 12)
    return {
        "boxes": d.rng.integers(0, 6, (count, 4)),
        "scores": d.rng.integers(-2, 9, count) / 8,
        "max_output_size": d.int(0, 8),
        "iou_threshold": d.pick(0.5, 0.25, 0, 1),
        "score_threshold": d.pick(0, 0.25, -np.inf),
        "soft_nms_sigma": d.pick(0, 0.5),
    }


FAMILIES = {
    "...Pool3D": pool_3d,
    "Conv3D": convolution_3d,
    "Conv3DBackpropInputV2": transposed_convolution_3d,
    "CropAndResize": crop,
    "ResizeBicubic": bicubic,
    "ScaleAndTranslate": scale_and_translate,
    "NonMaxSuppression.*": suppression,
}
