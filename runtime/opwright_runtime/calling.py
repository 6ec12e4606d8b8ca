"""Direct calls of an op.

Checking a call costs far more than a small kernel does. So the outcome is remembered,
under a key that holds all that the checks looked at.
"""

from collections.abc import Sequence
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np

from . import dtypes, results
from .attr_types import frozen, value_key
from .linking import current_overrides
from .state import current_scope

if TYPE_CHECKING:
    from .op import Op

_MAX_REMEMBERED = 512
_MAX_KEY_ITEMS = 32
_EXACT_TYPES = frozenset({bool, int, str, type(None)})
"""Types whose equal values are interchangeable, as 0.0 and -0.0 are not."""


class _Prepared:
    """A call that has passed the checks, apart from its arrays."""

    def __init__(
        self, op: "Op[Any]", inputs: Sequence[Any], attrs: dict[str, Any]
    ) -> None:
        self.checked = op.check(inputs, attrs)
        self.keywords = op.signature.keywords(attrs)
        self.owner = (op, value_key([*attrs.values()])) if op.stateful else None
        self.literals: list[tuple[int, dtypes.Array]] = []
        """The arrays that Python numbers became, by input position."""
        types = self.checked.types
        self.dtypes = [dtypes.to_numpy(i.dtype) for i in types.outputs if i.dtype]


class Caller:
    def __init__(self, op: "Op[Any]") -> None:
        self._op = op
        self._lists = [op.signature.is_list(arg) for arg in op.signature.inputs]
        self._remembered: dict[object, _Prepared] = {}

    # TensorFlow gives inf and NaN without a word, so numpy's warnings stay off.
    @np.errstate(all="ignore")
    def call(self, inputs: Sequence[Any], attr_values: Sequence[Any]) -> Any:
        op = self._op
        key = self._key(inputs, attr_values)
        prepared = self._remembered.get(key)
        if prepared is None:
            inputs, prepared = self._prepare(inputs, attr_values, key)
        elif prepared.literals:
            inputs = list(inputs)
            for position, array in prepared.literals:
                inputs[position] = array
        checked = prepared.checked
        kernel = current_overrides().get(op) or op.own_kernel(checked)
        if prepared.owner is None:
            result = kernel(*inputs, **prepared.keywords)
        else:
            context = current_scope().context_for(prepared.owner)
            result = kernel(context, *inputs, **prepared.keywords)
        if _is_new(result, checked.only_dtype, inputs):
            return result
        return self._hand_over(result, prepared, inputs)

    def _key(self, inputs: Sequence[Any], attr_values: Sequence[Any]) -> object:
        """None if an argument is of a kind that must be converted first."""
        key: list[object] = []
        for entry in inputs:
            if self._lists[len(key)]:
                key.append(_list_key(entry))
            elif type(entry) is np.ndarray and entry.dtype in dtypes.PLAIN:
                key.append((entry.dtype, entry.shape))
            else:
                key.append(_literal_key(entry))
        for value in attr_values:
            kind = type(value)
            key.append((kind, value) if kind in _EXACT_TYPES else _literal_key(value))
        return tuple(key) if all(key) else None

    def _prepare(
        self, given: Sequence[Any], attr_values: Sequence[Any], key: object
    ) -> tuple[Sequence[Any], _Prepared]:
        signature = self._op.signature
        attrs = signature.check_attrs(attr_values)
        inputs = signature.convert_inputs(given)
        literals = [
            position
            for position, entry in enumerate(inputs)
            if isinstance(entry, np.ndarray) and entry is not given[position]
        ]
        if key is None:
            key, literals = _converted_key(inputs, attrs), []
            if (known := self._remembered.get(key)) is not None:
                return inputs, known
        prepared = _Prepared(self._op, inputs, attrs)
        prepared.literals = [
            (position, frozen(inputs[position])) for position in literals
        ]
        # A literal's values are in the key, but an array's are not.
        items = list(signature.items(inputs))
        read = {
            signature.inputs.index(items[i].arg) for i in prepared.checked.values_read
        }
        if key is not None and read.issubset(literals):
            if len(self._remembered) >= _MAX_REMEMBERED:
                self._remembered.clear()
            self._remembered[key] = prepared
        return inputs, prepared

    def _hand_over(
        self, result: Any, prepared: _Prepared, inputs: Sequence[Any]
    ) -> Any:
        op, types = self._op, prepared.checked.types
        if result is None and not types.counts:
            return None
        is_one_list = len(types.counts) == 1 and types.counts[0] is not None
        if is_one_list and type(result) is list and _are_new(result, prepared, inputs):
            return result
        is_tuple = len(types.counts) == types.counts.count(None) > 1
        if is_tuple and type(result) is tuple and _are_new(result, prepared, inputs):
            return op.node_class.Outputs(*result)
        arrays = [item.tensor for item in op.signature.items(inputs)]
        flat = results.flatten_result(op.signature, types, result)
        outputs = results.group(types.counts, results.detach(flat, arrays))
        return op.node_class.Outputs(*outputs) if len(outputs) > 1 else outputs[0]


def _literal_key(value: Any) -> object:
    kind = type(value)
    if kind in _EXACT_TYPES:
        return kind, value
    if kind is float:
        return kind, value.hex()
    if (kind is list or kind is tuple) and len(value) <= _MAX_KEY_ITEMS:
        kinds = (*map(type, value),)
        if _EXACT_TYPES.issuperset(kinds):
            return list, kinds, *value
    return None


def _list_key(arrays: Any) -> object:
    if type(arrays) is not list:
        return None
    key: list[object] = [len(arrays)]
    for array in arrays:
        if type(array) is not np.ndarray or array.dtype not in dtypes.PLAIN:
            return None
        key.append((array.dtype, array.shape))
    return tuple(key)


def _converted_key(inputs: Sequence[Any], attrs: dict[str, Any]) -> object:
    """None if an attr is a tensor, which may be too large to keep or to hash."""
    values = [*attrs.values()]
    items = (item for v in values for item in (v if isinstance(v, tuple) else [v]))
    if any(isinstance(item, np.ndarray) for item in items):
        return None
    return "converted", value_key(values), *map(_types_of, inputs)


def _types_of(entry: Any) -> object:
    if isinstance(entry, list):
        return tuple(map(_types_of, entry))
    return None if entry is None else (entry.dtype, entry.shape)


def _is_new(result: Any, dtype: object, inputs: Sequence[Any]) -> bool:
    """Whether it is an array of the dtype that can go to the caller as it is."""
    if type(result) is not np.ndarray or result.dtype is not dtype:
        return False
    for entry in inputs:
        if type(entry) is list:
            if not _is_new(result, dtype, entry):
                return False
        elif entry is result or (entry is not None and entry.base is result):
            return False
    return result.base is None and result.flags.writeable


def _are_new(arrays: Sequence[Any], prepared: _Prepared, inputs: Sequence[Any]) -> bool:
    count = len(prepared.checked.types.outputs)
    if not len(arrays) == len(prepared.dtypes) == len({*map(id, arrays)}) == count:
        return False
    return all(map(_is_new, arrays, prepared.dtypes, repeat(inputs)))
