"""Valid arguments for the backward ops, from a drawn call of the forward op."""

import numpy as np

import opwright_tf
from opwright_runtime import TensorInfo, errors, infer
from tests.oracle import array_families, numeric_families


def _result_shape(d, opcode, given, **inputs):
    """The forward op's, for inputs given as shapes or arrays. Any, if it refuses."""
    op = opwright_tf.dialect.node_class(opcode)
    drawn = {**d.attrs, **given}
    passed = op._op.signature.passed
    attrs = {attr.param: drawn[attr.param] for attr in passed if attr.param in drawn}
    infos = {
        name: TensorInfo(None, value) if isinstance(value, tuple) else value
        for name, value in inputs.items()
    }
    try:
        return infer(op, infos, **attrs)["output"].shape
    except errors.OpError:
        return d.shape(4, 4)


def same_shapes(d):
    shape = d.shape()
    names = ("gradients", "features", "outputs", "y", "dy")
    return dict.fromkeys(names, shape)


def bias_add_grad(d):
    return {"out_backprop": numeric_families.bias_add(d)["value"]}


def _convolution(d, opcode, given):
    image, filter = given["input"], given["filter"]
    return {
        **given,
        "input_sizes": list(image),
        "filter_sizes": list(filter),
        "out_backprop": _result_shape(d, opcode, given, input=image, filter=filter),
    }


def convolution_grad(d):
    return _convolution(d, "Conv2D", numeric_families.convolution(d))


def depthwise_convolution_grad(d):
    given = numeric_families.depthwise_convolution(d)
    return _convolution(d, "DepthwiseConv2dNative", given)


def avg_pool_grad(d):
    given = numeric_families.pool(d)
    grad = _result_shape(d, "AvgPool", given, value=given["value"])
    return {**given, "orig_input_shape": list(given["value"]), "grad": grad}


def _maxima(d):
    """TensorFlow's MaxPoolGradGrad looks for the values of orig_output in the image."""
    given = numeric_families.pool(d)
    image = d.rng.integers(0, 9, given["input"]).astype(np.float32)
    attrs = {name: given[name] for name in ("ksize", "strides", "explicit_paddings")}
    attrs |= {name: d.attrs[name] for name in ("padding", "data_format")}
    try:
        pooled = opwright_tf.max_pool(image, **attrs)
    except errors.OpError:
        pooled = np.zeros(d.shape(4, 4))
    return {**given, "orig_input": image, "orig_output": pooled}


def max_pool_grad(d):
    given = _maxima(d)
    return {**given, "grad": given["orig_output"].shape}


def max_pool_grad_grad(d):
    given = _maxima(d)
    return {**given, "grad": given["orig_input"].shape}


def strided_slice_grad(d):
    given = array_families.strided_slice(d)
    bounds = {name: np.int32(given[name]) for name in ("begin", "end", "strides")}
    dy = _result_shape(d, "StridedSlice", given, input=given["input"], **bounds)
    return {**given, "shape": list(given["input"]), "dy": dy}


def mirror_pad_grad(d):
    given = array_families.mirror_pad(d)
    padded = np.add(given["input"], given["paddings"].sum(1)).astype(int)
    return {**given, "input": tuple(padded.tolist())}


def scatter_nd(d):
    shape, leading = d.shape(1), d.shape(1 - d.rarely(), 2)
    depth = d.int(1 - d.rarely(), len(shape))
    policy = d.pick("", "IGNORE", "ERROR", "DEFAULT")
    tops = np.maximum(np.array(shape[:depth], int), 1) + (policy == "IGNORE")
    return {
        "indices": d.rng.integers(0, tops, (*leading, depth)),
        "updates": (*leading, *shape[depth:]),
        "shape": list(shape),
        "bad_indices_policy": policy,
    }


def scatter_update(d):
    given = scatter_nd(d)
    # TensorFlow has no kernel for the 16-bit indices that its signature allows.
    index_type = d.attrs["Tindices"] if d.rarely() else d.pick("int32", "int64")
    return {**given, "Tindices": index_type, "tensor": tuple(given["shape"])}


def segment_sum(d):
    shape, count = d.shape(), d.int(0, 4)
    ids = d.rng.integers(-1, count, shape[: d.int(0, len(shape))])
    return {"data": shape, "segment_ids": ids, "num_segments": count}


def resize_grad(d):
    half = d.attrs["half_pixel_centers"] and (
        d.rarely() or not d.attrs["align_corners"]
    )
    return {**numeric_families.resize(d), "half_pixel_centers": half}


def fake_quant_gradient(d):
    shape = d.shape()
    return {**numeric_families.fake_quant(d), "gradients": shape, "inputs": shape}


FAMILIES = {
    "TensorScatterUpdate": scatter_update,
    "(.*[Ee]lu6?|Softplus|Softsign|Sigmoid|Tanh|Sqrt|Rsqrt|Reciprocal)Grad": same_shapes,
    "BiasAddGrad": bias_add_grad,
    "Conv2DBackpropFilter": convolution_grad,
    "DepthwiseConv2dNativeBackprop.*": depthwise_convolution_grad,
    "AvgPoolGrad": avg_pool_grad,
    "MaxPoolGrad": max_pool_grad,
    "MaxPoolGradGrad": max_pool_grad_grad,
    "StridedSliceGrad": strided_slice_grad,
    "MirrorPadGrad": mirror_pad_grad,
    "ScatterNd": scatter_nd,
    "UnsortedSegmentSum": segment_sum,
    "Resize.*Grad": resize_grad,
    "Cumprod": numeric_families.cumsum,
    "LRNGrad": numeric_families.local_response,
    "FakeQuantWithMinMaxVarsGradient": fake_quant_gradient,
}
