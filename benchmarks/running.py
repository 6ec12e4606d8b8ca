"""Times the workloads with each library, each in processes of its own."""

import math
import statistics
import tempfile
import tracemalloc
from collections.abc import Iterator, Sequence

from . import exported, frozen
from .report import Row
from .timing import Usage, ask_python, run_python
from .workloads import LARGE, MODELS, SAVED_MODELS, WORKLOADS

LIBRARIES = ("opwright", "tensorflow", "torch", "onnxruntime", "numpy")


def _settings(library: str) -> list[dict[str, str]]:
    """TensorFlow gets the better of oneDNN off and on."""
    if library != "tensorflow":
        return [{}]
    return [{"TF_ENABLE_ONEDNN_OPTS": setting} for setting in "01"]


def time_workloads(groups: Sequence[str], rounds: int) -> list[Row]:
    """Libraries take turns, so that a slow spell of the machine hits them all."""
    for name in MODELS if "models" in groups else ():
        frozen.prepare(name)
    for name in SAVED_MODELS if "models" in groups else ():
        exported.prepare(name)
    rows = {w.label: Row(w.group, w.label, {}) for w in WORKLOADS if w.group in groups}
    for _ in range(rounds):
        for library in LIBRARIES:
            for settings in _settings(library):
                command = ["-m", "benchmarks.worker", library, *groups]
                for label, seconds in ask_python(command, **settings).items():
                    times = rows[label].seconds
                    times[library] = min(seconds, times.get(library, math.inf))
    return list(rows.values())


def batch_norm_summary(rows: Sequence[Row]) -> Iterator[str]:
    from .peers.with_opwright import batch_norm

    times = [row.seconds for row in rows if row.group == "batch-norm"]
    for peer in ("tensorflow", "torch"):
        mean = statistics.geometric_mean(t["opwright"] / t[peer] for t in times)
        yield f"Over the {len(times)} float32 batch norms, the geometric mean is {mean:.2f} of {peer}'s time."
    work = batch_norm(LARGE, True, "NHWC", "float32")
    work()
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1] / (4 * math.prod(LARGE))
    tracemalloc.stop()
    yield f"A training call's peak memory, with its result, is {peak:.2f} of its input's size."


def time_start(rounds: int) -> tuple[Row, list[str]]:
    """From a new process to the first MobileNetV2 result."""
    frozen.prepare(MODELS[0])

    def start(library: str, **variables: str) -> Usage:
        program = (
            f"from benchmarks.peers.with_{library} import model; model({MODELS[0]!r})()"
        )
        return run_python(["-c", program], **variables)

    with tempfile.TemporaryDirectory() as empty_cache:
        cold = start("opwright", NUMBA_CACHE_DIR=empty_cache)
    best = {
        library: min(start(library, **s) for s in _settings(library) * (rounds + 1))
        for library in ("opwright", "tensorflow", "onnxruntime")
    }
    peaks = ", ".join(f"{name} {u.peak_bytes / 1e6:.0f} MB" for name, u in best.items())
    compiling = cold.seconds - best["opwright"].seconds
    notes = [
        f"Peak memory up to the first {MODELS[0]} result: {peaks}.",
        f"With an empty numba cache, that first result takes {compiling:.1f} s longer.",
    ]
    seconds = {library: usage.seconds for library, usage in best.items()}
    return Row("start", f"New process to first {MODELS[0]} result", seconds), notes
