"""Fuses pad, convolution, bias, residual sum and activation within a session's plan.

Steps are known by their kernels, and attrs by those kernels' keywords, so any library
that links to these kernels gains.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from opwright_runtime.arrays.dtypes import Array, name_of
from opwright_runtime.attr_types import value_key
from opwright_runtime.calls.checked_call import CheckedCall
from opwright_runtime.execution.fusing import Fusion, Wiring
from opwright_runtime.execution.steps import Step

from ..activations import elementwise
from ..activations.bias import bias_add
from ..arrays import padding
from ..graph import control_flow
from .epilogue import Epilogue
from .windows import Pads, to_nhwc

_CLAMPS: dict[Any, tuple[float, float]] = {
    elementwise.relu: (0, math.inf),
    elementwise.relu6: (0, 6),
}


def fuse_convolution(
    prepare: Callable[..., Any], step: Step, wiring: Wiring
) -> Fusion | None:
    """`prepare` is `prepare_conv2d` or the like."""
    if len(step.inputs) != 2 or "data_format" not in step.keywords:
        return None
    filter = _constant(wiring, step.inputs[1])
    # 16-bit floats are rounded after each op, which fusing would skip.
    if filter is None or filter.dtype not in (np.float32, np.float64):
        return None
    chain = _Chain(step, wiring)

    def prepare_for(
        calls: Mapping[Step, CheckedCall], images: Array, *residual: Array
    ) -> Any:
        given = [images, *residual, *([] if chain.bias is None else [chain.bias])]
        made = [call.types.outputs[0].dtype for call in calls.values()]
        # Another library's specs may allow dtypes that numpy would promote.
        if {*made, *(name_of(array.dtype) for array in given)} != {filter.dtype.name}:
            return None
        convolution = prepare(
            images.shape,
            filter,
            extra_pads=chain.pads,
            epilogue=Epilogue(chain.bias, *chain.clamp),
            **calls[step].keywords,
        )
        shape = convolution.output_shape
        fits = all(array.shape == shape for array in residual)
        return convolution if fits else None

    return Fusion(chain.steps, chain.inputs, prepare_for)


class _Chain:
    """The steps around a convolution that it can do itself."""

    def __init__(self, convolution: Step, wiring: Wiring) -> None:
        self.steps = [convolution]
        self.inputs = [convolution.inputs[0]]
        self.pads: Pads = ((0, 0), (0, 0))
        self.bias: Array | None = None
        self.clamp = (-math.inf, math.inf)
        self._wiring = wiring
        self._data_format = convolution.keywords["data_format"]
        self._take_pad()
        for take in (self._take_bias, self._take_residual, self._take_activation):
            step = wiring.after(self.steps[-1])
            if step is not None and take(step):
                self.steps.append(step)

    def _take_pad(self) -> None:
        step = self._wiring.before(self.inputs[0])
        if step is None or not _calls(step, padding.pad, 2):
            return
        paddings = _constant(self._wiring, step.inputs[1])
        if paddings is None or paddings.shape != (4, 2):
            return
        batch, down, across, channels = to_nhwc(paddings.tolist(), self._data_format)
        if not any(batch + channels):
            self.pads = (tuple(down), tuple(across))
            self.steps.insert(0, step)
            self.inputs[0] = step.inputs[0]

    def _take_bias(self, step: Step) -> bool:
        is_bias = _calls(step, bias_add, 2, data_format=self._data_format)
        if is_bias and step.inputs[0] in self.steps[-1].outputs:
            self.bias = _constant(self._wiring, step.inputs[1])
        return self.bias is not None

    def _take_residual(self, step: Step) -> bool:
        if not _calls(step, np.add, 2):
            return False
        (other,) = {*step.inputs} - {*self.steps[-1].outputs}
        if _constant(self._wiring, other) is not None:
            return False  # it would broadcast
        self.inputs.append(other)
        return True

    def _take_activation(self, step: Step) -> bool:
        for kernel, clamp in _CLAMPS.items():
            if _calls(step, kernel, 1):
                self.clamp = clamp
                return True
        return False


def _calls(step: Step, kernel: object, inputs: int, **keywords: object) -> bool:
    """Whether the step gives `kernel` that many tensors, and just these keywords."""
    return (
        step.op.kernel is kernel
        and len(step.inputs) == inputs
        and value_key([*step.keywords.items()]) == value_key([*keywords.items()])
    )


def _constant(wiring: Wiring, register: int) -> Array | None:
    # Frozen graphs read each weight through an Identity.
    while (step := wiring.writer(register)) and _calls(step, control_flow.identity, 1):
        register = step.inputs[0]
    return wiring.constant(register)
