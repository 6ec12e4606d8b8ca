"""What is timed. A library takes part if its module has a function named `job`."""

import itertools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray


class Workload(NamedTuple):
    group: str
    label: str
    job: str
    options: dict[str, Any]


class BatchNormInputs(NamedTuple):
    x: NDArray[Any]
    scale: NDArray[Any]
    offset: NDArray[Any]
    mean: NDArray[Any]
    variance: NDArray[Any]


LARGE = (32, 56, 56, 64)
SIZES = [(8, 16, 16, 128), (16, 14, 14, 512), (8, 112, 112, 32), LARGE]
MODELS = ("MobileNetV2", "ResNet50")
SAVED_MODELS = {
    "MobileNetV2": ("MobileNetV2 as a SavedModel, batch 1", (1, 224, 224, 3)),
    "LSTM": ("LSTM of 128 units as a SavedModel, 100 steps, batch 1", (1, 100, 32)),
    "LSTM-512": (
        "LSTM of 512 units as a SavedModel, 100 steps, batch 32",
        (32, 100, 32),
    ),
}
"""Each one's label, and the shape of its input."""


def batch_norm_inputs(
    shape: tuple[int, ...], layout: str = "NHWC", dtype: str = "float32"
) -> BatchNormInputs:
    """`shape` is channels-last, whatever the layout."""
    random = np.random.default_rng(0)
    x = random.standard_normal(shape, np.float32)
    x = x if layout == "NHWC" else x.transpose(0, 3, 1, 2).copy()
    vectors = random.uniform(0.5, 1.5, (4, shape[-1])).astype(np.float32)
    import ml_dtypes  # slow to import, and the start-up workload has no use for it

    return BatchNormInputs(x.astype(getattr(ml_dtypes, dtype, dtype)), *vectors)


def calls_on_new_shapes(
    op: str, function: Callable[..., object], convert: Callable[[Any], Any]
) -> Callable[[], object]:
    """Goes through small matrices of 2,000 shapes, which is more than opwright keeps."""
    calls = []
    for shape in itertools.product(range(1, 41), range(1, 51)):
        x = np.ones(shape, np.float32)
        inputs = {
            "AddV2": {"x": x, "y": x},
            "Pad": {"input": x, "paddings": np.array([[1, 2], [0, 1]], np.int32)},
            "Reshape": {"tensor": x, "shape": np.array(shape[::-1], np.int32)},
        }
        calls.append({name: convert(array) for name, array in inputs[op].items()})
    turns = itertools.cycle(calls)
    return lambda: function(**next(turns))


def image() -> NDArray[Any]:
    return np.random.default_rng(0).standard_normal((1, 224, 224, 3), np.float32)


def saved_model_input(name: str) -> NDArray[Any]:
    return np.random.default_rng(0).standard_normal(SAVED_MODELS[name][1], np.float32)


def _batch_norm(
    group: str, shape: tuple[int, ...], training: bool, layout: str, dtype: str
) -> Workload:
    size = np.prod(shape) * (4 if dtype == "float32" else 2) / 1e6
    kind = layout if dtype == "float32" else dtype
    label = (
        f"Batch norm, {'training' if training else 'inference'}, {kind}, {size:.0f} MB"
    )
    options = {"shape": shape, "training": training, "layout": layout, "dtype": dtype}
    return Workload(group, label, "batch_norm", options)


def _queue(label: str, batch: int | None, length: int) -> Workload:
    options = {"batch": batch, "length": length}
    return Workload("queues", f"Shuffle queue of {length:,}, {label}", "queue", options)


_OPERATOR_CALLS = [
    ("16 values", {"needs_gradient": False}),
    ("recording a gradient", {"needs_gradient": True}),
]
WORKLOADS = [
    Workload("calls", "AddV2 on 16 values", "add", {}),
    Workload("calls", "Add on 16 values, with a C++ kernel", "native_add", {}),
    *(
        Workload("calls", label, "new_shapes", {"op": op})
        for op, label in [
            ("AddV2", "AddV2 on new shapes"),
            ("Pad", "Pad, whose rule has arithmetic, on new shapes"),
            ("Reshape", "Reshape to an array's shape, on new shapes"),
        ]
    ),
    *(
        _batch_norm("batch-norm", shape, training, layout, "float32")
        for training in (False, True)
        for layout in ("NHWC", "NCHW")
        for shape in SIZES
    ),
    *(
        _batch_norm("batch-norm-16", LARGE, training, "NHWC", dtype)
        for dtype in ("float16", "bfloat16")
        for training in (False, True)
    ),
    *(
        Workload(
            "gradient", f"Batch norm gradient, {dtype}", "gradient", {"dtype": dtype}
        )
        for dtype in ("float32", "float16", "bfloat16")
    ),
    *(_queue("one in and out", None, length) for length in (10_000, 1_000_000)),
    *(_queue("128 in and out", 128, length) for length in (10_000, 1_000_000)),
    *(
        Workload("models", f"{name}, batch 1", "model", {"name": name})
        for name in MODELS
    ),
    *(
        Workload("models", label, "saved_model", {"name": name})
        for name, (label, _) in SAVED_MODELS.items()
    ),
    # Last, so that opwright's other rows are timed without torch in the process.
    *(
        Workload(
            "pytorch", f"AddV2 as a PyTorch operator, {label}", "operator", options
        )
        for label, options in _OPERATOR_CALLS
    ),
    *(
        Workload("pytorch", f"A tensor back end, {label}", "tensor_operator", options)
        for label, options in _OPERATOR_CALLS
    ),
]
