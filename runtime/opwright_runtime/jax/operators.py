"""What an op's function in `NAME.jax` does with its arguments."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, Generic, TypeVar

import jax
import jax.numpy as jnp
import numpy as np
from jax.core import Tracer

from ..arrays import dtypes
from ..arrays.dtypes import Array
from ..calls.backends import stand_in_device
from ..calls.checked_call import CheckedCall
from ..calls.input_checks import check_bounds
from ..calls.op import Op
from ..calls.preference import preferred_backend
from ..errors import OpError
from ..frameworks.adapter import TensorType
from ..frameworks.backward import SavedCall
from ..frameworks.nests import as_result, leaves, put_tensors, replaced, take_tensors
from ..frameworks.outputs import UntraceableError
from ..model.signature import InputItem, group
from ..shapes import TensorInfo
from . import host
from .adapter import ADAPTER, narrowed, native_dtype
from .arguments import mesh_axes, read_inputs, read_key, varying_along
from .autodiff import Differentiable, is_inexact
from .kernels import Kernels
from .symbols import has_symbols

_Result = TypeVar("_Result")
_UNKNOWN = object()


class Operator(Generic[_Result]):
    def __init__(self, op: Op[Any], outputs: Any = None) -> None:
        """`outputs` is the named tuple of a function that returns several tensors."""
        self._op = op
        self._outputs = outputs
        host.serve(op)
        if outputs is not None:
            _make_serializable(outputs)

    def call(
        self, inputs: Sequence[Any], attr_values: Sequence[Any] = (), key: Any = None
    ) -> _Result:
        """Runs the op on its function's inputs and attrs, both in spec order."""
        self._op.warn_if_deprecated(stacklevel=4)
        entries = self.entries(inputs, attr_values, key)
        returned = [entries[at] for at in self._op.signature.returned]
        outputs = self._outputs
        result: _Result = as_result(returned) if outputs is None else outputs(*returned)
        return result

    def entries(
        self, inputs: Sequence[Any], attr_values: Sequence[Any], key: Any
    ) -> list[Any]:
        """An array, a list or None for each output, saved ones included."""
        op = self._op
        try:
            key = read_key(key) if op.random else None
            return self._entries(read_inputs(op.signature, inputs), attr_values, key)
        except OpError as error:
            error.op = error.op or op.name
            raise

    def _entries(
        self, inputs: list[Any], attr_values: Sequence[Any], key: Any
    ) -> list[Any]:
        op, signature = self._op, self._op.signature
        given = dict(zip(signature.passed_by_name, attr_values, strict=True))
        infos, attrs = ADAPTER.describe_call(signature, inputs, given)
        call = op.check(infos, attrs, ADAPTER)
        preferred = preferred_backend()
        try:
            kernels = _kernels_for(call, infos, preferred)
        except UntraceableError:
            arrays = replaced(infos, TensorInfo, _known_array)
            is_known = not any(x is _UNKNOWN for x in leaves(arrays))
            if not is_known or op.random or has_symbols([*attrs.values()]):
                raise
            return _run_at_once(op, arrays, attrs)
        items = [*signature.items(infos)]
        if kernels.has_backends:  # a host call checks all values itself
            _check_known_values(call, items)
        constants = [*map(_constant, items)]
        saved = SavedCall()
        tracers, saved.inputs, places = take_tensors(inputs, Tracer)
        axes = mesh_axes([*tracers, key])
        tracers = [varying_along(axes, tracer) for tracer in tracers]
        input_dtypes = [native_dtype(item.tensor.dtype) for item in items]

        def run(tracers: Sequence[Any], key: Any) -> list[Any]:
            traced = iter(tracers)
            tensors = [
                next(traced) if x is None else _operand(x, dtype)
                for x, dtype in zip(constants, input_dtypes, strict=True)
            ]
            return [varying_along(axes, y) for y in kernels.run(tensors, key)]

        types = [(native_dtype(y.dtype), y.shape) for y in kernels.types]
        if tracers and any(is_inexact(dtype) for dtype, _ in types):
            saved.attr_values, saved.results = attr_values, kernels.entries
            saved.types = [*((x.dtype, x.shape) for x in tracers), *types]
            both = places, kernels.places
            results = Differentiable(op, run, saved, both, preferred)(tracers, key)
        else:
            results = run([*map(jax.lax.stop_gradient, tracers)], key)
        return put_tensors(kernels.entries, kernels.places, results)


def _kernels_for(call: CheckedCall, infos: list[Any], preferred: str | None) -> Kernels:
    key = preferred, stand_in_device()
    if key not in call.prepared:
        call.prepared[key] = Kernels(call, infos, preferred)
    kernels: Kernels = call.prepared[key]
    return kernels


def _known_array(info: TensorInfo) -> Any:
    if (value := info.value) is None or value.dtype == object:
        return _UNKNOWN
    return value.astype(dtypes.to_numpy(str(info.dtype)), copy=False)


def _run_at_once(op: Op[Any], arrays: list[Any], attrs: dict[str, Any]) -> list[Any]:
    """Serves a call with no traced input, whose results only the kernel can describe."""

    def from_numpy(array: Array) -> jax.Array:
        dtype = native_dtype(dtypes.name_of(array.dtype))
        return jnp.array(narrowed(array, dtype, "a result"))

    types, outputs = op.check(arrays, attrs).run_and_infer(arrays)
    return group(types.counts, replaced(outputs, np.ndarray, from_numpy))


def _check_known_values(call: CheckedCall, items: Sequence[InputItem]) -> None:
    for item in items:
        bounds = call.value_bounds.get(item.arg.name)
        value = None if bounds is None else item.tensor.value
        if bounds is not None and value is not None and value.dtype != object:
            check_bounds(item._replace(tensor=value), bounds)


def _constant(item: InputItem) -> Any:
    """An input's array, or None if it is traced."""
    info = item.tensor
    if isinstance(info, TensorType):
        return None if isinstance(info.tensor, Tracer) else info.tensor
    dtype, value = native_dtype(info.dtype), info.value
    return value if value.dtype == object else narrowed(value, dtype, item.label)


def _operand(constant: Any, dtype: Any) -> Any:
    has_symbols = constant.dtype == object
    return jnp.asarray(constant.tolist(), dtype) if has_symbols else constant


def _make_serializable(outputs: Any) -> None:
    """So that an exported function may return the named tuple."""
    name = f"{outputs.__module__}.{outputs.__qualname__}"
    with suppress(ValueError):  # the name is taken if its module was imported before
        jax.export.register_namedtuple_serialization(outputs, serialized_name=name)
