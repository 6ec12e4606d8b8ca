"""Explains the errors that come of mixing two copies of the runtime.

A standalone library has its own copy, whose classes have the same names as these but
are other classes. Callers ask only once a type check has failed.
"""

import sys
from itertools import accumulate

from .errors import InternalError, InvalidArgumentError

RUNTIME = __name__.rpartition(".")[0]
"""The import name of this copy."""


class MixedRuntimesError(InvalidArgumentError, TypeError):
    """An object of one runtime was given to another."""


def refuse_foreign(value: object) -> None:
    """Raise if it is another runtime's graph, node, Attrs, op or the like."""
    if other := _other_runtime(value):
        name = getattr(value, "__qualname__", f"this {type(value).__qualname__}")
        raise MixedRuntimesError(
            f"{name} belongs to {other}, and can't be used with {RUNTIME}: a "
            "standalone library has its own runtime, and two runtimes don't mix"
        )


def refuse_foreign_error(error: BaseException, op: str | None = None) -> None:
    """Raise if an op's code raised an error that its callers' `except` would miss."""
    if other := _other_runtime(error):
        raise InternalError(
            f"its code raised {other}'s {type(error).__name__} ({error}), but the op "
            f"runs on {RUNTIME}; raise the errors of {RUNTIME}.errors",
            op=op,
        ) from error


def _other_runtime(value: object) -> str | None:
    # An op's function is a plain function that carries the op.
    owner = getattr(value, "_op", value)
    for base in (owner if isinstance(owner, type) else type(owner)).__mro__:
        for package in accumulate(str(base.__module__).split("."), "{}.{}".format):
            if package != RUNTIME and _is_runtime(package):
                return package
    return None


def _is_runtime(package: str) -> bool:
    # The other copy may be of any release, so look for names that all of them have.
    names = getattr(sys.modules.get(package), "__dict__", {})
    errors = sys.modules.get(f"{package}.errors")
    base = getattr(errors, "OpError", None)
    return "override_kernels" in names and getattr(base, "__module__", "").startswith(
        f"{package}."
    )
