"""What `opwright graph run` prints and saves."""

from collections.abc import Sequence
from pathlib import Path

from opwright_models import profiling
from opwright_runtime import Graph, Session, TensorInfo, fresh_state

from ..reporting import counted
from .graph_arrays import read_feeds, write_results
from .graph_files import find_outputs, print_table


def run_graph(
    graph: Graph,
    file: Path,
    feed_options: Sequence[str],
    output_names: Sequence[str],
    out: Path | None,
    profile: bool,
) -> None:
    outputs = find_outputs(graph, output_names, file)
    fetches = [*outputs.values()]
    feeds = read_feeds(graph, feed_options, file, out)
    with fresh_state(), Session(graph) as session:
        arrays = session.run(fetches, feeds)
    pairs = zip(outputs, arrays, strict=True)
    results = {name: array for name, array in pairs if array is not None}
    print_table("Results", ((name, TensorInfo.of(a)) for name, a in results.items()))
    if out is not None:
        write_results(out, results)
        print(f"Wrote {out}")
    if profile:
        _print_profile(profiling.profile(graph, fetches, feeds))


def _print_profile(times: Sequence[profiling.OpTime]) -> None:
    whole = sum(time.seconds for time in times)
    rows = (
        (
            opcode,
            counted(nodes, "node"),
            f"{seconds * 1000:.2f} ms",
            f"{seconds / (whole or 1):.1%}",
        )
        for opcode, nodes, seconds in times
    )
    print_table(f"Time per op ({whole * 1000:.2f} ms in all)", rows)
