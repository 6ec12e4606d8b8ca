"""Resolves the tests that an op gets from calls drawn from its spec."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from typing import Any

from opwright_runtime.arrays import dtypes
from opwright_runtime.arrays.dtypes import Array
from opwright_runtime.model.arg import Arg
from opwright_runtime.model.patterns import Fixed, Pattern, Symbol
from opwright_runtime.sampling.breaches import breaches_near, plain_calls
from opwright_runtime.sampling.calls import DrawnCall
from opwright_runtime.sampling.large import LONG_SIZES

from ...spec.draws import is_drawn, search_for
from ...spec.source import Spec
from ..python.literals import imports_for, literal
from ..python.parameters import parameters_of
from ..python.view import PythonOp
from .view import BreachView, DrawnView

_IMPORTS = {"np": "import numpy as np", "ml_dtypes": "import ml_dtypes"}


def resolve_drawn(op: PythonOp, called_by: Sequence[str]) -> DrawnView | None:
    spec = op.spec
    if not is_drawn(spec):
        return None
    arguments = [f"ops.{op.function_name}"]
    if examples := [f"test_example_{n}" for n, _ in enumerate(op.examples, 1)]:
        arguments.append(f"[{', '.join(examples)}]")
    if files := ", ".join(literal(name, "np") for name in called_by):
        arguments.append(f"called_by=testing.beside(__file__, {files})")
    options = spec.op.tests.model_dump(exclude_defaults=True)
    arguments += (f"{key}={literal(value, 'np')}" for key, value in options.items())
    writer = _CallWriter(op)
    return DrawnView(
        arguments=arguments,
        summary=textwrap.wrap(" ".join(_summary(op)), 86, break_on_hyphens=False),
        checks=_checks(spec),
        valid=writer.valid,
        breaches=writer.breaches,
        imports=writer.imports | imports_for([*map(_numbers_in, options.values())]),
    )


def _checks(spec: Spec) -> list[str]:
    op = spec.op
    applies = {
        "results": True,
        "refusals": not (op.tests.keep or all(map(_is_fixed, spec.signature.inputs))),
        "repeats": not op.has_state,
        "seeds": op.random,
        "layouts": bool(op.inputs),
        "narrow_floats": _has_two_float_dtypes(spec),
        "independent": bool(op.independent),
        "gradients": spec.differentiable,
    }
    return [name for name in applies if applies[name] and name not in op.tests.skip]


def _is_fixed(arg: Arg) -> bool:
    shape = arg.shape
    return isinstance(shape, Pattern) and all(isinstance(d, Fixed) for d in shape.dims)


def _summary(op: PythonOp) -> Iterator[str]:
    signature = op.spec.signature
    options = []
    for attr in signature.attrs.values():
        if attr.type == "bool" or len(attr.choices or attr.kernel_dtypes or ()) > 1:
            count = len(attr.choices or attr.kernel_dtypes or (False, True))
            options.append(f"{attr.param} (all {count} values)")
        elif attr.type in ("int", "float", "number") and not attr.required:
            options.append(f"{attr.param} (default or not)")
    options += (f"{a.param} (given or not)" for a in signature.inputs if a.optional)
    if options:
        yield f"The calls vary and combine: {', '.join(options)}."
    dims = (d for arg in signature.inputs if arg.shape for d in arg.shape.all_dims())
    if sizes := dict.fromkeys(d.name for d in dims if isinstance(d, Symbol)):
        lengths = ", ".join(map(str, (0, 1, 67, *LONG_SIZES)))
        yield f"Where the rules allow, these sizes take turns at {lengths}:"
        yield f"{', '.join(sizes)}."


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
