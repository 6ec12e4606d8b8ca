"""Runs a call on onnxruntime, as a model of one node."""

import os
import re
import secrets
from functools import cache, lru_cache
from typing import Any

from onnx import ModelProto, defs, helper, version_converter

from opwright_runtime.calls.state import Store
from opwright_runtime.errors import InvalidArgumentError

from . import onnxruntime_limits
from .calls import Call, Form, Schema, Unsupported, first_line, names_missing_feature

# Unless this is set at its import, onnxruntime reports its use to its makers.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")

import onnxruntime

NAME = "onnxruntime"

_FIRST_OPSET = 7
"""onnxruntime promises nothing for earlier ones."""
_MAX_SESSIONS = 128
_NUMPY_TENSOR = re.compile(
    r"tensor\((float|float16|double|bool|string|u?int(8|16|32|64))\)"
)
_NOISE = re.compile(
    r"\[ONNXRuntimeError\] : \d+ : \w+ : |Non-zero status .*? Status Message: "
    r"|\S+\.(cc|h):\d+:? (\w+: |operator\(\):? |(\S+ ){0,3}\S*::.*?\)( const)? |\w+ )"
    r"|\[with .*?\] |Assertion `.*?` failed: "
)


def run(call: Call, state: Store) -> dict[str, Any]:
    onnxruntime_limits.check(call)
    session = _session_for(call, state)
    if isinstance(session, str):
        raise Unsupported(session)
    try:
        results = session.run(None, call.inputs)
    except MemoryError:
        raise
    except UnicodeError:
        raise Unsupported("it takes only text that is UTF-8") from None
    except Exception as error:  # its errors have no common class
        if names_missing_feature(error):
            raise Unsupported(_reason(error)) from error
        message = f"onnxruntime refuses it: {_reason(error)}"
        raise InvalidArgumentError(message) from error
    return dict(zip(filter(None, call.outputs), results, strict=True))


def _session_for(call: Call, state: Store) -> Any:
    form = call.form
    if "seed" in call.attrs:
        # The session holds the generator, so it is the op's state, and no cache may
        # drop it. Inputs of every shape draw from the one sequence.
        inputs = tuple(each._replace(shape=None) for each in form.inputs)
        form = form._replace(inputs=inputs)
        return state.get(inputs, lambda: _start(form))
    if not _needs_converting(form.schema):  # the converter reads sizes
        inputs = tuple(
            each._replace(shape=(None,) * len(each.shape or ())) for each in form.inputs
        )
        form = form._replace(inputs=inputs)
    return _start_once(form) if form.is_small else _start(form)


def _start(form: Form) -> Any:
    """A session, or else the reason why there is none."""
    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = (
        onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    )
    options.log_severity_level = 4  # errors are raised, and needn't be printed too
    # Or each cached session would keep its own threads, and its largest call's memory.
    options.intra_op_num_threads = 1
    options.enable_cpu_mem_arena = options.enable_mem_pattern = False
    try:
        session = onnxruntime.InferenceSession(
            _model(form).SerializeToString(),
            options,
            providers=["CPUExecutionProvider"],
            enable_fallback=False,
        )
    except MemoryError:
        raise
    except Exception as error:
        return _reason(error)
    for each in (*session.get_inputs(), *session.get_outputs()):
        if not _NUMPY_TENSOR.fullmatch(each.type):
            return f"it has no numpy arrays for {each.type}"
    return session


_start_once = lru_cache(maxsize=_MAX_SESSIONS)(_start)


def _model(form: Form) -> ModelProto:
    schema, node = form.schema, form.node()
    seed = schema.attributes.get("seed")
    if seed is not None and all(each.name != "seed" for each in node.attribute):
        # Left to itself, onnxruntime gives every session of a process the same seed.
        value = secrets.randbits(31)
        value_as_declared = value if seed.type.name == "INT" else float(value)
        node.attribute.append(helper.make_attribute("seed", value_as_declared))
    if _needs_converting(schema):
        model = form.model(node, schema.since_version)
        return version_converter.convert_version(model, _FIRST_OPSET)
    first = 1 if schema.domain else _FIRST_OPSET
    return form.model(node, max(schema.since_version, first))


@cache
def _needs_converting(schema: Schema) -> bool:
    """Whether another version of the op had replaced this one by opset 7."""
    if schema.domain or schema.since_version >= _FIRST_OPSET:
        return False
    current = defs.get_schema(schema.name, _FIRST_OPSET)
    return bool(current.since_version != schema.since_version)


def _reason(error: Exception) -> str:
    """Its message, without status codes and the names of C++ functions."""
    return _NOISE.sub("", first_line(error)).rstrip(". ")
