"""Marks the tests that run Triton kernels on the CPU."""

import os

import pytest

needs_interpreter = pytest.mark.skipif(
    (os.environ.get("TRITON_INTERPRET"), os.environ.get("OPWRIGHT_TEST_DEVICE"))
    != ("1", "cpu"),
    reason="needs Triton's interpreter, which .ci/llm_ops turns on",
)
