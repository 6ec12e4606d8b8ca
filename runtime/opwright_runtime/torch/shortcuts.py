"""Repeats an eager call of a tensor back end, straight from the dispatcher's arguments.

For a small kernel, unpacking the arguments and finding their checked call would cost
more than the kernel does.
"""

from collections.abc import Hashable, Sequence
from operator import attrgetter
from typing import Any

from torch import Tensor

from ..calls.backends import Backend
from ..calls.checked_call import CheckedCall
from ..frameworks.nests import as_result, put_tensors, take_tensors
from . import private
from .adapter import Unkeyed, key_of
from .arguments import Call
from .arrays import owned
from .autograd import Job, Recorder

_TYPE_OF = attrgetter("dtype", "shape")


def shortcut_key(keys: int, args: tuple[Any, ...], count: int) -> Hashable:
    """None if there is none. The first `count` arguments are the inputs.

    `keys` are the dispatcher's, which tell the device.
    """
    try:
        attrs = key_of(args[count:]) if len(args) > count else None
        try:
            return keys, attrs, *map(_TYPE_OF, args[:count])
        except AttributeError:  # an input is absent
            return keys, attrs, key_of(args[:count])
    except Unkeyed:
        return None


class Shortcut:
    """For an op without lists of tensors, whose schema starts with its inputs."""

    def __init__(
        self, checked: CheckedCall, backend: Backend, call: Call, recorder: Recorder
    ) -> None:
        self.checked, self.backend = checked, backend
        self._kernel = checked.bind(backend)
        self._recorder = recorder
        signature = checked.op.signature
        self._count = len(signature.inputs)
        names = [arg.name for arg in signature.inputs]
        layouts = [arg.layout for arg in signature.outputs]
        self._layouts = any(layouts) and [n and names.index(n) for n in layouts]
        types = checked.types
        is_static = not types.rules.judges_results and all(
            info.dtype and info.shape is not None and None not in info.shape
            for info in types.outputs
        )
        is_static &= not any(arg.optional for arg in signature.outputs)
        _, self._absent, self._places = take_tensors(call.inputs, Tensor)
        self._is_complete = len(self._places) == self._count
        self._job = Job(recorder, self._run, call, self._absent, self._places)
        self._job.is_shared = True
        self._job.memory = {} if is_static else None

    def call(self, args: tuple[Any, ...]) -> Any:
        tensors = args[: self._count]
        if not self._is_complete:
            tensors = (*(x for x in tensors if x is not None),)
        if private.is_recording(tensors):
            return self._recorder.apply(self._job, tensors)
        return self._run(tensors)

    def _run(self, inputs: Sequence[Any]) -> Any:
        if not self._is_complete:
            inputs = put_tensors(self._absent, self._places, inputs)
        tensors = self.checked.run(inputs, None, None, False, None, self._kernel)
        likes = None
        if self._layouts:
            likes = [inputs[at] if type(at) is int else None for at in self._layouts]
        owned(tensors, likes)
        return tensors[0] if len(tensors) == 1 else as_result(tensors)
