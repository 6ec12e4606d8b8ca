"""What a native back end asks of its spec, and what is compiled for it."""

import math
import re
from collections.abc import Iterator

from opwright_runtime.arrays import dtypes
from opwright_runtime.calls.backends import Backend
from opwright_runtime.model.arg import Arg
from opwright_runtime.model.expressions import Name
from opwright_runtime.model.patterns import Wildcard
from opwright_runtime.model.signature import Signature

from ..diagnostics import Diagnostic
from ..digests import digest
from .document import Location
from .model import OpSpec
from .source import Spec
from .values import unknown_dtype

MAX_INSTANCES = 256
_ABI = "1"
"""Changes with `abi.h` or `python.cpp`, so that an older binary counts as stale."""
# It goes into an #include, and must mean the same on every system.
_PATH = re.compile(r"[\w.+@-][\w .+@/-]*")
_IN_BINARY = {
    *("name", "since", "inputs", "outputs", "attrs"),
    *("let", "requires", "dynamic", "random"),
}
_PROSE = {
    section: {"__all__": {"doc", "metadata"}}
    for section in ("inputs", "outputs", "attrs")
}


def compiled_dtypes(signature: Signature, backend: Backend) -> dict[str, list[str]]:
    """The types that `Compute` is compiled for, by dtype attr."""
    return {
        attr.name: backend.compiled_for(attr)
        for attr in signature.attrs.values()
        if attr.type == "dtype"
    }


def with_digests(op: OpSpec) -> list[Backend]:
    """Its back ends. A native one has a digest of all that its binary relies on."""
    return [
        each._replace(digest=_digest(op, each)) if each.native else each
        for each in op.all_backends
    ]


def _digest(op: OpSpec, backend: Backend) -> str:
    stated = op.model_dump(include=_IN_BINARY, exclude=_PROSE, exclude_defaults=True)
    return digest(_ABI, ascii((stated, backend.native, backend.dtypes)))


def check_native(spec: Spec) -> Iterator[Diagnostic]:
    """Needs the spec's `signature`."""
    for index, backend in enumerate(
        b for b in spec.op.all_backends if b.native is not None
    ):
        at = ("backends", backend.name)
        if index:
            message = "an op has one Compute, and so one native back end"
            yield spec.problem(at, "bad-backend", message, key=True)
            continue
        if not _PATH.fullmatch(backend.native or ""):
            message = (
                "native must be a file's path from the project's folder, such as "
                f"kernels/my_op.h, got {backend.native!r}"
            )
            yield spec.problem((*at, "native"), "bad-backend", message)
        yield from _check_dtypes(spec, backend)
        for place, obstacle in _obstacles(spec):
            message = f"the native back end {backend.name!r} {obstacle}"
            yield spec.problem(place, "not-native", message, key=True)


def _check_dtypes(spec: Spec, backend: Backend) -> Iterator[Diagnostic]:
    at = ("backends", backend.name, "dtypes")
    stated = spec.op.backends[backend.name].dtypes
    compiled = compiled_dtypes(spec.signature, backend)
    used = {name for names in compiled.values() for name in names}
    faults = []
    for index, name in enumerate(stated or ()):
        if name not in dtypes.GROUPS and not dtypes.is_name(name):
            rule, message = "unknown-dtype", unknown_dtype(name, dtypes.GROUPS)
        elif not {*dtypes.GROUPS.get(name, [name])} <= {*dtypes.IN_CPP}:
            rule, message = "not-native", f"C++ has no type for {name}"
        elif used.isdisjoint(dtypes.GROUPS.get(name, [name])) and not spec.lost_entries:
            rule, message = "bad-choice", f"no dtype attr of the op takes {name}"
        else:
            continue
        faults.append(spec.problem((*at, index), rule, message))
    yield from faults
    for name in (name for name, types in compiled.items() if not (types or faults)):
        message = (
            f"C++ has no type for any choice of {name}"
            if stated is None
            else f"dtypes holds for each dtype attr, but has none of {name}'s choices"
        )
        yield spec.problem(at, "not-native", message)
    if (count := math.prod(map(len, compiled.values()))) > MAX_INSTANCES:
        message = (
            f"Compute would be compiled {count:,} times, and the limit is "
            f"{MAX_INSTANCES}; list fewer types under dtypes"
        )
        yield spec.problem(at, "limit", message)


def _obstacles(spec: Spec) -> Iterator[tuple[Location, str]]:
    op, signature = spec.op, spec.signature
    if op.stateful:
        yield ["stateful"], "can't keep state"
    if op.role:
        yield ["role"], "can't serve an op with a role"
    for name, attr in op.attrs.items():
        if attr.item_type in ("tensor", "func"):
            yield ["attrs", name], f"can't take an attr of type {attr.type}"
    for name, maximum in signature.dynamic.items():
        if maximum is None and op.dynamic[name].maximum is None:
            yield ["dynamic", name], f"needs a maximum for {name}, to make room for it"
    for section, args in (("inputs", signature.inputs), ("outputs", signature.outputs)):
        for arg in args:
            obstacle = _type_obstacle(signature, arg)
            if section == "outputs" and not spec.lost_names:
                obstacle = obstacle or _size_obstacle(spec, arg)
            if obstacle:
                yield [section, arg.name], obstacle


def _type_obstacle(signature: Signature, arg: Arg) -> str | None:
    attr = signature.attrs.get(arg.dtype)
    if arg.ref:
        return "can't keep state"
    if attr is not None and attr.is_list:
        return "can't take a list whose tensors differ in dtype"
    if attr is None and dtypes.is_name(arg.dtype) and arg.dtype not in dtypes.IN_CPP:
        return f"has no C++ type for {arg.dtype}"
    return None


def _size_obstacle(spec: Spec, arg: Arg) -> str | None:
    """Outputs are allocated before the kernel runs."""
    signature, stated = spec.signature, spec.op.outputs[arg.name]
    count = signature.attrs.get(arg.count or "")
    if count in signature.output_lengths and count.default is None:
        return f"needs the length of {arg.name} in advance, so {arg.count} can't be optional"
    is_whole = (stated.shape, stated.shapes) != (None, None) and not any(
        isinstance(dim, Wildcard) for dim in (arg.shape.all_dims() if arg.shape else ())
    )
    for expression in arg.expressions():
        names = expression.names(signature.lets)
        is_whole &= all(name in spec.meanings for name in names)
        is_bare = isinstance(expression, Name) and expression.name in signature.dynamic
        if not is_bare and signature.dynamic.keys() & names:
            return f"needs a dynamic size alone on its axis, got {expression}"
    if not is_whole and not spec.op.shape_function:
        return f"needs the whole shape of {arg.name}, to allocate it"
    return None
