"""A released link to a shape function that rules replaced still checks and infers."""

import numpy as np
import pytest

from opwright_runtime import TensorInfo, errors, infer
from opwright_runtime.model.linking import load_function

SPEC = """
name: Repeat
inputs: {x: {dtype: T}, times: {dtype: int16}}
outputs: {y: {dtype: T}}
attrs: {T: {type: dtype}}
shape_function: opwright_runtime.kernels.shapes.filling:tile
kernel: opwright_runtime.kernels.filling:tile
"""


def test_under_other_names_and_dtypes(workspace):
    workspace.write("specs/Repeat.yaml", SPEC)
    ops = workspace.library()
    inputs = {"x": TensorInfo("float32", (None, 3)), "times": np.int16([2, 4])}
    assert infer(ops.repeat, inputs) == {"y": TensorInfo("float32", (None, 12))}
    assert ops.repeat([1, 2], [2]).tolist() == [1, 2, 1, 2]
    with pytest.raises(errors.InvalidArgumentError, match="Repeat: .*not be negative"):
        ops.repeat([1, 2], [-1])


def test_a_queues_link_takes_either_kind_of_handle():
    check = load_function("opwright_runtime.kernels.shapes.queues:enqueue")
    components = [TensorInfo("int32", ())]
    for handle in (TensorInfo("resource", ()), TensorInfo("string", (2,))):
        assert check(handle, components, timeout_ms=-1) == []
        with pytest.raises(errors.InvalidArgumentError, match="timeout_ms must be"):
            check(handle, components, timeout_ms=-2)
