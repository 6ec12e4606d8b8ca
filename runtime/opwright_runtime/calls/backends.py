"""An op's kernels, as its spec lists them."""

import os
from typing import NamedTuple

from ..errors import UnimplementedError
from ..model.linking import Kernel, load_function
from .preference import REFERENCE


def stand_in_device() -> str:
    """The device whose tensors go to back ends for other devices, as for an interpreter."""
    return os.environ.get("OPWRIGHT_TEST_DEVICE", "").strip().lower()


class Backend(NamedTuple):
    """One entry of a spec's `backends`, or its `kernel` under the name "reference"."""

    name: str
    kernel: str | None = None
    when: str | None = None
    arrays: str = "numpy"
    device: str | None = None
    torch_op: str | None = None

    @property
    def array_kind(self) -> str:
        """The name of the adapter whose arrays it takes."""
        return self.arrays if self.torch_op is None else "torch"

    @property
    def takes_numpy(self) -> bool:
        return self.array_kind == "numpy"

    def serves(self, device: str) -> bool:
        """Whether it takes tensors on this type of device."""
        if self.takes_numpy:
            return device in ("cpu", "meta")
        return self.device in (None, device) or device in ("meta", stand_in_device())

    def load(self) -> Kernel:
        if self.name == REFERENCE:
            return load_function(self.kernel or "")
        try:
            return load_function(self.kernel or "")
        except Exception as error:  # such as a shared library that is missing
            is_ours = isinstance(error, UnimplementedError)
            cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
            raise UnimplementedError(
                f"the back end {self.name!r} can't be imported: {cause}"
            ) from error
