"""An op's other kernels, and which of them serves a call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from threading import Lock
from typing import Any, NamedTuple

from ..errors import UnimplementedError
from ..model.linking import Kernel, load_function

REFERENCE = "reference"
"""The name that `use_backend` knows a spec's `kernel` by."""


class Backend(NamedTuple):
    """One entry of a spec's `backends`."""

    name: str
    kernel: str | None = None
    when: str | None = None
    arrays: str = "numpy"
    device: str | None = None
    torch_op: str | None = None

    @property
    def takes_numpy(self) -> bool:
        """If not, it serves only the PyTorch target."""
        return self.arrays == "numpy" and self.torch_op is None

    def load(self) -> Kernel:
        try:
            return load_function(self.kernel or "")
        except Exception as error:  # such as a shared library that is missing
            is_ours = isinstance(error, UnimplementedError)
            cause = str(error) if is_ours else f"{type(error).__name__}: {error}"
            raise UnimplementedError(
                f"the back end {self.name!r} can't be imported: {cause}"
            ) from error


class use_backend:
    """Prefers the back end of this name, in every thread, for each call that it fits.

    `"reference"` names the spec's `kernel`, and `None` goes back to the spec's order.
    As a `with` block, the choice ends with the block.
    """

    def __init__(self, name: str | None) -> None:
        if name is not None and not isinstance(name, str):
            raise TypeError(f"a back end's name must be a str or None, got {name!r}")
        self.name = name
        self._is_block = False
        with _lock:
            # The latest plain choice stays, in case this one turns out to be a block.
            if len(_choices) > 1 and not any(c._is_block for c in _choices[-2:]):
                del _choices[-2]
            _choices.append(self)

    def __enter__(self) -> None:
        with _lock:
            self._is_block = True
            if self not in _choices:
                _choices.append(self)

    def __exit__(self, *_: object) -> None:
        # The blocks of two threads may overlap without nesting.
        with _lock:
            at = _choices.index(self) if self in _choices else len(_choices)
            _choices[at:] = [c for c in _choices[at + 1 :] if c._is_block]


_lock = Lock()
_choices: list[use_backend] = []
use_backend(None)


def preferred_backend() -> str | None:
    return _choices[-1].name


def in_order(backends: Iterable[Backend], preferred: str | None) -> list[Backend]:
    """The order in which a call tries them."""
    return sorted(backends, key=lambda backend: backend.name != preferred)


class Dispatcher:
    """The kernel of a checked call that some back ends fit. It takes no attrs."""

    def __init__(
        self,
        fitting: Sequence[Backend],
        reference: Callable[[], Kernel] | None,
        keywords_for: Callable[[Kernel], Mapping[str, Any]],
    ) -> None:
        """`reference` loads the spec's `kernel`, if that can serve the call."""
        self._fitting = fitting
        self._reference = reference
        self._keywords_for = keywords_for
        self._bound: dict[str | None, Kernel] = {}

    def __call__(self, *arguments: Any) -> Any:
        preferred = _choices[-1].name
        kernel = self._bound.get(preferred)
        if kernel is None:
            kernel = self._bound[preferred] = self._bind(preferred)
        return kernel(*arguments)

    def _bind(self, preferred: str | None) -> Kernel:
        if preferred == REFERENCE and self._reference is not None:
            kernel = self._reference()
        else:
            kernel = in_order(self._fitting, preferred)[0].load()
        return partial(kernel, **self._keywords_for(kernel))
