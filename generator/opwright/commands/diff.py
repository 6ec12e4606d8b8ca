"""`opwright diff`."""

from typing import Annotated

import typer

from ..diagnostics import UserError
from ..reporting import Format, counted, format_report
from .options import FormatOption

_SIDE = "A folder of specs, a git revision, or REV:path."


def diff(
    old: Annotated[str, typer.Argument(help=_SIDE, metavar="OLD")],
    new: Annotated[str, typer.Argument(help=_SIDE, metavar="NEW")],
    style: FormatOption = Format.TEXT,
) -> None:
    """List the changes between two libraries; exit 1 if any breaks callers."""
    from ..diff.sources import compare_sources

    try:
        changes = compare_sources(old, new)
    except UserError as error:
        if style is Format.TEXT:
            raise
        print(format_report(error.diagnostics, style), end="")
        raise typer.Exit(1) from None
    print(format_report(changes, style), end="")
    breaking = sum(change.severity == "breaking" for change in changes)
    if style is Format.TEXT:
        total, compatible = counted(len(changes), "change"), len(changes) - breaking
        print(f"{total}: {breaking:,} breaking, {compatible:,} compatible")
    raise typer.Exit(1 if breaking else 0)
