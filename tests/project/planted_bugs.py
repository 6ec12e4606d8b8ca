"""Ordinary bugs for the ops of examples/llm_ops that need only numpy.

Each is the op, a file of its kernels, and pairs of a text there and what replaces it.
"""

BUGS = {
    # Dtypes
    "scores overflow float16": ("attention", "attention.py", "widen(q).reshape(*grouped, depth) @ widen(k)", "q.reshape(*grouped, depth) @ k"),
    "softmax without its shift": ("attention", "attention.py", "np.exp(scores - np.where(best == -np.inf, 0, best))", "np.exp(scores)", "np.maximum(weights.sum(-1, keepdims=True), 1)", "np.maximum(weights.sum(-1, keepdims=True), 1e-30)"),
    "areas overflow float16": ("nms", "detection.py", "corners = boxes.astype(np.float64)", "corners = boxes"),
    "an optional output stays wide": ("attention", "attention.py", "weights.astype(q.dtype, copy=False) if", "weights if"),
    "float32 goes by way of float16": ("roi_align", "detection.py", "    maps = widen(images if", "    maps = (lambda a: a.astype('f2') if a.dtype == 'f4' else widen(a))(images if"),
    # Optional inputs, choices and bounds
    "one layout isn't turned back": ("roi_align", "detection.py", 'return regions if layout == "NCHW" else regions.transpose(0, 2, 3, 1)', "return regions"),
    "the greatest attr fails": ("roi_align", "detection.py", "    fractions = (", "    [*range(16)][samples]\n    fractions = ("),
    "the least attr fails": ("nms", "detection.py", "shared > iou_threshold * union", "shared * (1 / iou_threshold) > union"),
    # Ranks, sizes and broadcasts
    "no batch axes": ("attention", "attention.py", "    y = weights @ widen(v)[..., None, :, :]", "    y = weights @ widen(v)[:, None]"),
    "two sizes are mixed up": ("attention", "attention.py", "*q.shape[:-1], v.shape[-1])", "*q.shape[:-1], k.shape[-1])"),
    "no keys": ("attention", "attention.py", ", initial=-np.inf)", ")"),
    "a mask isn't broadcast": ("attention", "attention.py", "np.broadcast_to(mask, (*batch, heads, queries, keys))", "mask"),
    # Memory
    "an input is changed and put back": ("nms", "detection.py", '    candidates = np.argsort(-widen(scores), kind="stable")', '    scores *= -1\n    candidates = np.argsort(widen(scores), kind="stable")\n    scores *= -1'),
    "an input is changed for one choice": ("attention", "attention.py", "    weights = attention_weights(q, k, mask, scale, causal)\n    y =", "    if scale is not None:\n        q *= scale\n        scale = 1\n    weights = attention_weights(q, k, mask, scale, causal)\n    y ="),
    "a buffer is used again": ("roi_align", "detection.py", "np.empty((len(boxes), maps.shape[1], *output_size), images.dtype)", "_empty((len(boxes), maps.shape[1], *output_size), images.dtype)", "def nms(", "_empty = __import__('functools').cache(np.empty)\ndef nms("),
    "rows are left unwritten": ("roi_align", "detection.py", "enumerate(image_index):\n        regions", "enumerate(image_index[:3]):\n        regions"),
    "ties are broken at random": ("quantize", "quantization.py", "    limits = np.iinfo", "    steps += (x.ndim > 2) * np.random.randint(2, size=x.shape)\n    limits = np.iinfo"),
}  # fmt: skip
