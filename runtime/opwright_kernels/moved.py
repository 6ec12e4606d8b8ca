"""Where the functions are that version 0.1 kept under `opwright_runtime.kernels`.

Specs and generated code of that release name them so, and must go on working.
"""

_OLD_PACKAGE = "opwright_runtime.kernels."

# A `module:function` entry wins over its module's.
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
    "shapes.borders": "arrays.padding_shapes",
    "shapes.control": "graph.control_flow_shapes",
    "shapes.convolution": "convolution.conv2d_shapes",
    "shapes.einsum": "linear_algebra.einsum_shapes",
    "shapes.elementwise": "logic.comparing_shapes",
    "shapes.elementwise:add_n": "math.arithmetic_shapes:add_n",
    "shapes.elementwise:bias_add": "activations.bias_shapes:bias_add",
    "shapes.elementwise:fake_quant": "math.quantization_shapes:fake_quant",
    "shapes.filling": "arrays.filling_shapes",
    "shapes.gathering": "arrays.gathering_shapes",
    "shapes.joining": "arrays.joining_shapes",
    "shapes.matrices": "linear_algebra.matmul_shapes",
    "shapes.normalization": "normalization.batch_norm_shapes",
    "shapes.normalization:lrn": "normalization.local_response_shapes:lrn",
    "shapes.pooling": "convolution.pooling_shapes",
    "shapes.queues": "queues.shapes",
    "shapes.random": "random.distributions_shapes",
    "shapes.ranges": "math.ranges_shapes",
    "shapes.reductions": "reductions.reducing_shapes",
    "shapes.reductions:arg_extreme": "reductions.ranking_shapes:arg_extreme",
    "shapes.reductions:top_k": "reductions.ranking_shapes:top_k",
    "shapes.reshaping": "arrays.reshaping_shapes",
    "shapes.resizing": "image.resize_shapes",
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


def current_reference(reference: str) -> str:
    """Today's `module:function` for an old one. One that never existed stays as it is."""
    old = reference.removeprefix(_OLD_PACKAGE)
    module, _, name = old.partition(":")
    if old in MOVED:
        return f"{__package__}.{MOVED[old]}"
    if module in MOVED:
        return f"{__package__}.{MOVED[module]}:{name}"
    return reference
