"""Compares the back ends of two versions of an op."""

from collections.abc import Iterator

from opwright_runtime.arrays import dtypes
from opwright_runtime.calls.backends import Backend

from ..diagnostics import Diagnostic
from .checks import Finding
from .pairing import Pair


def compare_backends(pair: Pair) -> Iterator[Diagnostic]:
    old, new = (
        {backend.name: backend for backend in side.op.all_backends}
        for side in (pair.old, pair.new)
    )
    for name in new.keys() - old.keys():
        message = f"the back end {name} was added"
        yield pair.change(["backends", name], "backend-added", message)
    for name, before in old.items():
        after = new.get(name)
        if after and after._replace(when=before.when) == before:
            proofs = (pair.forward, pair.backward)
            if before.when == after.when is None or all(
                _when_follows(proof, name, name) for proof in proofs
            ):
                continue
        at = ["backends", name] if after else ["name"]
        message = f"the back end {name} {'changed' if after else 'was removed'}"
        if not _is_covered(pair, before):
            message += ", and calls that it served may now have no kernel"
            yield pair.change(at, "backend-lost", message)
        else:
            yield pair.change(at, "backend-changed", message)
    if old.keys() == new.keys() and [*old] != [*new]:
        message = "the back ends are tried in another order"
        yield pair.change(["backends"], "backend-changed", message)


def _is_covered(pair: Pair, old: Backend) -> bool:
    """Whether the op surely has a kernel for each call that `old` served."""
    op = pair.new.op
    is_whole = all(attr.kernel_dtypes is None for attr in op.attrs.values())
    # Unlike a back end, the reference serves numpy callers whatever arrays it takes.
    if (
        op.kernel
        and is_whole
        and (op.arrays == old.array_kind or _device(old) == "cpu")
    ):
        return True
    return any(
        (new.when is None or _when_follows(pair.forward, old.name, new.name))
        and _device(new) in (None, _device(old))
        and (new.takes_numpy or new.array_kind == old.array_kind)
        and _takes_dtypes_of(new, old, pair)
        for new in op.all_backends
    )


def _takes_dtypes_of(new: Backend, old: Backend, pair: Pair) -> bool:
    """Whether a native back end is compiled for each dtype that `old` served."""
    if new.native is None:
        return True
    for attr in pair.old.attrs.values():
        served = old.compiled_for(attr) if old.native else attr.choices or dtypes.NAMES
        if attr.type == "dtype" and not {*served} <= {*(new.dtypes or dtypes.IN_CPP)}:
            return False
    return True


def _when_follows(proof: set[Finding] | None, before: str, after: str) -> bool:
    return proof is not None and Finding("backend", (before, after)) not in proof


def _device(backend: Backend) -> str | None:
    return "cpu" if backend.takes_numpy else backend.device
