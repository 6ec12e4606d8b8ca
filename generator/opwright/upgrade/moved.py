"""What became of the bundled functions that specs of earlier releases link to."""

from typing import NamedTuple

_OLD_PACKAGE = "opwright_runtime.kernels."  # version 0.1
_PACKAGE = "opwright_kernels."

# From a name in the old package to one in today's. A `module:function` entry wins over
# its module's.
MOVED = {
    "activations": "activations.elementwise",
    "activations:bias_add": "activations.bias:bias_add",
    "activations:log_softmax": "activations.softmax:log_softmax",
    "activations:softmax": "activations.softmax:softmax",
    "arithmetic": "math.arithmetic",
    "batch_norm": "normalization.batch_norm",
    "blas": "cpu.blas",
    "blocks": "arrays.blocks",
    "borders": "arrays.padding",
    "casting": "math.casting",
    "channel_passes": "normalization.batch_norm_passes",
    "control": "graph.control_flow",
    "convolution": "convolution.conv2d",
    "dense_convolution": "convolution.dense",
    "depthwise_convolution": "convolution.depthwise",
    "einsum": "linear_algebra.einsum",
    "epilogue": "convolution.epilogue",
    "error_function": "math.error_function",
    "filling": "arrays.filling",
    "fusion": "convolution.fusion",
    "gathering": "arrays.gathering",
    "halves": "cpu.halves",
    "images": "cpu.layouts",
    "images:allocate": "cpu.memory:allocate",
    "images:allocate_aligned": "cpu.memory:allocate_aligned",
    "jit": "cpu.jit",
    "joining": "arrays.joining",
    "local_response": "normalization.local_response",
    "logic": "logic.comparing",
    "matrices": "linear_algebra.matmul",
    "packed_convolution": "convolution.packed",
    "philox": "random.philox",
    "pooling": "convolution.pooling",
    "quantization": "math.quantization",
    "queues.blocking": "queues.blocking",
    "queues.buffers": "queues.buffers",
    "queues.calls": "queues.calls",
    "queues.fifo": "queues.fifo",
    "queues.handles": "queues.handles",
    "queues.layout": "queues.layout",
    "queues.operations": "queues.operations",
    "queues.priority": "queues.priority",
    "queues.settings": "queues.settings",
    "queues.shuffle": "queues.shuffle",
    "random": "random.distributions",
    "ranges": "math.ranges",
    "ranking": "reductions.ranking",
    "reductions": "reductions.reducing",
    "reshaping": "arrays.reshaping",
    "resize_bilinear": "image.resize_bilinear",
    "resize_nearest": "image.resize_nearest",
    "shapes.axes": "shape_checks",
    "shapes.blocks": "arrays.blocks_shapes",
    "shapes.control": "graph.control_flow_shapes",
    "shapes.convolution": "convolution.conv2d_shapes",
    "shapes.einsum": "linear_algebra.einsum_shapes",
    "shapes.elementwise": "logic.comparing_shapes",
    "shapes.joining": "arrays.joining_shapes",
    "shapes.pooling": "convolution.pooling_shapes",
    "shapes.queues": "queues.shapes",
    "shapes.ranges": "math.ranges_shapes",
    "shapes.reshaping": "arrays.reshaping_shapes",
    "shapes.slicing": "arrays.slicing_shapes",
    "shapes.windows": "convolution.windows",
    "slicing": "arrays.slicing",
    "spinning": "cpu.spinning",
    "streaming": "normalization.batch_norm_streaming",
    "summation": "cpu.summation",
    "threads": "cpu.threads",
    "transposed_convolution": "convolution.transposed",
    "vectors": "cpu.vectors",
    "widening": "cpu.widening",
}

