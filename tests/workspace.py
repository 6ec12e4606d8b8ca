"""A user's folder of specs and kernels, and the command line run inside it."""

import importlib
import io
import subprocess
import sys
import textwrap
from contextlib import chdir, redirect_stderr, redirect_stdout
from pathlib import Path
from typing import NamedTuple

from opwright import cli

REPOSITORY = Path(__file__).parent.parent

SCALE_SHIFT = """\
name: ScaleShift
summary: Multiplies each channel by a scale and adds a constant.
inputs:
  x:
    dtype: T
    shape: [N, C]
  scale:
    dtype: T
    shape: [C]
outputs:
  y:
    dtype: T
    shape: [N, C]
attrs:
  T:
    type: dtype
    choices: [float32, float64]
  shift:
    type: float
    default: 1e-3
    doc: Added last.
  mode:
    type: string
    choices: [exact, fast]
    default: exact
kernel: my_kernels:scale_shift
examples:
  - inputs: {x: [[1, 2]], scale: [3, 4]}
    attrs: {shift: 1}
    outputs: {y: [[4, 9]]}
"""
SCALE_SHIFT_KERNEL = """\
def scale_shift(x, scale, *, shift, mode):
    return x * scale + shift
"""


class Run(NamedTuple):
    status: int
    output: str

    @property
    def lines(self):
        return self.output.splitlines()


class Workspace:
    """On leaving, forgets the modules that were imported from it."""

    def __init__(self, root):
        self.root = Path(root)

    def __enter__(self):
        self._saved = list(sys.path), sys.dont_write_bytecode
        return self

    def __exit__(self, *_):
        sys.path[:], sys.dont_write_bytecode = self._saved
        for name, module in list(sys.modules.items()):
            file = getattr(module, "__dict__", {}).get("__file__")
            if isinstance(file, str) and file.startswith(str(self.root)):
                del sys.modules[name]

    def write(self, path, content):
        file = self.root / path
        file.parent.mkdir(parents=True, exist_ok=True)
        is_text = isinstance(content, str)
        file.write_bytes(textwrap.dedent(content).encode() if is_text else content)
        return file

    def add_scale_shift(self):
        self.write("specs/ScaleShift.yaml", SCALE_SHIFT)
        self.write("my_kernels.py", SCALE_SHIFT_KERNEL)

    def run(self, *arguments):
        """Runs `opwright` in this process."""
        output = io.StringIO()
        importlib.invalidate_caches()
        with chdir(self.root), redirect_stdout(output), redirect_stderr(output):
            try:
                cli.main([str(argument) for argument in arguments])
            except SystemExit as stop:
                return Run(stop.code, output.getvalue())

    def spawn(self, *arguments, **options):
        """Runs `python -m ...` in a new process."""
        done = subprocess.run(
            [sys.executable, "-m", *map(str, arguments)],
            **{"cwd": self.root, **options},
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
        )
        return Run(done.returncode, done.stdout)

    def generate(self, *arguments):
        run = self.run("generate", "--formatter", "none", *arguments)
        assert run.status == 0, run.output

    def library(self, package="my_ops"):
        """Generates the package, and imports it."""
        self.generate("--package", package)
        sys.path[:0] = [str(self.root), str(self.root / "generated")]
        importlib.invalidate_caches()
        return importlib.import_module(package)

    def snapshot(self, folder="generated"):
        """Each file's bytes, by path."""
        top = self.root / folder
        return {
            path.relative_to(top).as_posix(): path.read_bytes()
            for path in top.rglob("*")
            if path.is_file() and "__pycache__" not in path.parts
        }
