"""Runs code in a new interpreter, for what depends on the process's start."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def run_python(*arguments, **environment):
    """What the interpreter printed. A variable set to None is removed."""
    merged = os.environ | environment
    done = subprocess.run(
        [sys.executable, *arguments],
        env={name: str(value) for name, value in merged.items() if value is not None},
        cwd=ROOT,
        capture_output=True,
        text=True,
        timeout=200,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()
