"""A digest of all that tracing learns from an op, for the keys of compile caches."""

import sys
from collections.abc import Iterable
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from ..calls.op import Op
from ..mixing import RUNTIME


def digest_of(ops: Iterable[Op[Any]]) -> str:
    """From the declarations in memory, as their files may have been generated again."""
    version = sys.modules[RUNTIME].__version__
    text = "\n".join([version, *sorted(map(_declaration, ops))])
    return sha256(text.encode(errors="replace")).hexdigest()[:16]


def _declaration(op: Op[Any]) -> str:
    signature = op.signature
    attrs = [
        (a.name, a.type, a.default, a.choices, a.bounds, a.length, a.axis_of)
        for a in signature.attrs.values()
    ]
    rules = signature.rules._replace(trees={})
    shapes = op.shape_reference and _source(op.shape_reference.partition(":")[0])
    tensors = signature.inputs, signature.outputs
    kernels = op.reference, op.backends, op.stateful, op.shape_reference, shapes
    return repr((op.name, op.dialect.version, tensors, attrs, rules, kernels))


@cache
def _source(module: str) -> str | None:
    try:
        spec = find_spec(module)
        return sha256(Path(spec and spec.origin or "").read_bytes()).hexdigest()
    except (ImportError, OSError, ValueError):  # the op's own call reports this
        return None