# The op whose rules took the place of each shape function, in either package.
REPLACED = {
    "convolution.conv2d_shapes:conv2d": "Conv2D",
    "convolution.conv2d_shapes:conv2d_backprop_filter": "Conv2DBackpropFilter",
    "convolution.conv2d_shapes:conv2d_backprop_input": "Conv2DBackpropInput",
    "convolution.conv2d_shapes:depthwise_conv2d": "DepthwiseConv2dNative",
    "convolution.conv2d_shapes:depthwise_conv2d_backprop_filter": (
        "DepthwiseConv2dNativeBackpropFilter"
    ),
    "convolution.conv2d_shapes:depthwise_conv2d_backprop_input": (
        "DepthwiseConv2dNativeBackpropInput"
    ),
    "convolution.pooling_shapes:avg_pool": "AvgPool",
    "convolution.pooling_shapes:avg_pool_grad": "AvgPoolGrad",
    "convolution.pooling_shapes:max_pool": "MaxPool",
    "convolution.pooling_shapes:max_pool_grad": "MaxPoolGrad",
    "shapes.blocks:depth_to_space": "DepthToSpace",
    "shapes.blocks:space_to_depth": "SpaceToDepth",
    "shapes.borders:mirror_pad": "MirrorPad",
    "shapes.borders:pad": "PadV2",
    "shapes.control:const": "Const",
    "shapes.control:identity_n": "IdentityN",
    "shapes.control:placeholder": "Placeholder",
    "shapes.control:placeholder_with_default": "PlaceholderWithDefault",
    "shapes.elementwise:add_n": "AddN",
    "shapes.elementwise:bias_add": "BiasAdd",
    "shapes.elementwise:fake_quant": "FakeQuantWithMinMaxVars",
    "shapes.elementwise:select": "Select",
    "shapes.filling:broadcast_to": "BroadcastTo",
    "shapes.filling:fill": "Fill",
    "shapes.filling:one_hot": "OneHot",
    "shapes.filling:tile": "Tile",
    "shapes.gathering:gather": "Gather",
    "shapes.gathering:gather_nd": "GatherNd",
    "shapes.gathering:gather_v2": "GatherV2",
    "shapes.gathering:where": "Where",
    "shapes.joining:pack": "Pack",
    "shapes.joining:split": "Split",
    "shapes.joining:unpack": "Unpack",
    "shapes.matrices:batch_mat_mul": "BatchMatMul",
    "shapes.matrices:batch_mat_mul_v2": "BatchMatMulV2",
    "shapes.matrices:mat_mul": "MatMul",
    "shapes.normalization:fused_batch_norm": "FusedBatchNormV2",
    "shapes.normalization:fused_batch_norm_grad": "FusedBatchNormGradV3",
    "shapes.normalization:fused_batch_norm_v3": "FusedBatchNormV3",
    "shapes.normalization:lrn": "LRN",
    "shapes.queues:dequeue": "QueueDequeueV2",
    "shapes.queues:dequeue_batch": "QueueDequeueManyV2",
    "shapes.queues:enqueue": "QueueEnqueueV2",
    "shapes.queues:enqueue_many": "QueueEnqueueManyV2",
    "shapes.random:drawn": "RandomUniform",
    "shapes.random:drawn_ints": "RandomUniformInt",
    "shapes.reductions:arg_extreme": "ArgMax",
    "shapes.reductions:cumsum": "Cumsum",
    "shapes.reductions:reduction": "Sum",
    "shapes.reductions:top_k": "TopKV2",
    "shapes.reshaping:expand_dims": "ExpandDims",
    "shapes.reshaping:reverse": "ReverseV2",
    "shapes.reshaping:shape": "Shape",
    "shapes.reshaping:size": "Size",
    "shapes.reshaping:squeeze": "Squeeze",
    "shapes.reshaping:transpose": "Transpose",
    "shapes.resizing:resize": "ResizeBilinear",
    "shapes.slicing:slice_box": "Slice",
}

# MaxPoolGradGrad shared this one, and its last input and its output have other shapes.
_CHECKED_INPUTS = {"convolution.pooling_shapes:max_pool_grad": 2}


class Replacement(NamedTuple):
    """The bundled op whose rules do the work of a shape function that has gone."""

    op: str
    checked_inputs: int | None
    """If set, the function checked only that many inputs, and gave no shape."""


def replacement_for(reference: str) -> Replacement | None:
    reference = current_reference(reference)
    name = reference.removeprefix(_OLD_PACKAGE).removeprefix(_PACKAGE)
    if name == reference or name not in REPLACED:
        return None
    return Replacement(REPLACED[name], _CHECKED_INPUTS.get(name))


def current_reference(reference: str) -> str:
    """Today's `module:function` for one that has moved. Any other stays as it is."""
    old = reference.removeprefix(_OLD_PACKAGE)
    module, _, name = old.partition(":")
    if old == reference or old in REPLACED:
        return reference
    if old in MOVED:
        return f"{_PACKAGE}{MOVED[old]}"
    if module in MOVED:
        return f"{_PACKAGE}{MOVED[module]}:{name}"
    return reference
