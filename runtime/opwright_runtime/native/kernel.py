"""A native back end as a kernel like any other."""

from inspect import Parameter, Signature
from typing import Any

from ..calls.checked_call import CheckedCall
from ..calls.op import Op
from ..model.linking import Kernel
from .binary import find_entry
from .plan import Plan


class NativeKernel:
    """Creating one raises if the binary is missing, or was built from another spec."""

    def __init__(self, op: Op[Any]) -> None:
        self._op = op
        (self._backend,) = (each for each in op.backends if each.native)
        self._entry = find_entry(op.dialect.name, self._backend.digest)
        # Only a kernel that names an inferred attr gets it.
        self.__signature__ = Signature(
            [Parameter(a.param, Parameter.KEYWORD_ONLY) for a in op.signature.passed]
        )

    def for_call(self, call: CheckedCall) -> Kernel:
        """A kernel that takes only the inputs, which must have the call's very sizes."""
        return Plan(call, self._backend, self._entry).kernel()

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        op = self._op
        attrs = {attr.name: keywords[attr.param] for attr in op.signature.passed}
        call = op.check(arguments[op.takes_context :], attrs)
        return call.bind(self._backend)(*arguments)
