"""The oracle's bounds let rounding pass, and nothing more. Needs no TensorFlow."""

import numpy as np
import pytest

from tests.oracle.calls import Call
from tests.oracle.tolerances import mismatches


@pytest.mark.parametrize("dtype", ["bfloat16", "float16", "float32"])
def test_a_softmax_that_is_a_tenth_wrong_fails_in_every_element(dtype):
    logits = np.random.default_rng(0).normal(0, 1.5, (38, 5)).astype(dtype)
    powers = np.exp(logits.astype(float))
    exact = powers / powers.sum(-1, keepdims=True)
    call, right = Call("Softmax", {"logits": logits}, {}), exact.astype(dtype)
    assert mismatches(call, (1.1 * exact).astype(dtype), right).all()
    assert not mismatches(call, np.nextafter(right, right + 1), right).any()


def test_large_terms_excuse_only_the_element_that_they_go_into():
    x = np.float32([[1e6, -1e6], [1, 1]])
    call = Call("Sum", {"input": x, "axis": np.array(1, "int32")}, {})
    wrong = mismatches(call, np.float32([0.1, 2.1]), np.float32([0, 2]))
    assert wrong.tolist() == [False, True]


def test_one_channel_of_a_batch_norm_does_not_excuse_another():
    x, ones = np.float32([[[[1e6, 1]]]]), np.ones(2, "float32")
    inputs = {
        "x": x,
        "scale": ones,
        "offset": 0 * ones,
        "mean": x.ravel(),
        "variance": ones,
    }
    attrs = {"data_format": "NHWC", "is_training": False, "epsilon": 0}
    wrong = mismatches(Call("FusedBatchNorm", inputs, attrs), 0 * x + 0.1, 0 * x)
    assert wrong.ravel().tolist() == [False, True]
