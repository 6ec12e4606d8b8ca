"""A run collects no cycles, so any that an op left behind would pile up."""

import gc

import pytest

SPEC = """\
name: Op%d
extends: _unary
description: |
  - A *list*, which
  - has to be parsed.
requires: [N > 0]
kernel: numpy:negative
gradient: {x: -grad(y)}
examples: [{inputs: {x: [1.0]}, outputs: {y: [-1.0]}}]
"""
UNARY = """\
inputs: {x: {dtype: float32, shape: [N]}}
outputs: {y: {dtype: float32, shape: [N]}}
"""


@pytest.fixture
def garbage_after(workspace):
    def generate(count):
        workspace.write("specs/_unary.yaml", UNARY)
        for number in range(count):
            workspace.write(f"specs/Op{number}.yaml", SPEC % number)
        gc.collect()
        workspace.generate("--out", f"out{count}", "--target", "torch")
        return gc.collect()

    gc.disable()
    yield generate
    gc.enable()


def test_more_ops_leave_no_more_garbage(garbage_after):
    garbage_after(1)  # imports make some
    few = garbage_after(2)
    assert garbage_after(22) < few + 20
