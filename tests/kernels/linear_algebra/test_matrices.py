import numpy as np
import pytest
from numpy.testing import assert_array_equal

import opwright_tf as ops
from opwright_kernels.linear_algebra import einsum_shapes
from opwright_runtime.errors import InvalidArgumentError
from opwright_runtime.shapes import TensorInfo


def whole_numbers(*shapes):
    """Strided float32 arrays whose products are exact."""
    rng = np.random.default_rng(0)
    arrays = [rng.integers(-5, 6, (*shape, 2)).astype("float32") for shape in shapes]
    return [array[..., 0] for array in arrays]


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_16_bit_products_are_summed_in_float32(dtype):
    row = np.ones((1, 4096), dtype)
    assert ops.mat_mul(row, row, transpose_b=True).item() == 4096
    assert ops.einsum([row, row], equation="ij,ij->").item() == 4096


def test_an_adjoint_conjugates_and_a_transpose_does_not():
    assert ops.batch_mat_mul_v2([[1j]], [[1j]], adj_x=True) == 1
    assert ops.mat_mul([[1j]], [[1j]], transpose_a=True) == -1


@pytest.mark.parametrize(
    "shapes", [((2, 1, 3, 4), (5, 4, 2)), ((2, 3, 4), (4, 2)), ((2, 3, 0), (0, 2))]
)
def test_batches_broadcast(shapes):
    x, y = whole_numbers(*shapes)
    assert_array_equal(ops.batch_mat_mul_v2(x, y), np.einsum("...ij,...jk", x, y))


@pytest.mark.parametrize(
    ("op", "shapes", "message"),
    [
        (ops.mat_mul, ((2, 3), (2, 3)), r"K = 3 \(from a\), got \[2, 3\]"),
        (ops.batch_mat_mul, ((1, 2, 2), (3, 2, 2)), r"B = \[1\] .* got \[3, 2, 2\]"),
        (
            ops.batch_mat_mul_v2,
            ((2, 2, 2), (3, 2, 2)),
            "x and y must broadcast together",
        ),
    ],
)
def test_mismatched_matrices(op, shapes, message):
    with pytest.raises(InvalidArgumentError, match=message):
        op(*whole_numbers(*shapes))


@pytest.mark.parametrize(
    ("equation", "shapes"),
    [
        ("bqhd,bkhd->bhqk", [(2, 3, 4, 5), (2, 6, 4, 5)]),
        ("iji,jkl->ki", [(3, 2, 3), (2, 4, 5)]),
        ("...ij,j...->i...", [(4, 1, 2, 3), (3, 5)]),
        ("i,j->ji", [(2,), (3,)]),
        ("ij,jk->ik", [(2, 0), (0, 3)]),
        (",->", [(), ()]),
        ("i...i->...", [(3, 2, 3)]),
        ("...i->i", [(3,)]),
    ],
)
def test_einsum_agrees_with_numpy(equation, shapes):
    inputs = whole_numbers(*shapes)
    expected = np.einsum(equation, *inputs)
    assert_array_equal(ops.einsum(inputs, equation=equation), expected, strict=True)


def test_a_repeated_output_label_fills_a_diagonal():
    result = ops.einsum([[1, 2], [3]], equation="i,j->iji")
    assert result.tolist() == [[[3, 0]], [[0, 6]]]


@pytest.mark.parametrize(
    ("equation", "shapes", "message"),
    [
        ("ij", [(2, 3)], "equation must be one or two terms.*got 'ij'"),
        ("i, i->", [(2,), (2,)], "without spaces"),
        ("i,i,i->", [(2,)] * 3, "one or two terms"),
        ("...i...->i", [(2,)], "one or two terms"),
        ("i,i->", [(2,)], "each of the 2 input terms of 'i,i->', got 1"),
        ("i->j", [(2,)], "must use its output label 'j' in an input"),
        ("i->i", [(2, 3)], r"inputs\[0\] must have rank 1 to match 'i'"),
        ("...ij->i", [(2,)], "must have rank 2 or more"),
        ("i,i->i", [(1,), (3,)], "labelled 'i' .* one size, got 1 and 3"),
        ("...i->i", [(2, 3)], r"must have '\.\.\.' in its output"),
        ("...,...->...", [(2,), (3,)], "must broadcast together"),
        ("i->" + "i" * 65, [(1,)], "must have rank 64 or less, got 65"),
    ],
)
def test_bad_equations(equation, shapes, message):
    with pytest.raises(InvalidArgumentError, match=message):
        ops.einsum(whole_numbers(*shapes), equation=equation)


@pytest.mark.parametrize(
    ("equation", "shapes", "expected"),
    [
        ("ij,jk->ik", [None, (3, 4)], (None, 4)),
        ("bi,bi->b", [(None, 2), (5, None)], (5,)),
        ("...i,i->...", [None, (3,)], None),
    ],
)
def test_einsum_infers_from_partial_shapes(equation, shapes, expected):
    inputs = [TensorInfo(shape=shape) for shape in shapes]
    assert einsum_shapes.einsum(inputs, equation=equation) == expected
