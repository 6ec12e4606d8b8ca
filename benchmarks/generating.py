"""Times the generator on TensorFlow's whole registry, beside PyTorch's torchgen."""

import re
import tempfile
from importlib.util import find_spec
from pathlib import Path

from .report import duration, markdown_table
from .timing import Usage, run_python

_EXPORT_OP_LIST = """
import sys
from tensorflow.core.framework import op_def_pb2
from tensorflow.python.client import pywrap_tf_session as api
found = op_def_pb2.OpList.FromString(api.TF_GetBuffer(api.TF_GetAllOpList()))
public = op_def_pb2.OpList(op=[op for op in found.op if not op.name.startswith("_")])
open(sys.argv[1], "wb").write(public.SerializeToString())
"""


def time_generator() -> str:
    with tempfile.TemporaryDirectory() as scratch:
        return _measure(Path(scratch))


def _measure(scratch: Path) -> str:
    specs, many = scratch / "specs", scratch / "many"
    run_python(["-c", _EXPORT_OP_LIST, scratch / "ops.pb"])
    run_python(["-m", "opwright", "import", "tf", scratch / "ops.pb", "--out", specs])
    files = sorted(specs.rglob("*.yaml"))
    many.mkdir()
    for file in files:
        for copy in range(10):
            text = re.sub(
                r"^name: (\S+)", rf"name: \1C{copy}", file.read_text(), flags=re.M
            )
            (many / f"{file.stem}C{copy}.yaml").write_text(text)

    def generate(source: Path, out: str, formatter: str) -> Usage:
        options = ["--out", scratch / out, "--package", "ops", "--formatter", formatter]
        cache = str(scratch / "cache")
        return run_python(
            ["-m", "opwright", "generate", source, *options], OPWRIGHT_CACHE_DIR=cache
        )

    count = len(files)
    runs = [
        ("opwright, `--formatter none`", count, generate(specs, "plain", "none")),
        ("The same, on ten times the ops", 10 * count, generate(many, "ten", "none")),
        ("opwright with black, first run", count, generate(specs, "black", "black")),
        ("Again, nothing changed", count, generate(specs, "black", "black")),
    ]
    files[0].write_text(files[0].read_text() + "summary: Changed.\n")
    runs.append(("Again, one spec changed", count, generate(specs, "black", "black")))
    runs += [(label, *_torchgen(scratch)) for label in ("torchgen", "torchgen again")]
    rows = [
        [
            label,
            f"{ops:,}",
            duration(usage.seconds),
            duration(usage.seconds / ops),
            duration(usage.cpu_seconds / ops),
            f"{usage.peak_bytes / 1e6:.0f} MB",
        ]
        for label, ops, usage in runs
    ]
    header = ["Run", "Ops", "Time", "Time an op", "CPU an op", "Peak memory"]
    return f"{markdown_table(header, rows)}\n\n{_import_cost(scratch / 'black')}"


def _torchgen(scratch: Path) -> tuple[int, Usage]:
    package = find_spec("torchgen")
    assert package is not None and package.origin is not None
    source = Path(package.origin).parent / "packaged" / "ATen"
    ops = (source / "native" / "native_functions.yaml").read_text().count("\n- func:")
    folders = ["-d", scratch / "torchgen", "--aoti-install-dir", scratch / "aoti"]
    return ops, run_python(["-m", "torchgen.gen", "-s", source, *folders])


def _import_cost(out: Path) -> str:
    programs = ["import numpy", "import ops; ops.FusedBatchNormV2"]
    # With bytecode, as an install has it.
    variables = {
        "PYTHONPATH": str(out),
        "PYTHONDONTWRITEBYTECODE": "",
        "PYTHONPYCACHEPREFIX": str(out.parent / "bytecode"),
    }
    rounds = [
        [run_python(["-c", program], **variables).seconds for program in programs]
        for _ in range(15)
    ]
    numpy, ops = map(min, zip(*rounds, strict=True))
    return (
        f"A process that imports that package and touches one op takes {duration(ops)}, "
        f"{ops / numpy:.2f} times as long as one that imports numpy."
    )
