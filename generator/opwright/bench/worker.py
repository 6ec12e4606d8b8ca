"""The process in which kernels run, so that one that crashes doesn't end the command.

It imports the library and its runtime, and none of the generator's stages.
"""

import importlib
import os
import pickle
import signal
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple


class Subject(NamedTuple):
    """An op of a generated package, and what its `Suite` needs from its spec."""

    package: str
    runtime: str
    name: str
    version: int | None
    arguments: Sequence[Any]


class Failed(Exception):
    """The worker died, or met an error outside any kernel."""


class Worker:
    """Starts the process when it is first asked, and again after `stop`."""

    def __init__(self, paths: Sequence[str]) -> None:
        self._paths = paths
        self._process: subprocess.Popen[bytes] | None = None

    def ask(self, subject: Subject, method: str, *arguments: object) -> Any:
        """Calls a method of the op's `Suite`."""
        process = self._process = self._process or subprocess.Popen(
            [sys.executable, "-B", "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env={**os.environ, "PYTHONPATH": os.pathsep.join(self._paths)},
        )
        assert process.stdin is not None and process.stdout is not None
        try:
            pickle.dump((subject, method, arguments), process.stdin)
            process.stdin.flush()
            answer, error = pickle.load(process.stdout)
        except (EOFError, OSError, pickle.UnpicklingError):
            status = process.wait()
            cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
            answer, error = None, f"the process died: {cause}"
        if error is not None:
            self.stop()
            raise Failed(error)
        return answer

    def stop(self) -> None:
        if self._process is not None:
            with suppress(BrokenPipeError), self._process as process:
                process.kill()
            self._process = None


def _serve() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the command stops this process
    # What kernels read and print must stay out of the pipes.
    requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    suites: dict[object, Any] = {}
    answer: tuple[Any, str | None]
    while requests.peek(1):
        subject, method, arguments = pickle.load(requests)
        key = subject.name, subject.version
        try:
            suites = {key: suites.get(key) or _suite(subject)}
            answer = getattr(suites[key], method)(*arguments), None
        except Exception as error:
            answer = None, f"{type(error).__name__}: {error}"
        sys.stdout.flush()
        pickle.dump(answer, answers)
        answers.flush()


def _suite(subject: Subject) -> Any:
    dialect = importlib.import_module(subject.package).dialect
    if subject.version is not None:
        dialect = dialect.at(subject.version)
    timing = importlib.import_module(f"{subject.runtime}.timing")
    return timing.Suite(dialect.node_class(subject.name)._op, *subject.arguments)


if __name__ == "__main__":
    _serve()
