"""The run and the profile of `opwright graph run`."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path

from opwright_runtime import Graph, Node, Output, Session, TensorInfo, fresh_state
from opwright_runtime.dtypes import Array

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
    fetches = find_outputs(graph, output_names, file)
    feeds = read_feeds(graph, feed_options, file, out)
    with fresh_state(), Session(graph) as session:
        arrays = session.run(fetches, feeds)
    pairs = zip(fetches, arrays, strict=True)
    results = {fetch.name: array for fetch, array in pairs if array is not None}
    print_table("Results", ((name, TensorInfo.of(a)) for name, a in results.items()))
    if out is not None:
        write_results(out, results)
        print(f"Wrote {out}")
    if profile:
        _print_profile(graph, fetches, feeds)


def _print_profile(
    graph: Graph, fetches: Sequence[Output | Node], feeds: Mapping[Output, Array]
) -> None:
    """Times a later run, since the first also imports and compiles kernels."""
    times: dict[str, list[float]] = defaultdict(list)
    with fresh_state(), Session(graph) as session:
        # A session's first run packs the filters. With state, a second might block.
        if not any(map(graph.is_stateful, graph)):
            session.run(fetches, feeds)
        session._on_step = lambda node, seconds: times[node.opcode].append(seconds)
        session.run(fetches, feeds)
    totals = {opcode: sum(seconds) for opcode, seconds in times.items()}
    whole = sum(totals.values())
    rows = (
        (
            opcode,
            counted(len(times[opcode]), "node"),
            f"{seconds * 1000:.2f} ms",
            f"{seconds / (whole or 1):.1%}",
        )
        for opcode, seconds in sorted(totals.items(), key=lambda pair: -pair[1])
    )
    print_table(f"Time per op ({whole * 1000:.2f} ms in all)", rows)
