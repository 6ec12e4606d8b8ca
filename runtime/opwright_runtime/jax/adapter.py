"""What a checked call needs to know of JAX's arrays, concrete or traced.

With x64 off, JAX's default, its arrays hold 64-bit dtypes in 32 bits. A call is still
checked and computed in the dtypes that its spec wants.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import Tracer

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..attr_types import value_key
from ..calls.adapter import Values, types_of, values_at
from ..errors import InvalidArgumentError, UnimplementedError
from ..frameworks.adapter import FrameworkAdapter
from ..model.signature import Signature, flatten
from .symbols import Symbol, SymbolicSizes, has_symbols

WIDER = {
    "int32": "int64",
    "uint32": "uint64",
    "float32": "float64",
    "complex64": "complex128",
}


class JaxAdapter(FrameworkAdapter):
    """`Op.check` gets the inputs as `describe_call` gave them."""

    name = "jax"
    array_type = jax.Array
    sizes = SymbolicSizes()
    symbol_types = (Symbol,)

    def cache_key(self, inputs: Sequence[Any], attrs: Mapping[str, Any]) -> Hashable:
        types, values = types_of(inputs), [*attrs.values()]
        if has_symbols([types, values]):
            return None
        return "jax", has_x64(), value_key(values), *types

    def values_key(
        self, signature: Signature, inputs: Sequence[Any], positions: Iterable[int]
    ) -> Values | None:
        values: list[Any] = flatten(inputs)
        read = [*positions]
        for at in read:
            values[at] = values[at].value
        return values_at((at for at in read if values[at] is not None), values)

    def describe_call(
        self, signature: Signature, inputs: Sequence[Any], attrs: Mapping[str, Any]
    ) -> tuple[list[Any], dict[str, Any]]:
        infos, stored = super().describe_call(signature, inputs, attrs)
        for arg, _, info in () if has_x64() else signature.items(infos):
            attr, given = signature.attrs.get(arg.dtype), stored.get(arg.dtype)
            allowed = [arg.dtype] if attr is None else [*(attr.choices or ())]
            allowed = allowed if given is None else [given]
            if info.dtype not in allowed and WIDER.get(info.dtype) in allowed:
                info.dtype = WIDER[info.dtype]
        return infos, stored

    def dtype(self, name: str) -> Any:
        return native_dtype(name) if name in dtypes.IN_JAX else name

    def example_of(self, symbol: Any) -> None:
        return None

    def value_of(self, tensor: Any) -> Array | None:
        return None if isinstance(tensor, Tracer) else np.asarray(tensor)

    def from_array(self, array: Array) -> jax.Array:
        return jnp.asarray(array)


ADAPTER = JaxAdapter()


def has_x64() -> bool:
    return bool(jax.enable_x64.value)


def native_dtype(name: str | None) -> np.dtype[Any]:
    """The dtype in which JAX now holds arrays of this one."""
    if name not in dtypes.IN_JAX:
        raise UnimplementedError(f"JAX's arrays can't be {name} in a custom call")
    return np.dtype(jax.dtypes.canonicalize_dtype(dtypes.to_numpy(name)))


def narrowed(array: Array, dtype: np.dtype[Any], label: str) -> Array:
    """Rounds floats, but refuses an integer that doesn't fit."""
    if array.dtype == dtype:
        return array
    with np.errstate(all="ignore"):
        result = array.astype(dtype)
    if dtype.kind in "iu" and (lost := array[result != array]).size:
        raise InvalidArgumentError(
            f"{label} holds {lost[0]}, which doesn't fit in {dtype}; "
            "turn on jax_enable_x64"
        )
    return result
