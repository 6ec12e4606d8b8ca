"""Prints the rows of `opwright bench`."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from ..diagnostics import printable
from ..reporting import counted
from .running import Row

_HEADINGS = ("Device", "Time", "Ratio", "Throughput", "Peak memory")
_WIDTHS = (6, 9, 8, 11, 12)
_TIMES = {"ns": 1e-9, "us": 1e-6, "ms": 1e-3, "s": 1.0}
_SIZES = {"B": 1.0, "kB": 1e3, "MB": 1e6, "GB": 1e9, "TB": 1e12}


def as_json(rows: Sequence[Row]) -> str:
    return json.dumps([asdict(row) for row in rows], indent=2)


def as_lines(row: Row, names: Sequence[str]) -> list[str]:
    """`names` are those of the op's kernels. The first one's row starts a table."""
    if row.backend is None:
        return ["", printable(f"{row.op}: {row.status}: {row.reason}")]
    width = max(map(len, ["Back end", *names]))
    lines = []
    if row.backend == names[0]:
        lines = ["", f"{row.op}({row.call})", _line("Back end", width, _HEADINGS)]
    reason = " ".join((row.reason or "").split())
    if row.status != "timed":
        lines.append(f"  {row.backend:{width}}  {row.status}: {reason}")
    else:
        figures = (
            row.device or "",
            _in_units(row.seconds, _TIMES),
            "-" if row.ratio is None else f"{_rounded(row.ratio)}x",
            f"{_in_units(row.bytes_per_second, _SIZES)}/s",
            _in_units(row.peak_bytes, _SIZES),
        )
        lines.append(f"{_line(row.backend, width, figures)}  {reason}".rstrip())
    return [*map(printable, lines)]


def summary(rows: Sequence[Row]) -> str:
    statuses: list[str] = [row.status for row in rows]
    shown = ["timed", "wrong", "skipped", *(["failed"] if "failed" in statuses else [])]
    counts = ", ".join(f"{statuses.count(status):,} {status}" for status in shown)
    return f"{counted(len({row.op for row in rows}), 'op')}: {counts}"


def _line(name: str, width: int, cells: Sequence[str]) -> str:
    padded = (cell.rjust(n) for cell, n in zip(cells, _WIDTHS, strict=True))
    return f"  {name:{width}}  {' '.join(padded)}"


def _in_units(value: float | None, units: dict[str, float]) -> str:
    if value is None:
        return "-"
    fitting = [name for name, unit in units.items() if value >= 0.9995 * unit]
    name = fitting[-1] if fitting else next(iter(units))
    return f"{_rounded(value / units[name])} {name}"


def _rounded(number: float) -> str:
    """To three digits, and never with an exponent if it is large."""
    return f"{number:,.0f}" if number >= 99.95 or not number else f"{number:#.3g}"
