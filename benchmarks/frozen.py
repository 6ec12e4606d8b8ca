"""The Keras models that the benchmarks run, frozen once into `build/`."""

import json
from pathlib import Path

from .timing import run_python

FOLDER = Path(__file__).parent.parent / "build" / "frozen"
INPUT, OUTPUT = "image:0", "logits:0"


def graph_file(name: str) -> Path:
    return FOLDER / f"{name}.pb"


def onnx_file(name: str) -> Path:
    return FOLDER / f"{name}.onnx"


def prepare(name: str) -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    if not graph_file(name).exists():
        arguments = f"{json.dumps(name)}, Path({json.dumps(str(graph_file(name)))})"
        imports = "from pathlib import Path; from tests.oracle.models import freeze"
        run_python(["-c", f"{imports}; freeze({arguments})"])
    if not onnx_file(name).exists():
        files = ["--graphdef", graph_file(name), "--output", onnx_file(name)]
        run_python(
            ["-m", "tf2onnx.convert", *files, "--inputs", INPUT, "--outputs", OUTPUT]
        )
