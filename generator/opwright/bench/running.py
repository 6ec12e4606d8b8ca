"""Takes each op's kernels through each of its calls."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from opwright_runtime.calls.preference import REFERENCE

from ..spec.source import Spec
from .worker import Failed, Subject, Worker

_Show = Callable[[str], None]


class Candidate(NamedTuple):
    link: str
    arrays: str


@dataclass(frozen=True)
class Row:
    """One kernel on one call. Its fields are the keys of `--format json`."""

    op: str
    call: str | None
    backend: str | None
    """None, like `call`, where there was no call to make."""
    status: Literal["timed", "wrong", "skipped", "failed"]
    reason: str | None = None
    device: str | None = None
    seconds: float | None = None
    ratio: float | None = None
    bytes_per_second: float | None = None
    peak_bytes: int | None = None


def has_passed(rows: Sequence[Row], candidate: Candidate | None) -> bool:
    """A back end may be skipped, but a candidate that was never checked isn't right."""
    statuses = {row.status for row in rows}
    if "timed" not in statuses or statuses & {"wrong", "failed"}:
        return False
    return candidate is None or all(
        row.status == "timed" for row in rows if row.backend in (candidate.link, None)
    )


@dataclass
class OpRun:
    title: str
    spec: Spec
    subject: Subject
    candidate: Candidate | None
    worker: Worker

    @property
    def names(self) -> list[str]:
        """Of the op's kernels, in the order in which they run."""
        op = self.spec.op
        names = [*([REFERENCE] if op.kernel else []), *op.backends]
        return [*names, self.candidate.link] if self.candidate else names

    def rows(self, show: _Show, place: str) -> Iterator[Row]:
        """`show` is told of each step, after the words in `place`."""
        try:
            show(f"{place}: drawing")
            keys = self.worker.ask(self.subject, "keys")
        except Failed as error:
            yield Row(self.title, None, None, "failed", str(error))
            return
        for number, key in enumerate(keys, 1):
            yield from self._rows_of(
                key, show, f"{place}, call {number} of {len(keys)}"
            )

    def _rows_of(self, key: object, show: _Show, place: str) -> Iterator[Row]:
        show(f"{place}: drawing")
        try:
            described = self.worker.ask(self.subject, "describe", key)
        except Failed as error:
            yield Row(self.title, None, None, "failed", str(error))
            return
        if "call" not in described:
            row = Row(self.title, None, None, "skipped", described["reason"])
            if isinstance(key, int):
                reason = f"{self.spec.position('benchmarks', key)}: {row.reason}"
                row = replace(row, status="failed", reason=reason)
            yield row
            return
        if not self.names:
            yield Row(self.title, None, None, "skipped", "the op has no kernel")
        standard: Row | None = None  # the kernel that the others are held to
        for name in self.names:
            show(f"{place}: {name}")
            row = Row(self.title, described["call"], name, "skipped")
            row = self._measured(row, key, standard)
            if standard is None and (name == REFERENCE or row.status == "timed"):
                standard = row
            if row.seconds and standard and standard.seconds:
                row = replace(row, ratio=row.seconds / standard.seconds)
            yield row

    def _measured(self, row: Row, key: object, standard: Row | None) -> Row:
        candidate = self.candidate
        if standard is not None and standard.status == "wrong":
            return replace(
                row, reason="the reference is wrong, so nothing can check it"
            )
        if standard is None and candidate and row.backend == candidate.link:
            return replace(row, reason="the op has no kernel that could check it")
        against, arrays = standard and standard.backend, candidate and candidate.arrays
        try:
            answer = self.worker.ask(
                self.subject, "measure", key, row.backend, against, arrays
            )
        except Failed as error:
            return replace(row, status="wrong", reason=str(error))
        if answer["status"] == "wrong":
            self.worker.stop()  # the kernel may have spoilt memory, or a GPU's context
        elif answer["status"] == "timed" and not against and row.backend != REFERENCE:
            answer["reason"] = "not checked, as the op has no reference"
        return replace(row, **answer)
