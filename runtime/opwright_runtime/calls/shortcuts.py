"""Writes the function that repeats a `CheckedCall`, with no loop and no lookup.

For `add(x, 1)` it comes to this, where each `k` is a value from the checked call:

    def shortcut(inputs, attr_values=()):
        [x0, x1] = inputs
        if (type(x0) is ndarray and x0.dtype is k0 and x0.shape == k1
                and type(x1) is k2 and x1 == k3 and not overrides()):
            result = kernel(x0, k4)
            if <it is a new array of dtype k5 and shape k6>:
                return result
            return hand_over(...)
        return otherwise(inputs, attr_values)

Only Python identifiers from the op's signature enter the source; values never do.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from types import CodeType
from typing import Any

import numpy as np

from ..dtypes import to_numpy
from ..errors import OpError
from ..inference import Inference
from ..linking import quiet
from ..mixing import refuse_foreign_error
from ..shapes import compatible
from .argument_keys import EXACT_TYPES, literal_key
from .checked_call import CheckedCall
from .overrides import current_overrides

_MAX_CHECKED_OUTPUTS = 8

_SOURCE = """
def shortcut(inputs, attr_values=(), otherwise=otherwise):
    [{inputs}] = inputs
    [{attrs}] = attr_values
    if {guard}:
        try:
            {check_inputs}
            result = kernel({arguments})
            if {result_is_ready}:
                return {ready_result}
            return hand_over(result, [{kernel_inputs}])
        except (OpError, MemoryError) as error:
            fail(error)
        except Exception as error:
            refuse_foreign_error(error, op_name)
            raise
    return otherwise(inputs, attr_values)
"""


class ShortcutWriter:
    """Takes the arguments of a call that has a raw key, and what the checks made of them."""

    def __init__(
        self, given: Sequence[Any], converted: Sequence[Any], attr_values: Sequence[Any]
    ) -> None:
        self._values: dict[str, object] = {}
        self._guards = ["not overrides()"]
        self._arrays: list[str] = []
        self._inputs = [f"x{index}" for index in range(len(given))]
        self._attrs = [f"a{index}" for index in range(len(attr_values))]
        self._kernel_inputs = list(
            map(self._take_input, self._inputs, given, converted)
        )
        for name, value in zip(self._attrs, attr_values, strict=True):
            self._guard_literal(name, value)

    def write(self, call: CheckedCall, **names: object) -> Callable[..., Any]:
        """`names` are `hand_over`, `fail` and `otherwise`."""
        names["kernel"] = quiet(call.kernel)
        names["check_inputs"] = call.check_inputs
        names["op_name"] = call.op.name
        names["context"] = call.find_context
        names["outputs"] = call.op.node_class.Outputs
        kernel_inputs = ", ".join(self._kernel_inputs)
        arguments = [
            *(["context()"] if call.find_context else []),
            *self._kernel_inputs,
            *(f"{name}={self._name(value)}" for name, value in call.keywords.items()),
        ]
        source = _SOURCE.format(
            inputs=", ".join(self._inputs),
            attrs=", ".join(self._attrs),
            guard=" and ".join(self._guards),
            check_inputs=f"check_inputs([{kernel_inputs}])" * call.checks_inputs,
            arguments=", ".join(arguments),
            result_is_ready=" and ".join(self._result_guards(call.types)),
            ready_result="outputs(*result)" if len(call.types.counts) > 1 else "result",
            kernel_inputs=kernel_inputs,
        )
        namespace: dict[str, Any] = {**_COMMON_NAMES, **self._values, **names}
        exec(_compiled(source), namespace)
        shortcut: Callable[..., Any] = namespace["shortcut"]
        return shortcut

    def _name(self, value: object) -> str:
        name = f"k{len(self._values)}"
        self._values[name] = value
        return name

    def _take_input(self, name: str, given: Any, converted: Any) -> str:
        if isinstance(converted, list):
            self._guards.append(f"type({name}) is list and len({name}) == {len(given)}")
            items = [f"{name}_{index}" for index in range(len(given))]
            for index, array in enumerate(given):
                self._guard_array(items[index], f"{name}[{index}]", array)
            return f"[{', '.join(items)}]"  # the kernel may change its list
        if type(given) is np.ndarray:
            self._guard_array(name, name, given)
            return name
        self._guard_literal(name, given)
        return self._name(converted)

    def _guard_array(self, name: str, expression: str, array: Any) -> None:
        dtype, shape = self._name(array.dtype), self._name(array.shape)
        self._guards.append(
            f"type({name} := {expression}) is ndarray "
            f"and {name}.dtype is {dtype} and {name}.shape == {shape}"
        )
        self._arrays.append(name)

    def _guard_literal(self, name: str, value: Any) -> None:
        kind = type(value)
        is_text = kind in (list, tuple) and all(type(item) is str for item in value)
        if kind in EXACT_TYPES or (kind is float and value != 0):
            guard = (
                f"type({name}) is {self._name(kind)} and {name} == {self._name(value)}"
            )
        elif is_text and len(value) == 1:  # as a queue's component types often are
            guard = (
                f"type({name}) is {self._name(kind)} and len({name}) == 1 "
                f"and {name}[0] is {self._name(value[0])}"
            )
        else:
            guard = f"literal_key({name}) == {self._name(literal_key(value))}"
        self._guards.append(guard)

    def _result_guards(self, types: Inference) -> list[str]:
        """When the result is of new arrays, which can go to the caller as they are."""
        counts, infos = types.counts, types.outputs
        if types.rules.judges_results:
            return ["False"]
        if not counts:
            return ["result is None"]
        has_lists = any(count is not None for count in counts)
        if (has_lists and len(counts) > 1) or len(infos) > _MAX_CHECKED_OUTPUTS:
            return ["False"]
        guards, items = [], ["result"]
        if has_lists or len(counts) > 1:
            container = "list" if has_lists else "tuple"
            guards.append(
                f"type(result) is {container} and len(result) == {len(infos)}"
            )
            items = [f"result[{index}]" for index in range(len(infos))]
        others = [other for name in self._arrays for other in (name, f"{name}.base")]
        for index, (item, info) in enumerate(zip(items, infos, strict=True)):
            name = f"y{index}"
            dtype = info.dtype and to_numpy(info.dtype)
            guards.append(
                f"type({name} := {item}) is ndarray and {name}.dtype is {self._name(dtype)} "
                f"and {name}.base is None and {name}.flags.writeable"
            )
            if info.shape is not None:
                shape = self._name(info.shape)
                guards.append(
                    f"compatible({name}.shape, {shape})"
                    if None in info.shape
                    else f"{name}.shape == {shape}"
                )
            guards += (f"{name} is not {other}" for other in others)
            others.append(name)
        return guards


_COMMON_NAMES = {
    "compatible": compatible,
    "ndarray": np.ndarray,
    "overrides": current_overrides,
    "literal_key": literal_key,
    "OpError": OpError,
    "refuse_foreign_error": refuse_foreign_error,
}


@lru_cache(maxsize=512)
def _compiled(source: str) -> CodeType:
    return compile(source, "<repeated op call>", "exec")
