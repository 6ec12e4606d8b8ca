"""What surrounds every generated test."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_deprecations() -> Iterator[None]:
    """A deprecated op or attr is tested like any other."""
    with warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", r"\S+( \S+)? is deprecated\.", DeprecationWarning
        )
        yield
