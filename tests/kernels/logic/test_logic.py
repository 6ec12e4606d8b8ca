import numpy as np
import pytest

import opwright_tf as ops
from opwright_kernels.logic import comparing_shapes
from opwright_runtime import infer
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import TensorInfo


def test_equal_compares_whole_strings():
    assert ops.equal([b"a", b"a\0"], b"a").tolist() == [True, False]
    assert ops.not_equal("a", "b").item() is True


def test_equal_refuses_clashing_shapes_by_default():
    with pytest.raises(InvalidArgumentError, match=r"broadcast .* \[2\] and \[3\]"):
        ops.equal([1, 2], [1, 2, 3])


@pytest.mark.parametrize(
    ("x", "y", "expected"),
    [
        ((None, 2), (3,), ()),
        ((None, 2), (1, 2), (None, 2)),
        ((None,), (3,), None),
        ((None,), (None,), None),
    ],
)
def test_lenient_equality_has_a_shape_only_if_the_outcome_is_certain(x, y, expected):
    inputs = TensorInfo(shape=x), TensorInfo(shape=y)
    assert (
        comparing_shapes.equality(*inputs, incompatible_shape_error=False) == expected
    )


def test_a_scalar_condition_selects_a_whole_tensor():
    assert ops.select(False, ["a", "b"], ["c", "d"]).tolist() == [b"c", b"d"]


@pytest.mark.parametrize(
    ("condition", "x", "y", "message"),
    [
        ((3,), (2, 3), (2, 3), r"= \[3\] and S = \[2, 3\].*condition must"),
        ((2, 1), (2, 3), (2, 3), r"= \[2, 1\] and .*condition must"),
        ((1,), (), (), r"= \[1\] and S = \[\].*condition must"),
        ((), (2,), (1,), r"y must .* S = \[2\] \(from x\), got \[1\]"),
    ],
)
def test_select_does_not_broadcast(condition, x, y, message):
    with pytest.raises(InvalidArgumentError, match=message):
        ops.select(np.ones(condition, bool), np.ones(x), np.ones(y))


def test_select_learns_the_row_count_from_its_condition():
    shapes = {"condition": (4,), "x": (None, 3), "y": None}
    inputs = {name: TensorInfo(shape=shape) for name, shape in shapes.items()}
    assert infer(ops.select, inputs)["output"].shape == (4, 3)
