"""The kernel of every imported ONNX op."""

from typing import Any

from opwright_runtime import KernelContext
from opwright_runtime.calls.state import Store
from opwright_runtime.errors import UnimplementedError

from . import on_onnxruntime, on_reference, onnxruntime_limits
from .calls import Schema, Unsupported, as_result, make_call


def run(schema: Schema, /, *entries: Any, **attrs: Any) -> Any:
    """The spec of an op with a `seed` is stateful, so a context comes first."""
    state = Store()
    if entries and isinstance(entries[0], KernelContext):
        state, entries = entries[0].state, entries[1:]
    call = make_call(schema, entries, attrs)
    engines = [on_onnxruntime, on_reference]
    if onnxruntime_limits.is_inexact(call):
        engines.reverse()
    reasons = []
    for engine in engines:
        try:
            return as_result(call, engine.run(call, state))
        except Unsupported as reason:
            reasons.append(f"{engine.NAME}: {reason}")
    dtypes = ", ".join(dict.fromkeys(each.dtype.name for each in call.form.inputs))
    raise UnimplementedError(
        f"nothing runs this call of version {schema.since_version}"
        f"{dtypes and ' on '}{dtypes}. {'. '.join(reasons)}"
    )
