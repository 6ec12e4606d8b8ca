"""`also`, `sorted` and `unique` in `values`."""

import numpy as np
import pytest

from opwright_runtime import errors
from tests.workspace import Workspace

VALUES = {
    "Labels": "{minimum: 0, exclusive_maximum: 3, also: ignored}",
    "Ascending": "{sorted: true}",
    "Distinct": "{unique: true, also: ignored}",
}


@pytest.fixture(scope="module")
def ops(tmp_path_factory):
    with Workspace(tmp_path_factory.mktemp("elements")) as workspace:
        workspace.write("element_kernels.py", "def copy(x, *, ignored): return x + 0")
        for name, values in VALUES.items():
            workspace.write(
                f"specs/{name}.yaml",
                f"""
                name: {name}
                inputs: {{x: {{dtype: T, values: {values}}}}}
                outputs: {{y: {{dtype: T, shape: x.shape}}}}
                attrs:
                  T: {{type: dtype, choices: [int64, float32]}}
                  ignored: {{type: number, default: -100}}
                kernel: element_kernels:copy
                """,
            )
        yield workspace.library("element_ops")


@pytest.mark.parametrize(
    ("function", "good", "bad", "message"),
    [
        ("labels", [2, -100, 0], [2, -99, 0], "less than 3, or -100, got -99"),
        ("labels", [-100, -100], [3, -100], "less than 3, or -100, got 3"),
        ("ascending", [[1, 1, 5], [0, 2, 2]], [[1, 1, 5], [0, 3, 2]], "3 before 2"),
        ("ascending", [1.0, np.inf], [1.0, np.nan], "1.0 before nan"),
        ("distinct", [[4, 1], [2, 3]], [[4, 1], [2, 4]], "got 4 twice"),
        ("distinct", [-100, -100, 1], [-100, 1, 1], "got 1 twice"),
    ],
)
def test_elements_are_checked_in_every_call(ops, function, good, bad, message):
    function = getattr(ops, function)
    dtype = "float32" if isinstance(good[0], float) else "int64"
    for _ in range(6):  # repeated calls take a shortcut
        np.testing.assert_array_equal(function(np.array(good, dtype)), good)
        with pytest.raises(errors.InvalidArgumentError, match=message):
            function(np.array(bad, dtype))


def test_scalars_and_empty_tensors_pass(ops):
    for function in (ops.labels, ops.ascending, ops.distinct):
        assert function(np.int64(1)) == 1
        assert function(np.zeros((2, 0), "int64")).shape == (2, 0)


def test_also_is_rounded_as_the_elements_are(ops):
    assert ops.labels(np.float32([-0.1]), ignored=-0.1) == np.float32(-0.1)
