"""Direct calls of an op: convert the arguments, run the checked call, hand over.

Arguments that keep coming back skip the conversion, and then get a shortcut.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from ..dtypes import Array
from ..errors import OpError, ResourceExhaustedError
from ..immutable import frozen
from ..inference import Inference
from ..signature import flatten, group
from . import results
from .argument_keys import holds_long_text, raw_key
from .cache import MAX_ENTRIES
from .checked_call import CheckedCall
from .input_checks import check_not_copied
from .overrides import current_overrides
from .shortcuts import ShortcutWriter

if TYPE_CHECKING:
    from .op import Op

_CALLS_BEFORE_SHORTCUT = 3


class _Repeat:
    """What arguments of one raw key come to."""

    __slots__ = ("call", "count", "literals", "shortcut")

    def __init__(self, call: CheckedCall, literals: dict[int, Array]) -> None:
        self.call = call
        self.literals = literals
        """The arrays that Python numbers became, by input position."""
        self.count = 0
        self.shortcut: Callable[..., Any] | None = None


class Caller:
    """Sets the op's `call` to the shortcut that was last of use."""

    def __init__(self, op: "Op[Any]") -> None:
        self._op = op
        self._are_lists = [op.signature.is_list(arg) for arg in op.signature.inputs]
        self._repeats: dict[object, _Repeat] = {}

    def call(self, inputs: Sequence[Any], attr_values: Sequence[Any] = ()) -> Any:
        self._op.warn_if_deprecated(stacklevel=4)
        return self.call_quietly(inputs, attr_values)

    def call_quietly(self, inputs: Sequence[Any], attr_values: Sequence[Any]) -> Any:
        try:
            return self._call(inputs, attr_values)
        except (OpError, MemoryError) as error:
            self._fail(error)

    def _call(self, given: Sequence[Any], attr_values: Sequence[Any]) -> Any:
        key = raw_key(given, self._are_lists, attr_values)
        repeat = self._repeats.get(key)
        if repeat is None:
            return self._convert_and_run(given, attr_values, key)
        if repeat.shortcut is not None:
            self._op.call = repeat.shortcut
            return repeat.shortcut(given, attr_values, partial(self._repeat, repeat))
        return self._repeat(repeat, given, attr_values)

    def _convert_and_run(
        self, given: Sequence[Any], attr_values: Sequence[Any], key: object
    ) -> Any:
        signature = self._op.signature
        attrs = signature.check_attrs(attr_values)
        inputs = signature.convert_inputs(given, attrs=attrs)
        if signature.mutates:
            check_not_copied(signature, given, inputs)
        call = self._op.check(inputs, attrs)
        if key is not None and not holds_long_text(inputs):
            self._expect_repeats(key, call, given, inputs)
        return self._run(call, inputs)

    def _expect_repeats(
        self, key: object, call: CheckedCall, given: Sequence[Any], inputs: list[Any]
    ) -> None:
        literals = {
            position: entry
            for position, entry in enumerate(inputs)
            if isinstance(entry, np.ndarray) and entry is not given[position]
        }
        # A literal's values are in the key, but an array's are not.
        arrays, fixed = flatten(inputs), {*map(id, literals.values())}
        if all(id(arrays[index]) in fixed for index in call.values_read):
            if len(self._repeats) >= MAX_ENTRIES:
                self._repeats.clear()
            kept = {position: frozen(array) for position, array in literals.items()}
            self._repeats[key] = _Repeat(call, kept)

    def _repeat(
        self, repeat: _Repeat, given: Sequence[Any], attr_values: Sequence[Any]
    ) -> Any:
        inputs = [repeat.literals.get(at, entry) for at, entry in enumerate(given)]
        inputs = [[*entry] if type(entry) is list else entry for entry in inputs]
        repeat.count += 1
        if repeat.shortcut is None and self._deserves_shortcut(repeat):
            repeat.shortcut = ShortcutWriter(given, inputs, attr_values).write(
                repeat.call,
                hand_over=partial(self._hand_over_result, repeat.call),
                fail=self._fail,
                otherwise=self.call,
            )
        return self._run(repeat.call, inputs)

    def _deserves_shortcut(self, repeat: _Repeat) -> bool:
        is_plain = self._op.deprecated is None and not current_overrides()
        is_frequent = repeat.count >= _CALLS_BEFORE_SHORTCUT
        return is_plain and is_frequent and not repeat.call.has_open_lists

    def _run(self, call: CheckedCall, inputs: Sequence[Any]) -> Any:
        context = None if call.find_context is None else call.find_context()
        override = current_overrides().get(self._op)
        types, arrays = call.run_and_infer(inputs, context, override)
        return self._hand_over(types, arrays, inputs)

    def _hand_over_result(
        self, call: CheckedCall, result: object, inputs: Sequence[Any]
    ) -> Any:
        return self._hand_over(call.types, call.outputs_of(result), inputs)

    def _hand_over(
        self, types: Inference, arrays: list[Any], inputs: Sequence[Any]
    ) -> Any:
        outputs = group(types.counts, results.detach(arrays, flatten(inputs)))
        if len(outputs) > 1:
            return self._op.node_class.Outputs(*outputs)
        return outputs[0] if outputs else None

    def _fail(self, error: OpError | MemoryError) -> NoReturn:
        if isinstance(error, MemoryError):
            message = str(error) or "there is not enough memory"
            raise ResourceExhaustedError(message, op=self._op.name) from error
        error.op = error.op or self._op.name
        raise error
