"""Times some groups of workloads with one library, and prints the seconds as JSON."""

import importlib
import json
import sys

from .timing import median_seconds
from .workloads import WORKLOADS


def main(library: str, *groups: str) -> None:
    module = importlib.import_module(f"benchmarks.peers.with_{library}")
    seconds = {}
    for group, label, job, options in WORKLOADS:
        if group in groups and hasattr(module, job):
            seconds[label] = median_seconds(getattr(module, job)(**options))
    print(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
