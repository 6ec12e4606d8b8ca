"""A library of one op, `add`, whose kernel is in C++."""

import importlib
import subprocess
import sys
from pathlib import Path
from types import ModuleType

_FOLDER = Path("build", "native-add").resolve()
_FILES = {
    "pyproject.toml": """\
[tool.opwright]
package = "native_ops"
targets = ["native"]
""",
    "specs/Add.yaml": """\
name: Add
inputs:
  x: {dtype: T, shape: [S...]}
  y: {dtype: T, shape: [S...]}
outputs:
  z: {dtype: T, shape: [S...]}
attrs:
  T: {type: dtype, choices: [floats]}
backends:
  cpp: {native: add.h}
""",
    "add.h": """\
#include "native_ops/add.h"

template <class T>
opwright::Status native_ops::Add::Compute(Args<T>& a, const Attrs&) {
  for (int64_t i = 0; i < a.S; i++) a.z[i] = a.x[i] + a.y[i];
  return {};
}
""",
}


def library() -> ModuleType:
    for path, text in _FILES.items():
        (_FOLDER / path).parent.mkdir(parents=True, exist_ok=True)
        (_FOLDER / path).write_text(text)
    for command in ("generate", "build"):
        subprocess.run(
            [sys.executable, "-m", "opwright", command], cwd=_FOLDER, check=True
        )
    sys.path.append(str(_FOLDER / "generated"))
    return importlib.import_module("native_ops")
