"""The summary and the picture of `opwright graph show`."""

import shutil
import subprocess
import warnings
from collections import Counter
from pathlib import Path

from opwright_models.boundary import find_targets, likely_outputs, placeholders
from opwright_models.function_library import functions_used
from opwright_models.replacing import replacing
from opwright_models.saved_models.meta_graphs import Signature, Signatures
from opwright_models.weights import float_constants
from opwright_runtime import Graph, Node, Output
from opwright_runtime.errors import OpError
from opwright_runtime.graph import Function, to_dot
from opwright_runtime.graph.builtin import Refusal

from ..diagnostics import UserError
from ..reporting import counted
from .graph_files import print_table, signature_of

_DOT_SECONDS = 120


def print_summary(graph: Graph) -> None:
    """Of a SavedModel, only what its signature needs. Functions that are called count."""
    signature = signature_of(graph)
    nodes = [*graph] if signature is None else _needed(graph, signature)
    for function in _readable_functions(graph, nodes):
        inputs = {function.graph.output(name).node for name in function.inputs}
        nodes += [node for node in function.graph if node not in inputs]
    weights = float_constants(nodes)
    parameters = counted(sum(tensor.size for tensor in weights), "parameter")
    size = counted(sum(tensor.nbytes for tensor in weights), "byte")
    print(f"{counted(len(nodes), 'node')}, {parameters} ({size})")
    if (signatures := graph.annot(Signatures)) is not None:
        shown = {signatures.default: "(shown)"}
        print_table("Signatures", ((name, shown.get(name, "")) for name in signatures))
    if signature is None:
        for title, outputs in (
            ("Inputs", placeholders(graph)),
            ("Likely outputs", likely_outputs(graph)),
        ):
            print_table(
                title, ((o.name, graph.infer(o), o.node.opcode) for o in outputs)
            )
    else:
        for title, keys in zip(("Inputs", "Outputs"), signature, strict=True):
            print_table(title, ((k, _type(graph, t), t) for k, t in keys.items()))
    if refused := [node for node in nodes if node.annot(Refusal)]:
        print_table("Refused", ((n.name, n.opcode, n.annot(Refusal)) for n in refused))
    missing = [n for n in nodes if not (n.graph.can_run(n) or n.annot(Refusal))]
    for title, listed in (("Ops", nodes), ("Missing ops", missing)):
        counts = Counter(sorted(node.opcode for node in listed))
        print_table(title, counts.most_common())


def _needed(graph: Graph, signature: Signature) -> list[Node]:
    tensors = (*signature.inputs.values(), *signature.outputs.values())
    targets = find_targets(graph, tensors)
    return graph.postorder([t.node if isinstance(t, Output) else t for t in targets])


def _readable_functions(graph: Graph, nodes: list[Node]) -> list[Function]:
    try:
        return [*functions_used(graph, nodes).values()]
    except OpError as error:
        warnings.warn(f"{error}; functions are not counted", stacklevel=1)
        return []


def _type(graph: Graph, name: str) -> object:
    (target,) = find_targets(graph, [name])
    return graph.infer(target) if isinstance(target, Output) else ""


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
