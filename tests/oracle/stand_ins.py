"""Restates calls that TensorFlow can't make on a CPU as equal ones that it can."""

import re

import numpy as np

_CHANNELS_LAST_ONLY = (
    "Conv2D.*|Depthwise.*|...Pool.*|DepthToSpace|SpaceToDepth|.*NormGrad.*"
)
_IMAGES = (
    "input",
    "value",
    "out_backprop",
    "y_backprop",
    "x",
    "orig_input",
    "orig_output",
    "grad",
)
_PER_AXIS = {"ksize": 1, "strides": 1, "dilations": 1, "explicit_paddings": 2}


def restate(call):
    """The call for TensorFlow, and a function that turns its outputs into ours."""
    restore = list
    layout = call.attrs.get("data_format", "")
    if layout.startswith("NC") and re.fullmatch(_CHANNELS_LAST_ONLY, call.op):
        call, restore = _channels_last(call, vectors=layout == "NCHW_VECT_C")
    if "Queue" in call.op and not call.op.endswith("V2"):
        call = call._replace(op=f"{call.op}V2")
    elif call.op == "DepthwiseConv2dNative":
        call = _as_grouped(call)
    elif call.op == "TopKV2":  # unsorted, TensorFlow may give any order
        call = call._replace(attrs={**call.attrs, "sorted": True})
    elif call.op in ("ArgMax", "ArgMin") and call.inputs["dimension"].dtype == np.int16:
        # TensorFlow would read four bytes from the two.
        dimension = call.inputs["dimension"].astype(np.int32)
        call = call._replace(inputs={**call.inputs, "dimension": dimension})
    return call, restore


def restate_grads(call, grads):
    """The gradients of the outputs of `call`, for those of its stand-in."""
    if restate(call)[1] is list:
        return grads
    image = call._replace(op="MaxPool", inputs={"input": grads[0]})
    return [restate(image)[0].inputs["input"], *grads[1:]]


def _as_grouped(call):
    """Only Conv2D dilates and takes unequal strides, but it wants no empty filter."""
    image, filter = call.inputs["input"], call.inputs["filter"]
    batch, down, across, channels = call.attrs["strides"]
    if down == across and set(call.attrs["dilations"]) == {1}:
        return call
    fits = filter.ndim == 4 and filter.shape[2:3] == image.shape[3:]
    if not (fits and filter.size and batch == channels == 1):
        return call
    grouped = filter.reshape(*filter.shape[:2], 1, -1)
    return call._replace(op="Conv2D", inputs={"input": image, "filter": grouped})


def _channels_last(call, vectors):
    def image(array):
        if vectors and (array.ndim != 5 or array.shape[4] != 4):
            return array.ravel()  # as wrong in one layout as in the other
        if vectors:
            batch, groups, height, width, _ = array.shape
            return np.moveaxis(array, 1, 3).reshape(batch, height, width, groups * 4)
        return np.moveaxis(array, 1, -1) if array.ndim > 1 else array

    def restore(outputs):
        first, *others = outputs
        if vectors:
            first = first.reshape(*first.shape[:3], first.shape[3] // 4, 4)
        return [np.moveaxis(first, -1 - vectors, 1), *others]

    inputs = {k: image(v) if k in _IMAGES else v for k, v in call.inputs.items()}
    for name in ("input_sizes", "orig_input_shape"):
        if name in inputs and inputs[name].shape == (4,):
            inputs[name] = inputs[name][[0, 2, 3, 1]]
    attrs = {**call.attrs, "data_format": "NHWC"}
    for name, width in _PER_AXIS.items():
        if name in attrs:
            values = attrs[name]
            attrs[name] = (
                values[:width] + values[2 * width :] + values[width : 2 * width]
            )
    restated = call._replace(inputs=inputs, attrs=attrs)
    return restated, list if call.op.endswith("Filter") else restore
