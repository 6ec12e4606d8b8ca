"""Times a chain of nodes at two lengths. Linear work gives a ratio of about 10."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager

import opwright_tf as ops
from opwright_runtime import Graph, Node, Session
from opwright_runtime.graph import verify


def measure(length: int) -> dict[str, float]:
    """Seconds for each stage. The first run makes the plan, and the second reuses it."""
    seconds: dict[str, float] = {}

    @contextmanager
    def timed(stage: str) -> Iterator[None]:
        gc.collect()  # so that no stage pays for an earlier one's garbage
        start = time.perf_counter()
        yield
        seconds[stage] = time.perf_counter() - start

    with timed("build"):
        graph = Graph()
        step = ops.Placeholder(graph, dtype="float32", shape=[])
        last: Node = step
        for _ in range(length - 1):
            last = ops.Add(graph, last, step)
    with timed("verify"):
        assert not verify(graph)
    with timed("copy"):
        twin = graph.copy()
    assert len(twin) == length
    del twin
    session = Session(graph)
    for stage in ("run", "run again"):
        with timed(stage):
            (total,) = session.run([last], {step: 1})
        assert total == length
    return seconds


def main(length: int = 10_000) -> None:
    measure(10)  # loads the ops and their kernels
    short, long = measure(length), measure(10 * length)
    print(f"| Stage | {length:,} nodes | {10 * length:,} nodes | Ratio |")
    print("|---|---|---|---|")
    for stage, small in short.items():
        large = long[stage]
        print(f"| {stage} | {small:.3f} s | {large:.3f} s | {large / small:.1f} |")


if __name__ == "__main__":
    main()
