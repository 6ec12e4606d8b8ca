"""How large the terms are that add up to each element of a result.

The rounding error of a sum follows the magnitudes of its terms, not its result, which
may be near 0 where they cancel. Terms that go into other elements don't count.
"""

import re

import numpy as np

import opwright_tf

# Sums of products. On the magnitudes of their inputs, they add their terms' magnitudes.
MULTILINEAR = (
    "Sum|Mean|Cumsum|AddN|.*MatMul.*|Einsum|Conv2D.*|Depthwise.*|AvgPool|ResizeBilinear"
    "|BiasAddGrad|AvgPoolGrad|MirrorPadGrad|ScatterNd|UnsortedSegmentSum|Resize.*Grad"
    "|Conv3D.*|AvgPool3D|SparseSegment.*"
)
# Nothing cancels in these.
RELATIVE = "Prod|Cumprod|Softmax|LRN"
# Each element is a sum over much of the first input, with weights of at most about 1.
MIXING = "I?RFFT|CropAndResize|ResizeBicubic|ScaleAndTranslate"
_INDEX_INPUTS = (
    "axis",
    "input_sizes",
    "filter_sizes",
    "orig_input_shape",
    "size",
    "shape",
    "paddings",
    "indices",
    "segment_ids",
    "num_segments",
)


def adds_many_terms(opcode):
    others = "FusedBatchNorm.*|LogSoftmax|Range|MaxPoolGrad|LRNGrad|Fake.*Gradient"
    return bool(re.fullmatch(f"{MULTILINEAR}|{RELATIVE}|{MIXING}|{others}", opcode))


def term_magnitudes(call, index, result):
    """For each element of output `index`, whose reference value is `result`."""
    if re.fullmatch(MULTILINEAR, call.op):
        # Our kernel only sizes the bound: if it is 10% wrong, so is a bound of a few ε.
        inputs = {
            name: value if name in _INDEX_INPUTS else _magnitude(value)
            for name, value in call.inputs.items()
        }
        return opwright_tf.dialect.function(call.op)(**inputs, **call.attrs)
    if re.fullmatch(MIXING, call.op):
        largest = _magnitude(call.arrays()[0]).max(initial=0)
        return np.maximum(np.abs(result), largest)
    if call.op == "MaxPoolGrad":  # which is linear in its last input
        inputs = {name: value.astype(float) for name, value in call.inputs.items()}
        inputs["grad"] = _magnitude(inputs["grad"]).astype(float)
        return opwright_tf.max_pool_grad(**inputs, **call.attrs)
    if call.op == "LRNGrad":  # each channel has a direct term, and one through the sums
        inputs = {name: _magnitude(value) for name, value in call.inputs.items()}
        direct = opwright_tf.lrn_grad(
            **{**inputs, "output_image": 0 * inputs["output_image"]}, **call.attrs
        )
        return direct + np.abs(opwright_tf.lrn_grad(**inputs, **call.attrs) - direct)
    if call.op == "FakeQuantWithMinMaxVarsGradient" and index > 0:
        return _magnitude(call.inputs["gradients"]).sum()
    if call.op == "LogSoftmax":  # the logarithm is of a sum that is at least 1
        return np.abs(result) + 1
    if call.op == "Range":
        return np.abs(result) + _magnitude(call.inputs["start"])
    if call.op.startswith("FusedBatchNorm") and call.inputs["x"].size:
        terms = _gradient_terms if "Grad" in call.op else _batch_norm_terms
        found = terms(*_per_channel(call), call.attrs)
        if index < len(found):
            return found[index].reshape(result.shape)
    return np.abs(result)


def polynomial_terms(call):
    """Of an activation's gradient, as a polynomial in the activation."""
    names = ("dy", "y") if "y" in call.inputs else ("gradients", "outputs")
    dy, y = (np.abs(call.inputs[name].astype(complex)) for name in names)
    return np.nan_to_num(dy * (2 + y if "outputs" in call.inputs else 1 + y * y))


def _magnitude(value):
    """In float32, which every one of these ops takes. NaN and infinity count as 0."""
    if isinstance(value, list):
        return [_magnitude(item) for item in value]
    sizes = np.abs(value.astype(complex))
    return np.where(np.isfinite(sizes), sizes, 0).astype(np.float32)


def _per_channel(call):
    """The inputs in float64, shaped to broadcast with x, and the axes that are summed."""
    rank = call.inputs["x"].ndim
    channel = 1 if call.attrs["data_format"].startswith("NC") else rank - 1
    axes = tuple(axis for axis in range(rank) if axis != channel)
    inputs = {
        name: (np.expand_dims(v, axes) if v.ndim == 1 else v).astype(float)
        for name, v in call.inputs.items()
    }
    return inputs, axes


def _batch_norm_terms(inputs, axes, attrs):
    x, mean, variance = inputs["x"], np.abs(inputs["mean"]), inputs["variance"]
    statistics = running = [mean, np.abs(variance)]
    if attrs["is_training"]:
        mean = np.abs(x).mean(axes, keepdims=True)
        variance = x.var(axes, keepdims=True)
        statistics = running = [mean, np.square(x).mean(axes, keepdims=True)]
        if (factor := attrs["exponential_avg_factor"]) != 1:
            running = [
                abs(1 - factor) * np.abs(inputs[name]) + abs(factor) * new
                for name, new in zip(("mean", "variance"), statistics, strict=True)
            ]
    gain = np.abs(inputs["scale"]) / np.sqrt(variance + attrs["epsilon"])
    return [(np.abs(x) + mean) * gain + np.abs(inputs["offset"]), *running, *statistics]


def _gradient_terms(inputs, axes, attrs):
    deviation = np.sqrt(inputs["reserve_space_2"] + attrs["epsilon"])
    normalized = (np.abs(inputs["x"]) + np.abs(inputs["reserve_space_1"])) / deviation
    dx = dy = np.abs(inputs["y_backprop"])
    products = dy * normalized
    if attrs["is_training"]:
        dx = dy + dy.mean(axes, keepdims=True)
        dx += normalized * products.mean(axes, keepdims=True)
    return [dx * np.abs(inputs["scale"]) / deviation, products.sum(axes), dy.sum(axes)]
