"""The numpy functions take PyTorch's tensors."""

import pytest

import opwright_tf as ops
from opwright_runtime import errors
from opwright_runtime.arrays import dtypes, tensors

torch = pytest.importorskip("torch")


@pytest.mark.parametrize("dtype", dtypes.IN_TORCH)
def test_a_tensor_is_read_without_a_copy(dtype):
    x = torch.tensor([[1, 2], [4, 8]]).to(getattr(torch, dtype)).T
    if dtype.startswith("float8") and torch.__version__ < "2.9":
        with pytest.raises(errors.InvalidArgumentError, match="float8 types are not"):
            tensors.read(x, "x")
        return
    array = tensors.read(x, "x")
    assert array.dtype.name == dtype and array.ctypes.data == x.data_ptr()
    assert array.tolist() == x.tolist()


def test_a_lazy_negation_keeps_its_sign():
    assert ops.identity(torch.tensor([1 + 2j]).conj().imag).tolist() == [-2]


@pytest.mark.parametrize(
    ("tensor", "message"),
    [
        (torch.ones(1, requires_grad=True), r"needs a gradient.* pass x\.detach\(\)"),
        (torch.ones(1, device="meta"), "must be a dense tensor on the CPU"),
        (torch.ones(1).to_sparse(), "must be a dense tensor on the CPU"),
    ],
    ids=["gradient", "device", "sparse"],
)
def test_what_numpy_cant_take(tensor, message):
    with pytest.raises(errors.InvalidArgumentError, match=f"Neg: x {message}"):
        ops.neg(tensor)
