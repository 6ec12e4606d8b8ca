"""The summary and the picture of `opwright graph show`."""

import shutil
import subprocess
from collections import Counter
from pathlib import Path

from opwright_models.boundary import likely_outputs, placeholders
from opwright_models.replacing import replacing
from opwright_models.weights import float_constants
from opwright_runtime import Graph
from opwright_runtime.graph import to_dot

from ..diagnostics import UserError
from ..reporting import counted
from .graph_files import print_table

_DOT_SECONDS = 120


def print_summary(graph: Graph) -> None:
    weights = float_constants(graph)
    parameters = counted(sum(tensor.size for tensor in weights), "parameter")
    size = counted(sum(tensor.nbytes for tensor in weights), "byte")
    print(f"{counted(len(graph), 'node')}, {parameters} ({size})")
    for title, outputs in (
        ("Inputs", placeholders(graph)),
        ("Likely outputs", likely_outputs(graph)),
    ):
        print_table(title, ((o.name, graph.infer(o), o.node.opcode) for o in outputs))
    missing = [node for node in graph if not graph.can_run(node)]
    for title, nodes in (("Ops", graph), ("Missing ops", missing)):
        counts = Counter(sorted(node.opcode for node in nodes))
        print_table(title, counts.most_common())


def draw(graph: Graph, path: Path) -> None:
    program = shutil.which("dot")
    if program is None:
        message = "--svg needs Graphviz's `dot` program, which is not on the PATH"
        raise UserError.at(path, "graph-svg", message)
    try:
        result = subprocess.run(
            [program, "-Tsvg"],
            input=to_dot(graph).encode(),
            capture_output=True,
            timeout=_DOT_SECONDS,
        )
    except subprocess.TimeoutExpired:
        message = f"`dot` took over {_DOT_SECONDS} s; optimise the graph first"
        raise UserError.at(path, "graph-svg", message) from None
    if result.returncode:
        message = f"`dot` failed: {result.stderr.decode(errors='replace').strip()}"
        raise UserError.at(path, "graph-svg", message)
    with replacing(path) as file:
        file.write(result.stdout)
    print(f"Wrote {path}")
