"""Shows which call was running when a kernel killed the process.

Each call is noted in a file while it runs. A second process waits for this one to end,
and prints the note if there still is one.
"""

import os
import pickle
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO, Any

from ..calls.op import Op
from ..sampling.calls import DrawnCall
from ..sampling.layouts import Layouts
from .pasting import program

_RUNNING, _IDLE = b"1", b"0"
_WATCHER = f"""
import os, sys
path, sys.path[:] = sys.argv[1], sys.argv[2:]
sys.stdin.read()
with open(path, "rb") as file:
    note = file.read()
os.remove(path)
if note.startswith({_RUNNING!r}):
    from {__name__} import report
    report(note)
"""
_watchers: list[tuple[IO[bytes], "subprocess.Popen[bytes]"]] = []


def report_crashes() -> None:
    """Starts the second process, which keeps the standard error that is open now."""
    if _watchers:
        return
    descriptor, path = tempfile.mkstemp(prefix="opwright-call-")
    watcher = subprocess.Popen(
        [sys.executable, "-B", "-c", _WATCHER, path, *sys.path],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        start_new_session=True,  # so that Ctrl-C doesn't reach it
    )
    _watchers.append((os.fdopen(descriptor, "wb", buffering=0), watcher))


@contextmanager
def noting(
    op: Op[Any], call: DrawnCall, setup: str, layouts: Layouts, part: str = ""
) -> Iterator[None]:
    if not _watchers:
        yield
        return
    file = _watchers[0][0]
    fields = (op.node_class, call.inputs, {**call.attrs}, call.seed)
    with suppress(Exception):  # a handle, such as a queue's, can't be written down
        note = pickle.dumps((*fields, setup, layouts, part))
        file.seek(0)
        file.write(_RUNNING + note)
    try:
        yield
    finally:
        file.seek(0)
        file.write(_IDLE)


def report(note: bytes) -> None:
    node_class, inputs, attrs, seed, setup, layouts, part = pickle.loads(note[1:])
    op = node_class._op
    text = program(
        op, DrawnCall(op.signature, inputs, attrs, seed=seed), setup, layouts
    )
    print(
        f"\nThe process died in {part}this call of {op.name}:\n\n{text}\n",
        file=sys.stderr,
    )
