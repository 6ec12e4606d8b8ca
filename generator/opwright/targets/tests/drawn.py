"""Resolves the tests that an op gets from calls drawn from its spec."""

import re
from typing import Any

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.sampling.breaches import breaches_near, plain_calls
from opwright_runtime.sampling.calls import DrawnCall

from ...spec.draws import is_drawn, search_for
from ...spec.source import Spec
from ..python.literals import imports_for, literal
from ..python.parameters import parameters_of
from ..python.view import PythonOp
from .view import BreachView, DrawnView

_IMPORTS = {"np": "import numpy as np", "ml_dtypes": "import ml_dtypes"}


def resolve_drawn(op: PythonOp) -> DrawnView | None:
    spec, tests = op.spec, op.spec.op.tests
    if not is_drawn(spec):
        return None
    examples = [f"test_example_{n}" for n, _ in enumerate(op.examples, 1)]
    options = tests.model_dump(exclude_defaults=True)
    checks = ["results", "repeats", "layouts", "narrow_floats", "gradients"]
    unfit = [*tests.skip, *["repeats"] * op.stateful]
    unfit += ["layouts"] * (not op.inputs)
    unfit += ["narrow_floats"] * (not _has_two_float_dtypes(spec))
    unfit += ["gradients"] * (not spec.differentiable)
    writer = _CallWriter(op)
    return DrawnView(
        arguments=[
            f"ops.{op.function_name}",
            *[f"[{', '.join(examples)}]"] * bool(examples),
            *(f"{key}={literal(value, 'np')}" for key, value in options.items()),
        ],
        checks=[check for check in checks if check not in unfit],
        valid=writer.valid,
        breaches=writer.breaches,
        imports=writer.imports | imports_for([*map(_numbers_in, options.values())]),
    )


def _numbers_in(value: Any) -> Any:
    return [*map(_numbers_in, value.values())] if isinstance(value, dict) else value


def _has_two_float_dtypes(spec: Spec) -> bool:
    signature = spec.signature
    for arg in signature.inputs:
        if (attr := signature.attrs.get(arg.dtype)) is None:
            continue
        kinds = [*map(dtypes.kind_of, attr.choices or dtypes.GROUPS["floats"])]
        if kinds.count("float") > 1 or kinds.count("complex") > 1:
            return True
    return False


class _CallWriter:
    """Writes one valid call, and what each breach changes in it."""

    def __init__(self, op: PythonOp) -> None:
        self.imports: set[str] = set()
        self.valid: list[str] = []
        self.breaches: list[BreachView] = []
        self._op = op
        search = search_for(op.spec)
        self._read = search.survey.read
        calls = plain_calls(search)
        if calls and (found := breaches_near(search, calls)):
            usual = self._sources(calls[0])
            defaults = {view.python_name: "None" for view in op.inputs if view.optional}
            for view in op.optional_attrs:
                defaults[view.python_name] = literal(view.default, "np")
            for entry, _, has_default in parameters_of(op):
                if not has_default:
                    defaults.pop(entry.python_name, None)
            self.valid = self._keywords(usual, defaults)
            self.breaches = [
                BreachView(
                    " ".join(breach.rule.split()),
                    breach.error,
                    self._keywords(self._sources(breach.call, breach.read_only), usual),
                )
                for breach in found
            ]

    def _keywords(self, sources: dict[str, str], given: dict[str, str]) -> list[str]:
        """Those that differ from what is `given` already."""
        differing = {
            k: source for k, source in sources.items() if source != given.get(k)
        }
        for module, statement in _IMPORTS.items():
            if any(
                f"{module}." in _without_text(source) for source in differing.values()
            ):
                self.imports.add(statement)
        return [f"{name}={source}" for name, source in differing.items()]

    def _sources(self, call: DrawnCall, read_only: str = "") -> dict[str, str]:
        sources = {}
        for view, entry in zip(self._op.inputs, call.inputs, strict=True):
            source = _tensor(entry, bool(view.values) or view.name in self._read)
            if view.name == read_only:
                source = f"np.broadcast_to({source}, {entry.shape})"
            sources[view.python_name] = source
        for attr in self._op.attrs:
            sources[attr.python_name] = literal(call.attrs[attr.name], "np")
        return sources


def _without_text(source: str) -> str:
    return re.sub(r"""(["'])(?:\\.|(?!\1).)*\1""", "", source)


def _tensor(array: Array | list[Array] | None, has_values: bool) -> str:
    """Ones stand for values that no rule looks at."""
    if isinstance(array, list | tuple):
        return f"[{', '.join(_tensor(item, has_values) for item in array)}]"
    if array is None or has_values or array.dtype.hasobject or array.dtype.names:
        return literal(array, "np")
    name = dtypes.name_of(array.dtype)
    dtype = f"ml_dtypes.{name}" if name in dtypes.NARROW else f'"{name}"'
    return f"np.ones({array.shape}, {dtype})"
