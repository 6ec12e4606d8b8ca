"""Runs an op's numpy kernels from a compiled program, through one custom call.

The call's attribute is JSON that names the op, and gives its inputs' dtypes and its
attrs by spec name. Exported programs hold it. The operands are the input tensors, then
each symbolic size among the attrs, and then a random op's seed as two uint32s.
"""

import json
from collections.abc import Mapping, Sequence
from functools import lru_cache, partial
from typing import Any

import jax
import jax.numpy as jnp

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.op import Op
from ..calls.seeds import SEED_LIMIT, with_seed
from ..dialect import Dialect
from ..errors import InternalError, NotFoundError, OpError
from ..frameworks.nests import leaves, put_tensors, replaced, take_tensors
from ..mixing import RUNTIME
from ..shapes import TensorInfo, format_shape
from . import handler
from .adapter import narrowed, native_dtype
from .platforms import only_on_cpu
from .symbols import Symbol

CUSTOM_CALLS = (f"{RUNTIME.replace('.', '_')}_call",)
"""The names that `jax.export` must be told to allow."""

_SYMBOL = Ellipsis
_libraries: dict[str, Dialect] = {}


def serve(op: Op[Any]) -> None:
    """Lets programs call the op's library. A program can't make Python import one."""
    _libraries[op.dialect.name] = op.dialect._newest()
    _read.cache_clear()


class HostCall:
    """The traced side of a call. `results` have the types of its output tensors."""

    def __init__(
        self,
        op: Op[Any],
        infos: Sequence[Any],
        attrs: Mapping[str, Any],
        results: Sequence[TensorInfo],
        preferred: str | None,
    ) -> None:
        self.op, self.infos, self.attrs = op, infos, attrs
        self.results, self.preferred = results, preferred
        self.symbols = [n for n in leaves([*attrs.values()]) if isinstance(n, Symbol)]
        names = (arg.name for arg in op.signature.inputs)
        types = replaced(infos, TensorInfo, lambda info: info.dtype)
        description = {
            "library": op.dialect.name,
            "version": op.dialect.version,
            "op": op.name,
            "inputs": dict(zip(names, types, strict=True)),
            "attrs": attrs,
            "backend": preferred,
        }
        self._text = json.dumps(description, default=_encode, separators=(",", ":"))
        self._types = tuple((y.shape, native_dtype(y.dtype)) for y in results)

    def __call__(self, tensors: Sequence[Any], key: jax.Array | None) -> list[Any]:
        operands = [*tensors, *map(jnp.asarray, self.symbols)]
        found: list[Any] = _call(self.op.name, self._text, self._types, operands, key)
        return found


@partial(jax.jit, static_argnums=(0, 1, 2))
def _call(op: str, text: str, types: Any, operands: list[Any], key: Any) -> list[Any]:
    if key is not None:
        seed = jax.random.key_data(key)
        if seed.shape != (2,):  # a key of another generator than the default
            seed = jax.random.bits(key, (2,), jnp.uint32)
        operands = [*operands, seed]
    call = jax.ffi.ffi_call(
        CUSTOM_CALLS[0],
        [jax.ShapeDtypeStruct(*each) for each in types],
        has_side_effect=not types,  # it can only be there for its checks
        vmap_method="sequential",
    )
    return only_on_cpu(call(*operands, call=text), op)


def _encode(value: object) -> object:
    if isinstance(value, complex):
        return {"real": value.real, "imag": value.imag}
    return {}  # a symbol


def _decode(value: Any) -> Any:
    return complex(value["real"], value["imag"]) if value else _SYMBOL


class _Program:
    """The side of a call that runs, on any of XLA's threads."""

    def __init__(self, text: bytes) -> None:
        call = json.loads(text)
        if (dialect := _libraries.get(call["library"])) is None:
            raise NotFoundError(f"import {call['library']}.jax to run this program")
        if call["version"] is not None:
            dialect = dialect.at(call["version"])
        self._op: Op[Any] = dialect.node_class(call["op"])._op
        self._preferred = call["backend"]
        signature = self._op.signature
        attrs = {k: replaced(v, dict, _decode) for k, v in call["attrs"].items()}
        inputs, self._values = signature.in_spec_order(call["inputs"], attrs)
        names, self._rest, self._places = take_tensors(inputs, str)
        self._dtypes = [*map(dtypes.to_numpy, names)]
        has_symbols = _SYMBOL in leaves(self._values)
        self._attrs = None if has_symbols else signature.check_attrs(self._values)

    def run(self, operands: list[Array], results: list[Array]) -> None:
        try:
            outputs = [y for y in self._outputs(operands) if y is not None]
            for output, result in zip(outputs, results, strict=True):
                if output.shape != result.shape:
                    raise InternalError(
                        f"a result has shape {format_shape(output.shape)}, but "
                        f"tracing found {format_shape(result.shape)}"
                    )
                result[...] = narrowed(output, result.dtype, "a result")
        except OpError as error:
            error.op = error.op or self._op.name
            raise

    def _outputs(self, operands: list[Array]) -> list[Any]:
        op, attrs = self._op, self._attrs
        tensors = [
            x if x.dtype == dtype else x.astype(dtype)
            for x, dtype in zip(operands, self._dtypes, strict=False)
        ]
        if attrs is None:
            sizes = iter(operands[len(tensors) :])
            values = replaced(self._values, type(_SYMBOL), lambda _: int(next(sizes)))
            attrs = op.signature.check_attrs(values)
        inputs = put_tensors(self._rest, self._places, tensors)
        call = op.check(inputs, attrs)
        context = None
        if call.find_context is not None:
            high, low = operands[-1].tolist()
            context = with_seed((high << 32 | low) % SEED_LIMIT, call.find_context)
        backend = call.choose_with(self._preferred)
        return call.run(inputs, context, bound=call.bind(backend) if backend else None)


_read = lru_cache(maxsize=4096)(_Program)
handler.register(CUSTOM_CALLS[0], lambda text, *arrays: _read(text).run(*arrays))
