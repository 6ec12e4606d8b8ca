"""The device on which `opwright bench` times a kernel that takes tensors."""

from collections.abc import Callable
from functools import partial
from typing import Any, TypeVar

import torch
from torch import Tensor

from ..arrays.dtypes import Array
from ..calls.backends import Backend, stand_in_device
from ..calls.checked_call import CheckedCall
from ..model.linking import Kernel
from ..testing.frameworks import CannotRun
from ..timing import devices
from .adapter import ADAPTER, has_data
from .arrays import PLAIN_TENSORS
from .runner import Runner

_T = TypeVar("_T")


class Device(devices.Device):
    """The back end's own device. If it takes any, an accelerator where there is one."""

    adapter = ADAPTER

    def __init__(self, backend: Backend) -> None:
        accelerator = torch.accelerator.current_accelerator(check_available=True)
        present = "cpu" if accelerator is None else accelerator.type
        self.name = stand_in_device() or backend.device or present
        if self.name not in ("cpu", present):
            raise CannotRun(f"this machine has no {self.name} device")
        self._module = torch.get_device_module(self.name)

    def bind(self, checked: CheckedCall, backend: Backend) -> Kernel:
        if not backend.torch_op:
            return checked.bind(backend)
        kernels = Runner(checked.op, None).operator.kernels
        return partial(kernels.existing(backend), checked.kernel_attrs)

    def copy_of(self, array: Array) -> Tensor:
        return ADAPTER.from_array(array).to(self.name, copy=True)

    def overwrite(self, target: Tensor, array: Array) -> None:
        target.detach().copy_(ADAPTER.from_array(array))

    def clone(self, tensor: Tensor) -> Tensor:
        return tensor.clone(memory_format=torch.contiguous_format)

    def to_host(self, tensor: Tensor) -> Array:
        array = ADAPTER.value_of(tensor)
        assert array is not None
        return array

    def is_computed(self, result: Any) -> bool:
        is_plain = type(result) in PLAIN_TENSORS and has_data(result)
        return is_plain and result.device.type in (self.name, "cpu")

    def addresses(self, tensor: Tensor) -> range:
        if not tensor.numel():
            return range(0)
        axes = zip(tensor.shape, tensor.stride(), strict=True)
        count = sum((size - 1) * step for size, step in axes) + 1
        return range(tensor.data_ptr(), tensor.data_ptr() + count * tensor.itemsize)

    def wait(self) -> None:
        self._module.synchronize()  # all streams, not just the current one

    def with_peak_memory(self, work: Callable[[], _T]) -> tuple[_T, int | None]:
        module = self._module
        if self.name == "cpu":
            return super().with_peak_memory(work)
        if not hasattr(module, "reset_peak_memory_stats"):  # as for mps
            return work(), None
        module.reset_peak_memory_stats()
        before = module.memory_allocated()
        return work(), module.max_memory_allocated() - before
