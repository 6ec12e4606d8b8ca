"""`opwright bench`."""

import re
from contextlib import ExitStack
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..config import load_config
from ..progress import status_line


class Arrays(StrEnum):
    NUMPY = "numpy"
    TORCH = "torch"


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"


def _valid_link(link: str | None) -> str | None:
    if link is not None and not re.fullmatch(r"\w+(\.\w+)*:\w+(\.\w+)*", link):
        raise typer.BadParameter(f"write it as module:function, got {link!r}")
    return link


def bench(
    ops: Annotated[
        list[str] | None,
        typer.Argument(
            help="An op's name, its function's, or Op@VERSION.",
            metavar="[OP...]",
            show_default="all",
        ),
    ] = None,
    kernel: Annotated[
        str | None,
        typer.Option(
            help="Another kernel for one op, to check and time beside its back ends.",
            metavar="MODULE:FUNCTION",
            callback=_valid_link,
        ),
    ] = None,
    arrays: Annotated[
        Arrays | None,
        typer.Option(help="What --kernel takes and returns.", show_default="numpy"),
    ] = None,
    style: Annotated[
        Format, typer.Option("--format", help="How to print the results.")
    ] = Format.TEXT,
    specs: Annotated[
        Path | None,
        typer.Option(help="The folder of specs.", metavar="DIR", show_default="specs"),
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(
            help="Where the library was generated.",
            metavar="DIR",
            show_default="generated",
        ),
    ] = None,
) -> None:
    """Check each back end against the reference on large calls, and time it."""
    from ..bench import project, report
    from ..bench.running import Candidate, OpRun, has_passed
    from ..bench.worker import Worker
    from ..spec.loader import load_specs

    if arrays is not None and kernel is None:
        raise typer.BadParameter("it describes --kernel", param_hint="--arrays")
    candidate = Candidate(kernel, str(arrays or Arrays.NUMPY)) if kernel else None
    config = project.as_generated(load_config(specs=specs, out=out))
    chosen = project.choose_ops(load_specs(config.specs), ops or ())
    if candidate and len(chosen) != 1:
        raise typer.BadParameter(
            "name the one op that it is for", param_hint="--kernel"
        )
    rows = []
    with ExitStack() as stack:
        worker = Worker(stack.enter_context(project.import_paths(config)))
        stack.callback(worker.stop)
        show = stack.enter_context(status_line())
        for number, (title, spec) in enumerate(chosen.items(), 1):
            subject = project.subject_of(spec, config)
            run = OpRun(title, spec, subject, candidate, worker)
            for row in run.rows(show, f"[{number}/{len(chosen)}] {title}"):
                rows.append(row)
                if style is Format.TEXT:
                    show("")
                    print("\n".join(report.as_lines(row, run.names)), flush=True)
    print(report.as_json(rows) if style is Format.JSON else f"\n{report.summary(rows)}")
    raise typer.Exit(0 if has_passed(rows, candidate) else 1)
