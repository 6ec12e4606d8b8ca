import sys

import numpy as np
import pytest

from opwright_runtime.kernels.jit import jit, readable
from tests.runtime.kernels.scripts import run_python

SCRIPT = """
from opwright_runtime.kernels.jit import jit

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
def test_the_cache_falls_back_to_the_users_folder_and_then_to_none(tmp_path):
    script, blocker = tmp_path / "script.py", tmp_path / "__pycache__"
    script.write_text(SCRIPT)
    blocker.touch()  # unlike a permission, a file in the way also stops root

    def run(user_cache):
        return run_python(script, NUMBA_CACHE_DIR=None, XDG_CACHE_HOME=user_cache)

    assert run(tmp_path / "cache") == "42 compiled"
    assert run(tmp_path / "cache") == "42 loaded"
    assert run(blocker) == "42 compiled"
