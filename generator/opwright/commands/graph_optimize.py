"""What `opwright graph optimize` prints."""

from collections.abc import Sequence
from pathlib import Path

import opwright_models
from opwright_models.optimizing import optimize_with_reports
from opwright_models.verifying import (
    Difference,
    MissingFeedError,
    compare_graphs,
    complete_feeds,
)
from opwright_runtime import Graph

from ..diagnostics import UserError
from .graph_arrays import read_feeds
from .graph_files import find_outputs, find_tensor, print_table, signature_of


def optimize_graph(
    graph: Graph,
    file: Path,
    out: Path,
    input_names: Sequence[str],
    output_names: Sequence[str],
    feed_options: Sequence[str] | None,
) -> None:
    """`feed_options` is None unless the result is to be verified."""
    outputs = [*dict.fromkeys(find_outputs(graph, output_names, file).values())]
    signature = signature_of(graph)
    if signature is not None and not input_names:
        input_names = [*signature.inputs]
    given = read_feeds(graph, feed_options or [], file, out)
    inputs = [*(find_tensor(graph, name, file) for name in input_names), *given]
    small, reports = optimize_with_reports(graph, inputs, outputs)
    print_table("Passes", ((r[0], f"{r[1]:,}", "->", f"{r[2]:,}") for r in reports))
    print(f"Nodes: {len(graph):,} -> {len(small):,}")
    if feed_options is not None:
        try:
            feeds = complete_feeds(graph, small, inputs, given)
        except MissingFeedError as error:
            message = f"{error}; give --feed {error.output.name}=FILE.npy"
            raise UserError.at(file, "graph-feed", message) from None
        names = [output.name for output in outputs]
        _report(compare_graphs(graph, small, names, feeds), file)
    if signature is not None:  # a GraphDef has no keys
        sides = signature.inputs.items(), signature.outputs.items()
        for title, pairs in zip(("Inputs", "Outputs"), sides, strict=True):
            print_table(title, (p for p in pairs if p[1].partition(":")[0] in small))
    opwright_models.save(small, out)
    print(f"Wrote {out}")


def _report(differences: Sequence[Difference], file: Path) -> None:
    rows = (
        (name, f"{largest:.3g}", f"in values up to {scale:.3g}" if scale else "")
        for name, largest, scale, _ in differences
    )
    print_table("Largest difference", rows)
    failures = [
        f"{each.name!r} differs by {each.largest:.3g}"
        for each in differences
        if not each.is_tolerable
    ]
    if failures:
        message = f"{', '.join(failures)}, so nothing was saved"
        raise UserError.at(file, "graph-verify", message)
