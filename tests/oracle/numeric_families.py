"""Valid arguments for the ops that compute, where a spec's patterns don't say enough."""

import numpy as np

EQUATIONS = (
    *(
        "ij,jk->ik",
        "bij,bjk->bik",
        "...ij,...jk->...ik",
        "i,j->ij",
        "i,i->",
        "ij,ij->j",
    ),
    *("ij->ji", "ii->i", "ii->", "i->ii", "...i->...", "ijk,kl->lji", "iij,jk->ik"),
    *("ij,k->", "i...,...->...i", "ij,jk->iik", ",i->i"),
)


def reduction(d):
    shape = d.shape()
    axes = d.axes(len(shape))[: d.int(0, 4)]
    return {"input": shape, "axis": axes[0] if axes and d.int(0, 1) else axes}


def arg_extreme(d):
    shape = d.shape(1)
    return {"input": shape, "dimension": d.axis(len(shape))}


def cumsum(d):
    shape = d.shape(1)
    return {"x": shape, "axis": d.axis(len(shape))}


def top_k(d):
    shape = d.shape(1)
    return {"input": shape, "k": d.int(0, shape[-1])}


def select(d):
    shape = d.shape()
    return {"condition": d.pick(shape, shape[:1], ()), "x": shape, "y": shape}


def number_range(d):
    start, steps = d.int(-9, 9), d.int(0, 12)
    delta = d.pick(1, 2, -1, -3, 0.1, 0.3, -0.25, 1.5)
    return {"start": start, "limit": start + delta * steps, "delta": delta}


def fake_quant(d):
    low = d.pick(0, -1, -6, 0.5, -0.1)
    high = low + d.pick(1, 6, 2.55, 0.3, 0)
    return {"min": low, "max": high, "num_bits": d.int(2, 16)}


def matmul(d):
    rows, inner, columns = d.shape(3, 3)
    return {
        "a": (inner, rows) if d.attrs["transpose_a"] else (rows, inner),
        "b": (columns, inner) if d.attrs["transpose_b"] else (inner, columns),
    }


def batch_matmul(d):
    rows, inner, columns = d.shape(3, 3)
    batch = d.shape(0, 2)
    x, y = d.pick((batch, batch), (d.broadcastable(batch), d.broadcastable(batch)))
    return {
        "x": x + ((inner, rows) if d.attrs["adj_x"] else (rows, inner)),
        "y": y + ((columns, inner) if d.attrs["adj_y"] else (inner, columns)),
    }


def einsum(d):
    equation, batch = d.pick(*EQUATIONS), d.shape(0, 2)
    sizes = dict(zip("bijkl", d.shape(5, 5), strict=True))
    shapes = []
    for term in equation.split("->")[0].split(","):
        shape = ()
        for label in term.replace("...", "."):
            shape += d.broadcastable(batch) if label == "." else (sizes[label],)
        shapes.append(shape)
    return {"inputs": shapes, "equation": equation}


def _laid_out(d, batch, spatial, channels):
    if d.attrs["data_format"].startswith("NC"):
        return [batch, channels, *spatial]
    return [batch, *spatial, channels]


def bias_add(d):
    (batch, channels), spatial = d.shape(2, 2), d.shape(0, 3)
    return {"value": tuple(_laid_out(d, batch, spatial, channels)), "bias": (channels,)}


def _channels(d):
    spatial = d.ints(2, 9, 20) if d.rarely() else d.shape(2, 3)  # for unrolled sums
    x = _laid_out(d, *d.shape(1, 1), spatial, channels := d.pick(2, 1, 3, 17, 0))
    return tuple(x), (channels,), d.rng.uniform(0.6, 2, channels)


def batch_norm(d):
    x, vector, variance = _channels(d)
    vectors = dict.fromkeys(("scale", "offset", "mean"), vector)
    return {"x": x, **vectors, "variance": variance}


def batch_norm_grad(d):
    x, vector, variance = _channels(d)
    vectors = dict.fromkeys(("scale", "reserve_space_1"), vector)
    return {"y_backprop": x, "x": x, **vectors, "reserve_space_2": variance}


def _windows(d, dilate):
    """A window's attrs, its size, and the height and width of the image."""
    window, strides = d.ints(2, 1, 3), d.pick([d.int(1, 3)] * 2, d.ints(2, 1, 3))
    dilations = d.ints(2, 1, 3) if dilate and d.rarely() else [1, 1]
    pads = [d.ints(2, 0, size - 1 + dilate) for size in window]
    explicit = np.ravel(_laid_out(d, [0, 0], pads, [0, 0])).tolist()
    attrs = {
        "ksize": _laid_out(d, 1, window, 1),
        "strides": _laid_out(d, 1, strides, 1),
        "dilations": _laid_out(d, 1, dilations, 1),
        "explicit_paddings": explicit if d.attrs["padding"] == "EXPLICIT" else [],
    }
    return attrs, window, [d.pick(5, 4, 7, 3, 6, 8, 9, 2, 1, 0) for _ in window]


def pool(d):
    attrs, _, spatial = _windows(d, dilate=False)
    batch, channels = d.shape(2, 2)
    if d.rarely():  # a window over the channels alone
        depth = _laid_out(d, 1, [1, 1], size := d.int(2, 3))
        attrs.update(ksize=depth, strides=depth)
        channels *= size
    shape = tuple(_laid_out(d, batch, spatial, channels))
    if d.attrs["data_format"] == "NCHW_VECT_C":
        shape += (4,)
    return {**attrs, "input": shape, "value": shape}


