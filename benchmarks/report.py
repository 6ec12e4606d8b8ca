"""The table and the chart."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

PEERS = {
    "tensorflow": "TensorFlow",
    "torch": "torch",
    "onnxruntime": "onnxruntime",
    "numpy": "numpy floor",
}


class Row(NamedTuple):
    group: str
    label: str
    seconds: dict[str, float]


def duration(seconds: float) -> str:
    scale, unit = next(
        u
        for u in [(1, "s"), (1e3, "ms"), (1e6, "µs")]
        if seconds * u[0] >= 1 or u[0] == 1e6
    )
    return f"{seconds * scale:.{0 if seconds * scale >= 100 else 1}f} {unit}"


def markdown_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def table(rows: Sequence[Row]) -> str:
    """Each peer's time, with opwright's as a share of it; in bold where the peer wins."""

    def cell(row: Row, peer: str) -> str:
        if peer not in row.seconds:
            return ""
        ratio = row.seconds["opwright"] / row.seconds[peer]
        text = f"{duration(row.seconds[peer])} ({ratio:.2f})"
        return f"**{text}**" if ratio > 1 and peer != "numpy" else text

    body = [
        [row.label, duration(row.seconds["opwright"]), *(cell(row, p) for p in PEERS)]
        for row in rows
    ]
    return markdown_table(["Work", "opwright", *PEERS.values()], body)


def draw_chart(rows: Sequence[Row], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 1.2 + 0.24 * len(rows)), layout="constrained")
    axes = figure.subplots()
    for peer, marker in [("tensorflow", "o"), ("torch", "s"), ("onnxruntime", "^")]:
        points = [
            (row.seconds["opwright"] / row.seconds[peer], index)
            for index, row in enumerate(rows)
            if peer in row.seconds
        ]
        if points:
            axes.scatter(*zip(*points, strict=True), marker=marker, label=PEERS[peer])
    axes.axvline(1, color="black", linewidth=1)
    axes.set_xscale("log")
    ticks = [0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5]
    axes.set_xticks(ticks, [f"{tick:g}" for tick in ticks])
    axes.set_yticks(range(len(rows)), [row.label for row in rows], fontsize=8)
    axes.set_ylim(len(rows) - 0.5, -0.5)
    axes.set_xlabel("opwright's time over the peer's (left of the line, opwright wins)")
    axes.grid(alpha=0.25)
    figure.legend(loc="outside upper right", ncols=3, frameon=False)
    figure.savefig(path, dpi=110)
