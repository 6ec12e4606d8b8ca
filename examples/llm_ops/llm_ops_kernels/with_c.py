"""A back end in C. It is compiled on import, so that the example needs no build."""

import ctypes
import math
import subprocess
import tempfile
from pathlib import Path

import numpy as np

from .arrays import Array

with tempfile.TemporaryDirectory() as _folder:
    _source, _built = Path(__file__).with_name("swiglu.c"), f"{_folder}/swiglu.so"
    subprocess.run(
        ["cc", "-O2", "-shared", "-fPIC", _source, "-o", _built, "-lm"], check=True
    )
    _swiglu = ctypes.CDLL(_built).swiglu
_swiglu.argtypes = [ctypes.c_void_p] * 2 + [ctypes.c_size_t] * 2
_swiglu.restype = None


def swiglu(x: Array) -> Array:
    *batch, width = x.shape
    x = np.ascontiguousarray(x)  # C knows no strides
    y = np.empty((*batch, width // 2), x.dtype)
    _swiglu(x.ctypes.data, y.ctypes.data, math.prod(batch), width // 2)
    return y
