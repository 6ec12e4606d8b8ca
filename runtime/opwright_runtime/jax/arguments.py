"""Gives a function's arguments the meaning that they have in JAX's own functions."""

from collections.abc import Sequence
from typing import Any, TypeAlias

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import Tracer
from jax.typing import ArrayLike

from ..arrays import dtypes
from ..calls.seeds import take_seed
from ..errors import InvalidArgumentError
from ..frameworks.nests import leaves
from ..model.signature import Signature
from .adapter import WIDER, narrowed, native_dtype

TensorLike: TypeAlias = ArrayLike | Sequence[Any]

_KINDS = ("int", "float", "complex")


def read_inputs(signature: Signature, given: Sequence[Any]) -> list[Any]:
    """Python numbers and numpy arrays stay static, so that rules can read them."""
    inputs = [
        (
            [_read(item, arg.param) for item in entry]
            if arg.is_list and isinstance(entry, list | tuple)
            else _read(entry, arg.param)
        )
        for arg, entry in zip(signature.inputs, given, strict=True)
    ]
    if any(map(_is_weak, leaves(inputs))):
        _adopt_dtypes(signature, inputs)
    return inputs


def _read(value: Any, label: str) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        name = dtypes.name_of(value.dtype)
        if name in WIDER.values():
            return narrowed(np.asarray(value), native_dtype(name), label)
    elif isinstance(value, list | tuple) and any(map(_is_array, leaves(value))):
        return jnp.asarray(value)
    return value


def _is_array(value: object) -> bool:
    return isinstance(value, jax.Array)


def _is_weak(value: Any) -> bool:
    return _is_array(value) and bool(value.weak_type)


def _adopt_dtypes(signature: Signature, inputs: list[Any]) -> None:
    """`jit` makes a Python number a weakly typed array, which still adopts a dtype."""
    for at, arg in enumerate(signature.inputs):
        attr = signature.attrs.get(arg.dtype)
        if attr is not None and attr.is_list:
            continue
        pairs = zip(signature.inputs, inputs, strict=True)
        peers = leaves([entry for other, entry in pairs if other.dtype == arg.dtype])
        strong = (x for x in peers if hasattr(x, "dtype") and not _is_weak(x))
        names = (dtypes.name_of(x.dtype) for x in strong)
        if (name := arg.dtype if attr is None else next(names, None)) is not None:
            inputs[at] = _adopted(inputs[at], name)


def _adopted(entry: Any, name: str) -> Any:
    if type(entry) is list:
        return [_adopted(item, name) for item in entry]
    if not _is_weak(entry):
        return entry
    own = dtypes.kind_of(dtypes.name_of(entry.dtype))
    fits = own in _KINDS and dtypes.kind_of(name) in _KINDS[_KINDS.index(own) :]
    return entry.astype(native_dtype(name)) if fits else entry


def read_key(key: Any) -> jax.Array:
    """One typed key. A call in a gradient formula gets the forward call's."""
    key = take_seed() if key is None else key
    dtype, shape = getattr(key, "dtype", None), getattr(key, "shape", None)
    if dtype == np.uint32 and np.ndim(key) == 1:  # from `jax.random.PRNGKey`
        key = jax.random.wrap_key_data(key)
    elif shape != () or not jnp.issubdtype(key.dtype, jax.dtypes.prng_key):
        got = repr(key) if shape is None else f"{dtype}{[*shape]}"
        raise InvalidArgumentError(
            f"the op is random, so it needs one key from jax.random.key, got {got}"
        )
    typed: jax.Array = key
    return typed


def mesh_axes(arrays: Sequence[Any]) -> frozenset[Any]:
    """The axes of `shard_map`'s mesh along which any of the arrays varies."""
    return frozenset().union(*(_varying(x) for x in arrays if isinstance(x, Tracer)))


def varying_along(axes: frozenset[Any], array: Any) -> Any:
    """The array, typed as varying. The gradient of this cast is a sum over devices."""
    missing = axes and axes - _varying(array)
    return jax.lax.pcast(array, (*missing,), to="varying") if missing else array


def _varying(array: Any) -> frozenset[Any]:
    aval: Any = jax.typeof(array)
    newer = getattr(aval, "manual_axis_type", None)  # since JAX 0.10
    return frozenset(aval.vma if newer is None else newer.varying)
