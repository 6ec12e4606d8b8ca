"""Direct calls of an op.

Checking a call costs far more than a small kernel does. So the outcome is remembered,
and a call that keeps coming back gets a shortcut.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

import numpy as np

from . import dtypes, results
from .attr_types import frozen, value_key
from .call_keys import converted_key, holds_long_text, raw_key
from .errors import OpError, ResourceExhaustedError
from .inference import Inference
from .linking import current_overrides, quiet
from .shortcuts import ShortcutWriter
from .state import context_finder

if TYPE_CHECKING:
    from .op import Op

_MAX_REMEMBERED = 512
_CALLS_BEFORE_SHORTCUT = 3


class _Prepared:
    """A call that has passed the checks, apart from its arrays."""

    def __init__(
        self, op: "Op[Any]", inputs: Sequence[Any], attrs: dict[str, Any]
    ) -> None:
        self.checked = op.check(inputs, attrs)
        self.keywords = op.signature.keywords(attrs)
        self.context = None
        if op.stateful:
            self.context = context_finder((op, value_key([*attrs.values()])))
        self.literals: dict[int, dtypes.Array] = {}
        """The arrays that Python numbers became, by input position."""
        self.calls = 0
        self.shortcut: Callable[..., Any] | None = None


class Caller:
    """Sets the op's `call` to the shortcut that was last of use."""

    def __init__(self, op: "Op[Any]") -> None:
        self._op = op
        self._are_lists = [op.signature.is_list(arg) for arg in op.signature.inputs]
        self._remembered: dict[object, _Prepared] = {}

    def call(self, inputs: Sequence[Any], attr_values: Sequence[Any] = ()) -> Any:
        self._op.warn_if_deprecated(stacklevel=4)
        try:
            return self._call(inputs, attr_values)
        except (OpError, MemoryError) as error:
            self._fail(error)

    def _call(self, given: Sequence[Any], attr_values: Sequence[Any]) -> Any:
        key = raw_key(given, self._are_lists, attr_values)
        prepared = self._remembered.get(key)
        if prepared is None:
            return self._run(*self._prepare(given, attr_values, key))
        if prepared.shortcut is not None:
            self._op.call = prepared.shortcut
            return prepared.shortcut(
                given, attr_values, partial(self._repeat, prepared)
            )
        return self._repeat(prepared, given, attr_values)

    def _repeat(
        self, prepared: _Prepared, given: Sequence[Any], attr_values: Sequence[Any]
    ) -> Any:
        inputs = [prepared.literals.get(at, entry) for at, entry in enumerate(given)]
        inputs = [[*entry] if type(entry) is list else entry for entry in inputs]
        prepared.calls += 1
        if prepared.shortcut is None and self._deserves_shortcut(prepared):
            writer = ShortcutWriter(given, inputs, attr_values)
            prepared.shortcut = self._write_shortcut(prepared, writer)
        return self._run(inputs, prepared)

    def _run(self, inputs: Sequence[Any], prepared: _Prepared) -> Any:
        kernel = quiet(self._op.kernel_for(prepared.checked))
        context = [] if prepared.context is None else [prepared.context()]
        result = kernel(*context, *inputs, **prepared.keywords)
        return self._hand_over(prepared.checked.types, result, inputs)

    def _prepare(
        self, given: Sequence[Any], attr_values: Sequence[Any], key: object
    ) -> tuple[Sequence[Any], _Prepared]:
        signature = self._op.signature
        attrs = signature.check_attrs(attr_values)
        inputs = signature.convert_inputs(given)
        literals = {}
        if key is None or holds_long_text(inputs):
            key = converted_key(inputs, attrs)
            if (known := self._remembered.get(key)) is not None:
                return inputs, known
        else:
            literals = {
                position: frozen(entry)
                for position, entry in enumerate(inputs)
                if isinstance(entry, np.ndarray) and entry is not given[position]
            }
        with np.errstate(all="ignore"):
            prepared = _Prepared(self._op, inputs, attrs)
        prepared.literals = literals
        # A literal's values are in the key, but an array's are not.
        args = [item.arg for item in signature.items(inputs)]
        read = {signature.inputs.index(args[i]) for i in prepared.checked.values_read}
        if key is not None and read.issubset(literals):
            if len(self._remembered) >= _MAX_REMEMBERED:
                self._remembered.clear()
            self._remembered[key] = prepared
        return inputs, prepared

    def _deserves_shortcut(self, prepared: _Prepared) -> bool:
        is_plain = self._op.deprecated is None and not current_overrides()
        return is_plain and prepared.calls >= _CALLS_BEFORE_SHORTCUT

    def _write_shortcut(
        self, prepared: _Prepared, writer: ShortcutWriter
    ) -> Callable[..., Any]:
        types = prepared.checked.types
        return writer.write(
            prepared.keywords,
            types.counts,
            [info.dtype and dtypes.to_numpy(info.dtype) for info in types.outputs],
            kernel=quiet(self._op.own_kernel(prepared.checked)),
            context=prepared.context,
            outputs=self._op.node_class.Outputs,
            hand_over=partial(self._hand_over, types),
            fail=self._fail,
            otherwise=self.call,
        )

    def _hand_over(self, types: Inference, result: Any, inputs: Sequence[Any]) -> Any:
        signature = self._op.signature
        flat = results.flatten_result(signature, types, result)
        arrays = [item.tensor for item in signature.items(inputs)]
        outputs = results.group(types.counts, results.detach(flat, arrays))
        if len(outputs) > 1:
            return self._op.node_class.Outputs(*outputs)
        return outputs[0] if outputs else None

    def _fail(self, error: OpError | MemoryError) -> NoReturn:
        if isinstance(error, MemoryError):
            message = str(error) or "there is not enough memory"
            raise ResourceExhaustedError(message, op=self._op.name) from error
        error.op = error.op or self._op.name
        raise error
