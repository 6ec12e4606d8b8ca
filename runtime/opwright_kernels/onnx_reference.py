"""The kernels of imported ONNX ops, by domain, op and version: `ai_onnx.Softmax.v13`.

Users' specs link to this module, so it keeps its name. `opwright_kernels.onnx` does the
work.
"""

from collections import defaultdict
from functools import cache, partial
from importlib import import_module
from types import SimpleNamespace

from onnx import defs

from .onnx.kernel import run
from .onnx.links import domain_name

# Installing opwright without its extra leaves older ones in place. They get many calls
# wrong that the tables of faults don't list, such as the reference's LRN.
for _package, _least in {"onnx": (1, 24), "onnxruntime": (1, 32)}.items():
    _installed = import_module(_package).__version__
    if tuple(map(int, _installed.split(".")[:2])) < _least:
        raise ImportError(
            f"{_package} {_installed} is too old to give right results; "
            "run pip install --upgrade 'opwright[onnx]'"
        )


@cache
def _domains() -> dict[str, SimpleNamespace]:
    domains: dict[str, SimpleNamespace] = defaultdict(SimpleNamespace)
    for schema in defs.get_all_schemas_with_history():
        ops = vars(domains[domain_name(schema)])
        versions = ops.setdefault(schema.name, SimpleNamespace())
        setattr(versions, f"v{schema.since_version}", partial(run, schema))
    return domains


def __getattr__(name: str) -> SimpleNamespace:
    if name not in _domains():
        raise AttributeError(f"the installed onnx has no domain {name!r}")
    return _domains()[name]
