"""What an op's page says of its function in `NAME.jax`."""

import numpy as np

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array

from ..frameworks.page import Notation, Section, example_in
from ..python.literals import literal, plain_values
from ..python.view import PythonOp

# An example runs with x64 off, in which 64-bit floats would print other digits.
_SHOWN_DTYPES = set(dtypes.IN_JAX) - {*dtypes.NARROW, "float64", "complex128"}
_USUAL_DTYPES = ("bool", "int32", "float32")
_NARROWER = {"int64": "int32", "uint64": "uint32"}


def jax_section(op: PythonOp) -> Section:
    """A random op's examples have no key."""
    notation = Notation(_can_show, _array, "np.asarray({})")
    return Section(example="" if op.random else example_in(notation, op))


def _can_show(array: Array) -> bool:
    name = dtypes.name_of(array.dtype)
    if name in _NARROWER:
        return np.array_equal(array, array.astype(_NARROWER[name]))
    return name in _SHOWN_DTYPES


def _array(value: Array) -> str:
    name = dtypes.name_of(value.dtype)
    name = _NARROWER.get(name, name)
    if not value.size:
        return f"jnp.zeros({literal(value.shape, 'jnp')}, jnp.{name})"
    dtype = "" if name in _USUAL_DTYPES else f", jnp.{name}"
    return f"jnp.array({literal(plain_values(value), 'jnp')}{dtype})"
