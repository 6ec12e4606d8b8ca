"""Runs the benchmarks, prints them as Markdown, and draws `build/performance.png`."""

import argparse
from pathlib import Path

from . import generating, graph_scaling, in_jax, report, running
from .workloads import WORKLOADS

TIMED = list(dict.fromkeys(workload.group for workload in WORKLOADS))
GROUPS = [*TIMED, "start", "generator", "graphs", "jax"]


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("groups", nargs="*", help=f"any of {', '.join(GROUPS)}")
    parser.add_argument("--rounds", type=int, default=3)
    options = parser.parse_args()
    groups = options.groups or GROUPS
    if unknown := set(groups) - set(GROUPS):
        parser.error(f"no such group: {', '.join(sorted(unknown))}")

    # A child's peak memory starts from this process's, which is still small here.
    if "generator" in groups:
        print(f"{generating.time_generator()}\n")
    rows, notes = [], []
    if timed := [group for group in groups if group in TIMED]:
        rows += running.time_workloads(timed, options.rounds)
    if "start" in groups:
        row, notes = running.time_start(options.rounds)
        rows.append(row)
    if "batch-norm" in groups:
        notes += running.batch_norm_summary(rows)
    if rows:
        print(
            report.table(rows),
            "\n".join(f"- {note}" for note in notes),
            sep="\n\n",
            end="\n\n",
        )
        Path("build").mkdir(exist_ok=True)
        report.draw_chart(rows, Path("build", "performance.png"))
    if "graphs" in groups:
        graph_scaling.main()
    if "jax" in groups:
        in_jax.main()


if __name__ == "__main__":
    main()
