"""Compares the back ends of two versions of an op."""

from collections.abc import Iterator

from opwright_runtime.calls.backends import REFERENCE, Backend

from ..diagnostics import Diagnostic
from ..spec.model import OpSpec
from .pairing import Pair


def compare_backends(pair: Pair) -> Iterator[Diagnostic]:
    old, new = (
        {backend.name: backend for backend in version.op.all_backends}
        for version in (pair.old, pair.new)
    )
    for name in new.keys() - old.keys():
        message = f"the back end {name} was added"
        yield pair.change(["backends", name], "backend-added", message)
    for name, before in old.items():
        after = new.get(name)
        if after == before:
            continue
        at = ["backends", name] if after else ["name"]
        message = f"the back end {name} {'changed' if after else 'was removed'}"
        if not _is_covered(before, pair.new.op):
            message += ", and calls that it served may now have no kernel"
            yield pair.change(at, "backend-lost", message)
        else:
            yield pair.change(at, "backend-changed", message)
    if old.keys() == new.keys() and [*old] != [*new]:
        message = "the back ends are tried in another order"
        yield pair.change(["backends"], "backend-changed", message)


def _is_covered(old: Backend, op: OpSpec) -> bool:
    """Whether the op surely has a kernel for each call that `old` served."""
    is_whole = all(attr.kernel_dtypes is None for attr in op.attrs.values())
    reference = [Backend(REFERENCE, op.kernel)] if op.kernel and is_whole else []
    return any(
        new.when in (None, old.when)
        and _device(new) in (None, _device(old))
        and (new.takes_numpy or not old.takes_numpy)
        for new in (*reference, *op.all_backends)
    )


def _device(backend: Backend) -> str | None:
    return "cpu" if backend.takes_numpy else backend.device
