"""Resolves an op's generated tests."""

import re
from collections.abc import Sequence

from opwright_runtime.sampling.attr_samples import invalid_values, valid_value

from ..python.literals import imports_for, literal
from ..python.view import PythonOp
from .drawn import resolve_drawn
from .view import AttrTestView, TestsView


def resolve_tests(op: PythonOp, called_by: Sequence[str]) -> TestsView:
    """`called_by` has the test files of the ops whose formulas give it calls."""
    definitions = op.spec.signature.passed_by_name
    optional = [(a, definitions[a.name]) for a in op.attrs if not a.required]
    required = [(a, valid_value(definitions[a.name])) for a in op.attrs if a.required]
    node_arguments = [
        f"opcode={literal(op.name, 'np')}",
        f"inputs={literal([arg.field for arg in op.inputs], 'np')}",
        f"outputs={literal([arg.field for arg in op.outputs], 'np')}",
    ]
    if required:
        node_arguments.append(f"required={_dict([(a.field, v) for a, v in required])}")
    values = [value for _, value in required]
    tests = []
    for view, attr in optional:
        valid, invalid = valid_value(attr), invalid_values(attr)
        values += [attr.default, valid, invalid]
        sources = [literal(value, "np") for value in (attr.default, valid, *invalid)]
        tests.append(AttrTestView(view, sources[0], sources[1], sources[2:]))
    drawn = resolve_drawn(op, called_by)
    imports = imports_for(values).union(
        *(example.imports for example in op.examples), drawn.imports if drawn else ()
    )
    return TestsView(
        attrs=tests,
        node_arguments=node_arguments,
        drawn=drawn,
        backends=_backend_tests(op),
        imports=sorted(imports),
    )


def _backend_tests(op: PythonOp) -> dict[str, str]:
    tests: dict[str, str] = {}
    for backend in op.spec.op.all_backends:
        name = "test_backend_" + re.sub(r"\W", "_", backend.name, flags=re.ASCII)
        while name in tests:
            name += "_"
        tests[name] = literal(backend.name, "np")
    return tests


def _dict(items: Sequence[tuple[str, object]]) -> str:
    return "{" + ", ".join(f'"{k}": {literal(v, "np")}' for k, v in items) + "}"
