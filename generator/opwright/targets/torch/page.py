"""What an op's page says of its function in `NAME.torch`."""

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array

from ..frameworks.page import Notation, Section, example_in
from ..python.literals import literal, plain_values
from ..python.view import PythonOp
from .schemas import schema_of

# `Tensor.numpy`, by which an example prints, refuses the narrow ones.
_SHOWN_DTYPES = set(dtypes.IN_TORCH).difference(dtypes.NARROW)
_USUAL_DTYPES = ("bool", "int64", "float32")


def torch_section(op: PythonOp) -> Section:
    notation = Notation(_can_show, _tensor, "{}.numpy()")
    return Section(schema=schema_of(op), example=example_in(notation, op))


def _can_show(array: Array) -> bool:
    return dtypes.name_of(array.dtype) in _SHOWN_DTYPES


def _tensor(value: Array) -> str:
    name = dtypes.name_of(value.dtype)
    if not value.size:
        dtype = f", dtype=torch.{name}" * (name != "float32")
        return f"torch.empty({literal(value.shape, 'torch')}{dtype})"
    dtype = f", dtype=torch.{name}" * (name not in _USUAL_DTYPES)
    return f"torch.tensor({literal(plain_values(value), 'torch')}{dtype})"
