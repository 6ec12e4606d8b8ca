"""What formulas need of an array library."""

from collections.abc import Callable
from typing import Any, Protocol

from ..arrays.sizes import Sizes
from ..shapes import TensorInfo


class Arrays(Protocol):
    """Beyond these, formulas use only the tensors' own `+ - * /`, and `[..., None]`."""

    @property
    def sizes(self) -> Sizes:
        """The op has run already, so its `dynamic` must not make a new symbol."""

    def function(self, name: str) -> Callable[..., Any]:
        """What `lib.NAME` calls. For an input it may get a number, or tuples of them."""

    def describe(self, tensor: Any) -> TensorInfo:
        """Its `value` is read only for a formula's `.value` and `.flat`."""

    def conj(self, tensor: Any) -> Any:
        """Gets complex tensors only."""

    def cast(self, tensor: Any, dtype: str) -> Any:
        """From complex to real, takes the real part. A tensor attr comes as an ndarray."""

    def sum_to(self, tensor: Any, shape: tuple[Any, ...]) -> Any:
        """Sums over the axes along which `shape` broadcasts to the tensor's, if any."""

    def zeros(self, shape: tuple[Any, ...], dtype: str) -> Any: ...
