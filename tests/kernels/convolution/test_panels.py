"""A processor with more registers gets wider panels, and the same bits."""

import numpy as np
import pytest

import opwright_tf as ops
from opwright_kernels.convolution import packed


@pytest.mark.parametrize(
    ("registers", "length", "depth", "columns"),
    [
        (8, 64, 256, 16),
        (32, 64, 24, 16),
        (32, 64, 96, 32),
        (32, 64, 256, 64),
        (32, 4608, 512, 32),  # 64 columns would overflow the cache
    ],
)
def test_the_width_of_a_panel(monkeypatch, registers, length, depth, columns):
    monkeypatch.setattr(packed, "registers", lambda: registers)
    assert packed._panel_columns(length, depth) == columns


def test_each_width_gives_the_same_bits(monkeypatch):
    rng = np.random.default_rng(0)
    x = rng.standard_normal((2, 9, 11, 5), "float32")
    filter = rng.standard_normal((3, 3, 5, 150), "float32")
    windows = np.lib.stride_tricks.sliding_window_view(x.astype(float), (3, 3), (1, 2))
    wanted = np.einsum("nhwcij,ijcd->nhwd", windows, filter)
    results = set()
    for columns in 16, 32, 64:
        monkeypatch.setattr(packed, "_panel_columns", lambda *_, n=columns: n)
        y = ops.conv2d(x, filter, strides=[1, 1, 1, 1], padding="VALID")
        np.testing.assert_allclose(y, wanted, atol=2e-5)
        results.add(y.tobytes())
    assert len(results) == 1
