import sys

import numpy as np
import pytest

from opwright_kernels.cpu.jit import jit, readable
from tests.kernels.scripts import run_python

SCRIPT = """
from opwright_kernels.cpu.jit import jit

@jit
def double(x):
    return 2 * x

print(double(21), "loaded" if double.stats.cache_hits else "compiled")
"""


@jit
def last(values):
    return values[-1]


def test_every_kind_of_input_shares_one_compilation():
    values = np.arange(4.0)
    read_only = np.frombuffer(values.tobytes())
    unaligned = np.frombuffer(b"\0" + values.tobytes(), offset=1)
    for array in values, values[1::2], read_only, unaligned:
        assert last(readable(array)) == 3
    assert len(last.signatures) == 1
    assert values.flags.writeable
    assert np.shares_memory(readable(values), values)


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache with XDG")
@pytest.mark.slow
def test_the_cache_falls_back_to_the_users_folder_and_then_to_none(tmp_path):
    script, blocker = tmp_path / "script.py", tmp_path / "__pycache__"
    script.write_text(SCRIPT)
    blocker.touch()  # unlike a permission, a file in the way also stops root

    def run(user_cache):
        return run_python(script, NUMBA_CACHE_DIR=None, XDG_CACHE_HOME=user_cache)

    assert run(tmp_path / "cache") == "42 compiled"
    assert run(tmp_path / "cache") == "42 loaded"
    assert run(blocker) == "42 compiled"


WITHOUT_JIT = """
import numpy as np
import opwright_tf as ops
from opwright_runtime import dtypes

image, ones = np.ones((1, 3, 3, 16), "float32"), np.ones((3, 3, 16, 16), "float32")
attrs = {"strides": [1] * 4, "padding": "VALID"}
print(ops.conv2d(image, ones, **attrs).max())
print(ops.depthwise_conv2d_native(image, ones, **attrs).max())
scale, offset, mean, variance = np.float32([[3], [1], [2], [4]])
for dtype, size in ("float32", 120_000), ("float16", 1), ("bfloat16", 1):
    x = np.full((1, 1, size, 1), 5, dtypes.to_numpy(dtype))
    y = ops.fused_batch_norm_v3(
        x, scale, offset, mean, variance, epsilon=0, is_training=False
    )[0]
    print(float(y.max()))
"""


@pytest.mark.slow
def test_kernels_run_as_python_when_numba_is_disabled():
    printed = run_python("-c", WITHOUT_JIT, NUMBA_DISABLE_JIT=1, NUMBA_NUM_THREADS=2)
    assert list(map(float, printed.split())) == [144, 9, 5.5, 5.5, 5.5]
