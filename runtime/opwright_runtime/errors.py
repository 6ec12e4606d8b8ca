"""The errors that ops raise, under TensorFlow's class names."""

__all__ = [
    "CancelledError",
    "DeadlineExceededError",
    "FailedPreconditionError",
    "InternalError",
    "InvalidArgumentError",
    "NotFoundError",
    "OpError",
    "OutOfRangeError",
    "ResourceExhaustedError",
    "UnimplementedError",
]


class OpError(Exception):
    """A failure of an op.

    A kernel gives only the cause. The runtime fills in `op`, and `node` in a graph.
    """

    def __init__(
        self, message: str, *, op: str | None = None, node: str | None = None
    ) -> None:
        super().__init__(message)
        self.message = message
        self.op = op
        self.node = node

    def __str__(self) -> str:
        if self.node is not None:
            op = f" ({self.op})" if self.op else ""
            return f"node {self.node!r}{op}: {self.message}"
        return f"{self.op}: {self.message}" if self.op else self.message


class InvalidArgumentError(OpError, ValueError):
    """An input or attr is not one that the op takes.

    `argument` is its name in the spec, where a check against the spec blames just one.
    """

    def __init__(
        self,
        message: str,
        *,
        op: str | None = None,
        node: str | None = None,
        argument: str | None = None,
    ) -> None:
        super().__init__(message, op=op, node=node)
        self.argument = argument


class UnimplementedError(OpError):
    """The op has no kernel, or none for this dtype."""


class OutOfRangeError(OpError):
    """A finite source, such as a closed queue, has run out."""


class CancelledError(OpError):
    """The queue or session was closed before the call could finish."""


class DeadlineExceededError(OpError):
    """The call's time ran out."""


class FailedPreconditionError(OpError):
    """Something that the call needs is in the wrong state."""


class NotFoundError(OpError):
    """A name refers to nothing."""


class ResourceExhaustedError(OpError):
    """The call needs more memory than there is."""


class InternalError(OpError):
    """A kernel or shape function broke its contract with the spec."""
