"""`opwright diff`."""

from collections import Counter
from typing import Annotated

import typer

from ..config import load_config
from ..diagnostics import Position, UserError
from ..reporting import Format, counted, format_report
from .options import FormatOption, TargetsOption

_SIDE = "A folder of specs, a git revision, or REV:path."
_RARE = {"warning": "breaking only without a version", "allowed": "allowed"}


def diff(
    old: Annotated[str, typer.Argument(help=_SIDE, metavar="OLD")],
    new: Annotated[str, typer.Argument(help=_SIDE, metavar="NEW")],
    allow: Annotated[
        list[str] | None,
        typer.Option(
            help="Accept an intended break, such as attr-removed:Conv2D. May be repeated.",
            metavar="RULE:Op",
        ),
    ] = None,
    targets: TargetsOption = None,
    style: FormatOption = Format.TEXT,
) -> None:
    """List the changes between two libraries; exit 1 if any breaks callers."""
    from ..diff import allowing
    from ..diff.sources import compare_sources
    from ..targets.selection import OPERATORS

    try:
        given = dict.fromkeys(allow or (), Position("opwright"))
        config = load_config(targets=targets or None)
        allowances = {**config.allow, **given}
        allowing.check_allowances(allowances)
        operators = {t: OPERATORS[t] for t in config.targets if t in OPERATORS}
        found = compare_sources(old, new, config, operators)
        changes, warnings = allowing.allow(found, allowances)
    except UserError as error:
        if style is Format.TEXT:
            raise
        print(format_report(error.diagnostics, style), end="")
        raise typer.Exit(1) from None
    print(format_report([*changes, *warnings], style), end="")
    counts = Counter[str](change.severity for change in changes)
    if style is Format.TEXT:
        parts = [
            f"{counts['breaking']:,} breaking",
            f"{counts['compatible']:,} compatible",
        ]
        parts += [f"{counts[k]:,} {words}" for k, words in _RARE.items() if counts[k]]
        print(f"{counted(len(changes), 'change')}: {', '.join(parts)}")
    raise typer.Exit(1 if counts["breaking"] else 0)