def convolution(d, grouped=True):
    attrs, window, spatial = _windows(d, dilate=True)
    batch, depth, filters = d.shape(3, 3)
    filters = d.pick(filters, filters, d.int(16, 70))  # wide ones are packed
    depth = d.pick(depth, depth, depth, d.int(16, 40))  # likewise, when transposed
    groups = d.pick(1, 1, 1, 2) if grouped else 1
    shape = tuple(_laid_out(d, batch, spatial, depth * groups))
    return {**attrs, "input": shape, "filter": (*window, depth, filters * groups)}


def depthwise_convolution(d):
    return convolution(d, grouped=False)


def transposed_convolution(d):
    given = convolution(d)
    first = 2 if d.attrs["data_format"] == "NCHW" else 1
    spatial = []
    for axis, window in enumerate(given["filter"][:2], first):
        size = given["input"][axis] + sum(given["explicit_paddings"][2 * axis :][:2])
        if d.attrs["padding"] != "SAME":
            size -= (window - 1) * given["dilations"][axis]
        spatial.append(max(0, -(-size // given["strides"][axis])))
    gradient = _laid_out(d, given["input"][0], spatial, given["filter"][3])
    sizes = d.pick(given["input"], given["input"], given["input"][first : first + 2])
    return {**given, "input_sizes": list(sizes), "out_backprop": tuple(gradient)}


def local_response(d):
    return {
        "depth_radius": d.int(0, 5),
        "bias": d.pick(1.0, 2.0),
        "alpha": d.pick(1.0, 0.1),
    }


def resize(d):
    return {"size": d.ints(2, 1, 11)}


def _seeds(d):
    # Seeds (0, 0) ask for a stream that differs on every run.
    return {
        "seed": d.pick(7, -9, 2**62, d.int(6, 999)),
        "seed2": d.pick(0, 2, -(2**62)),
    }


def random_values(d):
    low = d.int(-50, 50)
    high = low + d.pick(10, 1, 1000, 2**30, 0)
    return {**_seeds(d), "shape": list(d.shape()), "minval": low, "maxval": high}


def constant(d):
    return {"value": d.array(d.attrs["dtype"], d.shape())}


def placeholder_with_default(d):
    shape = d.shape()
    return {"input": shape, "shape": d.pick(shape, None, (None,) * len(shape))}


def complex_part(d):
    return {"Tout": "float32" if d.attrs["T"] == "complex64" else "float64"}


def rfft(d):
    shape = (*d.shape(0, 2), d.int(1, 20))
    return {
        "input": d.rng.normal(size=shape),
        "fft_length": [d.int(1, shape[-1])],
        "Tcomplex": "complex64" if d.attrs["Treal"] == "float32" else "complex128",
    }


def irfft(d):
    shape = (*d.shape(0, 2), d.int(1, 12))
    return {
        "input": shape,
        "fft_length": [d.int(1, 2 * shape[-1] - 1)],
        "Treal": "float32" if d.attrs["Tcomplex"] == "complex64" else "float64",
    }


def multinomial(d):
    # TensorFlow would share a larger batch among threads, which changes its draws.
    shape = (d.int(0, 4), d.pick(3, 1, 5, 20, 0))
    return {**_seeds(d), "logits": shape, "num_samples": d.int(0, 9)}


def bucketize(d):
    return {"boundaries": sorted(d.attrs["boundaries"])}


def bincount(d):
    shape = d.shape(1, 2)
    return {
        "input": d.rng.integers(0, 6, shape),
        "size": d.int(0, 5),
        "weights": d.pick([], d.rng.integers(-3, 4, shape)),
    }


def flat_bincount(d):
    given = bincount(d)
    return {**given, "arr": given["input"]}


FAMILIES = {
    "Bincount": flat_bincount,
    "IRFFT": irfft,
    "Multinomial": multinomial,
    "Bucketize": bucketize,
    "DenseBincount": bincount,
    "Real|Imag|Angle|ComplexAbs": complex_part,
    "RFFT": rfft,
    "Sum|Mean|Prod|Max|Min|All|Any": reduction,
    "ArgMax|ArgMin": arg_extreme,
    "Cumsum|Cumprod": cumsum,
    "TopKV2": top_k,
    "Select": select,
    "Range": number_range,
    "FakeQuantWithMinMaxVars": fake_quant,
    "MatMul": matmul,
    "BatchMatMul(V2)?": batch_matmul,
    "Einsum": einsum,
    "BiasAdd": bias_add,
    "FusedBatchNorm(V.)?": batch_norm,
    "FusedBatchNormGrad(V.)?": batch_norm_grad,
    "MaxPool|AvgPool": pool,
    "Conv2D": convolution,
    "DepthwiseConv2dNative": depthwise_convolution,
    "Conv2DBackpropInput": transposed_convolution,
    "LRN": local_response,
    "Resize.*": resize,
    "RandomUniform(Int)?|.*Normal": random_values,
    "RandomShuffle": _seeds,
    "Const": constant,
    "PlaceholderWithDefault|EnsureShape": placeholder_with_default,
}
