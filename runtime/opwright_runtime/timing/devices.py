"""Where a timed kernel's arrays live. A framework's `timing` module has its own kind."""

import importlib
from collections.abc import Callable, Iterable
from importlib.util import find_spec
from typing import Any, TypeVar

import numpy as np
from numpy.lib.array_utils import byte_bounds

from ..arrays.dtypes import Array
from ..calls.adapter import NUMPY, Adapter
from ..calls.backends import Backend
from ..calls.checked_call import CheckedCall
from ..mixing import RUNTIME
from ..model.linking import Kernel
from ..testing.frameworks import CannotRun
from .memory import with_peak_memory

_T = TypeVar("_T")
_PLAIN_RESULTS = (np.ndarray, bool, int, float, complex, bytes, str)


class Device:
    """Serves numpy arrays."""

    name = "cpu"
    adapter: Adapter = NUMPY

    def bind(self, checked: CheckedCall, backend: Backend) -> Kernel:
        return checked.bind(backend)

    def copy_of(self, array: Array) -> Any:
        return array.copy()

    def overwrite(self, target: Any, array: Array) -> None:
        target[...] = array

    def clone(self, tensor: Any) -> Any:
        return tensor.copy()

    def to_host(self, tensor: Any) -> Array:
        """On the same memory, if that is the host's."""
        return np.asarray(tensor)

    def is_computed(self, result: object) -> bool:
        """False for what might do its work only when it is read, such as a subclass."""
        return type(result) in _PLAIN_RESULTS or isinstance(result, np.generic)

    def addresses(self, tensor: Any) -> range:
        return range(*byte_bounds(tensor)) if tensor.size else range(0)

    def wait(self) -> None:
        """Returns when the device has done all the work that it was given."""

    def with_peak_memory(self, work: Callable[[], _T]) -> tuple[_T, int | None]:
        """The work's result, and the most bytes that it added to those in use."""
        return with_peak_memory(work)


def overlaps(span: range, others: Iterable[range]) -> bool:
    return any(max(span.start, o.start) < min(span.stop, o.stop) for o in others)


def device_for(backend: Backend) -> Device:
    """Raises `CannotRun`."""
    if backend.takes_numpy:
        return Device()
    framework = backend.array_kind
    if find_spec(framework) is None:
        raise CannotRun(f"{framework} is not installed")
    if find_spec(f"{RUNTIME}.{framework}") is None:
        raise CannotRun(f"it takes tensors, and the {framework} target is off")
    if find_spec(module := f"{RUNTIME}.{framework}.timing") is None:
        raise CannotRun(f"kernels with `arrays: {framework}` can't be timed")
    device: Device = importlib.import_module(module).Device(backend)
    return device
