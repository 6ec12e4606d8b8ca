"""Checks the kernels and shape functions that specs name. This imports them."""

import inspect
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from opwright_runtime.errors import UnimplementedError
from opwright_runtime.model.linking import (
    lacks_dependency,
    load_function,
    named_keywords,
)

from ..diagnostics import Diagnostic, suggest
from .source import Spec


def check_links(
    spec: Spec, inputs: Sequence[str], keywords: Mapping[str, str]
) -> Iterator[Diagnostic]:
    """`inputs` are Python names, and `keywords` each attr's by its spec name."""
    op = spec.op
    for at, reference in op.links.items():
        kind = at[-1].replace("_", "-")
        try:
            function = load_function(reference)
        except UnimplementedError as error:
            message = f"{error}{_hint(reference, error)}"
            is_optional = at[0] == "backends" and lacks_dependency(reference, error)
            yield spec.problem(
                at,
                f"missing-{kind}",
                message,
                severity="warning" if is_optional else "error",
            )
        except (Exception, SystemExit) as error:
            message = f"importing {reference} raised {type(error).__name__}: {error}"
            yield spec.problem(at, f"missing-{kind}", message)
        else:
            takes_context = kind == "kernel" and (op.has_state or op.random)
            leading = ["context"] if takes_context else []
            positional = [*leading, *inputs]
            named, inferred = named_keywords(function, len(positional)), op.inferred
            attrs = [v for k, v in keywords.items() if k not in inferred or v in named]
            if fault := _mismatch(function, positional, attrs):
                wanted = ", ".join([*positional, *(["*", *attrs] if attrs else [])])
                message = f"{reference} must take ({wanted}): {fault}"
                yield spec.problem(at, f"{kind}-signature", message)


def check_native_files(spec: Spec, root: Path) -> Iterator[Diagnostic]:
    for name, backend in spec.op.backends.items():
        if backend.native and not os.path.isfile(root / backend.native):
            message = f"there is no file {backend.native} in the project's folder"
            yield spec.problem(["backends", name, "native"], "missing-kernel", message)


def _hint(reference: str, error: UnimplementedError) -> str:
    cause, name = error.__cause__, reference.partition(":")[2]
    # The module's own code may have raised it, about some other name.
    if isinstance(cause, AttributeError) and cause.name in name.split("."):
        return suggest(cause.name, dir(cause.obj))
    return ""


def _mismatch(
    function: Any, positional: Sequence[str], keywords: Sequence[str]
) -> str | None:
    try:
        signature = inspect.signature(function)
    except ValueError:
        return None  # some compiled functions don't tell theirs
    try:
        signature.bind(*positional, **dict.fromkeys(keywords))
    except TypeError as error:
        return f"it takes ({', '.join(signature.parameters)}); {error}"
    names = list(signature.parameters)[: len(positional)]
    if names != list(positional) and sorted(names) == sorted(positional):
        return f"it takes its inputs in another order, ({', '.join(names)})"
    return None
