"""Runs a call on `onnx.reference`, if that implements the call's version and attrs."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from onnx import defs, helper
from onnx.reference import ReferenceEvaluator

from opwright_runtime.calls.state import Store
from opwright_runtime.errors import InvalidArgumentError

from .calls import Call, Unsupported, first_line, names_missing_feature
from .reference_limits import attrs_to_state

NAME = "ONNX's reference"


def run(call: Call, state: Store) -> dict[str, Any]:
    node, stated = call.form.node(), attrs_to_state(call)
    kept = [each for each in node.attribute if each.name in stated]
    del node.attribute[:]
    node.attribute.extend(kept)
    for attribute in node.attribute:
        if attribute.name == "seed":
            _advance(attribute, state)
    graph = call.form.model(node, call.version).graph
    opsets = {"": defs.onnx_opset_version(), node.domain: call.version}
    with _refusing(unsupported=(RuntimeError,)):
        (implementation,) = ReferenceEvaluator(graph, opsets).rt_nodes_
    with _refusing(unsupported=(NotImplementedError, ImportError)):
        results = implementation.run(*map(call.inputs.get, node.input))
    return {y: array for y, array in zip(call.outputs, results, strict=False) if y}


def _advance(seed: Any, state: Store) -> None:
    """The reference starts afresh at each call, so each gets the next of a sequence."""
    generator = state.get(
        "seeds", lambda: np.random.default_rng([*seed.SerializeToString()])
    )
    value = type(helper.get_attribute_value(seed))(generator.integers(2**31))
    seed.CopyFrom(helper.make_attribute("seed", value))


@contextmanager
def _refusing(unsupported: tuple[type[Exception], ...]) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # it has no class of its own for a bad argument
        # It wraps a TypeError in one that only lists the arguments' Python types.
        cause = error.__cause__ or error
        if isinstance(error, unsupported) or names_missing_feature(cause):
            raise Unsupported(first_line(cause).rstrip(".")) from error
        message = f"ONNX's reference raised {type(cause).__name__}: {first_line(cause)}"
        raise InvalidArgumentError(message) from error
