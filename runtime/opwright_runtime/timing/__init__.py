"""Checks and times an op's kernels on large calls, for `opwright bench`.

It is part of the runtime so that a standalone library's own copy runs its ops.
"""

from .suite import Suite

__all__ = ["Suite"]
