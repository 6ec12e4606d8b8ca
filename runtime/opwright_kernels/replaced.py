"""Shape functions made of the bundled ops' rules, for links that version 0.1 released.

`replaced:Tile` applies the rules of Tile. See `moved.REPLACED`.
"""

import importlib
from functools import partial
from typing import Any

from opwright_runtime import shapes  # `Shape` here names the op
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.calls.op import Op
from opwright_runtime.calls.overrides import op_of
from opwright_runtime.model.linking import Kernel
from opwright_runtime.shapes import TensorInfo

from .moved import REPLACED


class _AnyDType(TensorInfo):
    """The spec that holds the link decides on dtypes, and may allow more."""

    def __init__(self, tensor: TensorInfo) -> None:
        super().__init__(None, tensor.shape)
        self._tensor = tensor

    @property
    def value(self) -> Array | None:
        return self._tensor.value


def __getattr__(name: str) -> Kernel:
    if name not in REPLACED.values():
        raise AttributeError(name)
    # The library links to this package, so neither imports the other.
    library = importlib.import_module("opwright_tf")
    return partial(_shapes, op_of(getattr(library, name)))


def _shapes(op: Op[Any], /, *inputs: Any, **keywords: Any) -> list[shapes.Shape]:
    entries: list[Any] = [TensorInfo() for _ in op.signature.inputs]
    for at, (arg, entry) in enumerate(zip(op.signature.inputs, inputs, strict=False)):
        if isinstance(entry, list | tuple):
            entries[at] = [*map(_AnyDType, entry)]
        elif arg.dtype != "resource":  # the link also served handles of two strings
            entries[at] = _AnyDType(entry)
    attrs = {}
    for attr in op.signature.passed:
        value = keywords.get(attr.param, attr.default)
        is_checked = attr.item_type != "dtype" and attr.choices is None
        attrs[attr.name] = attr.check(value) if is_checked else value
    return [output.shape for output in op.infer(entries, attrs).outputs]
