"""The functions take any object that speaks DLPack."""

import numpy as np
import pytest

import opwright_tf as ops
from opwright_runtime import errors
from opwright_runtime.arrays import tensors


class Foreign:
    def __init__(self, array):
        self.__dlpack_device__ = array.__dlpack_device__
        self._array = array

    def __dlpack__(self, **options):
        return self._array.__dlpack__(**options)


def test_it_is_read_without_a_copy():
    array = np.arange(6, dtype=np.int16)[::2]
    assert np.shares_memory(tensors.read(Foreign(array), "x"), array)
    result = ops.neg(Foreign(array))
    assert result.dtype == np.int16 and result.tolist() == [0, -2, -4]


def test_a_result_never_shares_its_memory():
    array = np.ones(2)
    assert not np.shares_memory(ops.identity(Foreign(array)), array)


def test_a_refusal_names_the_input():
    with pytest.raises(errors.InvalidArgumentError, match="x must be a dense tensor"):
        ops.neg(Foreign(np.ones(2, object)))
