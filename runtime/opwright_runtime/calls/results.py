"""Holds a kernel's results to the spec."""

import math
import sys
from collections.abc import Sequence
from typing import Any

from ..arrays import dtypes
from ..arrays.sizes import MAX_RANK
from ..errors import InternalError, InvalidArgumentError
from ..model.attr import Attr
from ..model.inference import Inference
from ..model.signature import OPEN, Signature, group
from ..shapes import TensorInfo, compatible, format_shape
from .adapter import NUMPY, Adapter


def require_possible(outputs: Sequence[TensorInfo]) -> None:
    """Refuses an output that no numpy array could be, however much memory there is."""
    for output in outputs:
        if not output.shape or output.dtype is None:
            continue
        if len(output.shape) > MAX_RANK:
            raise InvalidArgumentError(
                f"the result must have rank {MAX_RANK} or less, got {output.rank}"
            )
        # numpy holds even an empty array's other sizes to this limit.
        count = math.prod(filter(None, output.shape))
        if count * dtypes.to_numpy(output.dtype).itemsize > sys.maxsize:
            raise InvalidArgumentError(f"the result, {output}, is too large to exist")


def flatten_result(
    signature: Signature, types: Inference, result: Any, adapter: Adapter = NUMPY
) -> list[Any]:
    """One array per output tensor (None for an absent one), of the inferred types."""
    arrays: list[Any] = []
    open_dtypes: dict[str, str] = {}
    entries = _entries(signature, result)
    for arg, count, entry in zip(signature.outputs, types.counts, entries, strict=True):
        if entry is None and arg.optional:
            arrays.extend([None] * (1 if count is None else count))
            continue
        if count is None:
            entry = (entry,)
        elif not isinstance(entry, tuple | list) or len(entry) != count:
            raise _broken(f"a list of {count}", arg.param, _describe(entry))
        for position, value in enumerate(entry):
            label = arg.param if count is None else f"{arg.param}[{position}]"
            wanted = types.outputs[len(arrays)]
            array = _to_array(value, label, adapter)
            if wanted.dtype is None:
                dtype = adapter.dtype_name(array.dtype)
                _check_open_dtype(signature.attrs[arg.dtype], dtype, label, open_dtypes)
            elif array.dtype != adapter.dtype(wanted.dtype):
                raise _broken(wanted.dtype, label, adapter.dtype_name(array.dtype))
            if array.shape != wanted.shape and not compatible(
                array.shape, wanted.shape
            ):
                shape = f"shape {format_shape(wanted.shape)}"
                raise _broken(shape, label, format_shape(array.shape))
            arrays.append(array)
    if types.rules.judges_results:
        types.rules.check_results(group(types.counts, arrays))
    return arrays


def decided_attrs(
    signature: Signature, types: Inference, result: Any
) -> dict[str, Any]:
    """The values that a kernel's lists give to the attrs that left them open."""
    decided: dict[str, Any] = {}
    entries = _entries(signature, result)
    for arg, count, entry in zip(signature.outputs, types.counts, entries, strict=True):
        if count != OPEN:
            continue
        attr = signature.attrs[arg.count or arg.dtype]
        if entry is None and arg.optional:
            decided.setdefault(attr.name, 0 if arg.count else ())
            continue
        if not isinstance(entry, tuple | list):
            raise _broken("a list", arg.param, _describe(entry))
        value: object = len(entry)
        if not arg.count:
            value = [_to_array(item, arg.param, NUMPY).dtype for item in entry]
        try:
            decided[attr.name] = attr.check(value)
        except InvalidArgumentError as error:
            raise InternalError(
                f"the kernel's list for {arg.param} breaks the spec: {error.message}"
            ) from None
    return decided


def _entries(signature: Signature, result: Any) -> Sequence[Any]:
    """One for each declared output."""
    count = len(signature.outputs)
    if count == 1:
        return (result,)
    if result is None and not count:
        return ()
    if not isinstance(result, tuple | list) or len(result) != count:
        wanted = f"a tuple of {count} outputs" if count else "nothing"
        raise InternalError(f"the kernel must return {wanted}, got {_describe(result)}")
    return result


def _to_array(value: object, label: str, adapter: Adapter) -> Any:
    if value is None:
        raise InternalError(f"the kernel returned None for {label}")
    return adapter.as_result(value)


def _check_open_dtype(
    attr: Attr, dtype: str, label: str, chosen: dict[str, str]
) -> None:
    """Where nothing fixes a dtype attr, the kernel picks one choice for all outputs."""
    if attr.choices is not None and dtype not in attr.choices:
        raise _broken(f"one of {', '.join(attr.choices)}", label, dtype)
    if chosen.setdefault(attr.name, dtype) != dtype:
        raise _broken(f"{chosen[attr.name]} again", label, dtype)


def _broken(wanted: str, label: str, got: str) -> InternalError:
    return InternalError(f"the kernel must return {wanted} for {label}, got {got}")


def _describe(value: object) -> str:
    if isinstance(value, tuple | list):
        return f"a {type(value).__name__} of {len(value)}"
    return "None" if value is None else type(value).__name__
