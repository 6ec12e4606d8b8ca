import numpy as np
import pytest

from opwright_kernels.cpu.halves import as_bits, load, store
from opwright_kernels.cpu.jit import jit
from opwright_runtime.arrays import dtypes
from tests.kernels.scripts import run_python


@jit
def copy(source, target):
    for index in range(source.size):
        store(target, index, load(source, index))


@np.errstate(all="ignore")
def check_conversion(source, dtype):
    got, wanted = np.empty(source.shape, dtype), source.astype(dtype)
    copy(as_bits(source), as_bits(got))
    is_nan = np.isnan(wanted)
    np.testing.assert_array_equal(np.isnan(got), is_nan)
    assert got[~is_nan].tobytes() == wanted[~is_nan].tobytes()


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_every_value_and_every_tie_converts_as_in_numpy(dtype):
    dtype = dtypes.to_numpy(dtype)
    check_conversion(np.arange(2**16, dtype="uint16").view(dtype), "float32")
    # Every tie of either type has twelve zero bits at the end.
    ties = np.arange(2**20, dtype="uint32") << 12
    check_conversion(np.concatenate([ties - 1, ties, ties + 1]).view("float32"), dtype)


@pytest.mark.slow
def test_float16_on_a_cpu_without_instructions_for_it(tmp_path):
    test = test_every_value_and_every_tie_converts_as_in_numpy.__name__
    code = f"from tests.kernels.cpu.test_halves import *; {test}('float16'); print(1)"
    generic = {"NUMBA_CPU_NAME": "generic", "NUMBA_CPU_FEATURES": ""}
    assert run_python("-c", code, NUMBA_CACHE_DIR=tmp_path, **generic) == "1"
