"""`opwright generate`."""

from contextlib import suppress
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..config import Config, load_config
from ..diagnostics import UserError
from ..reporting import counted
from ..spec.memory import Memory
from .options import SpecsArgument, TargetsOption, valid_package


class Formatter(StrEnum):
    BLACK = "black"
    RUFF = "ruff"
    NONE = "none"


def generate(
    specs: SpecsArgument = None,
    out: Annotated[
        Path | None,
        typer.Option(help="Where to write.", metavar="DIR", show_default="generated"),
    ] = None,
    package: Annotated[
        str | None,
        typer.Option(
            help="The package's name.",
            metavar="NAME",
            show_default="ops",
            callback=valid_package,
        ),
    ] = None,
    templates: Annotated[
        Path | None,
        typer.Option(help="Templates that override or add targets.", metavar="DIR"),
    ] = None,
    formatter: Annotated[
        Formatter | None,
        typer.Option(help="What formats the Python files.", show_default="black"),
    ] = None,
    standalone: Annotated[
        bool | None,
        typer.Option(
            help="Copy the runtime into the package, so that it needs numpy alone.",
            show_default=False,
        ),
    ] = None,
    target: TargetsOption = None,
    check: Annotated[
        bool,
        typer.Option(
            "--check", help="Write nothing; exit 1 if the output is outdated."
        ),
    ] = False,
    watch: Annotated[
        bool,
        typer.Option("--watch", help="Generate again on each change, until Ctrl-C."),
    ] = False,
) -> None:
    """Write the package, its docs and its tests from the specs."""
    load = partial(
        load_config,
        specs=specs,
        out=out,
        package=package,
        templates=templates,
        formatter=formatter,
        standalone=standalone,
        targets=target or None,
    )
    if not watch:
        _run(load(), check)
        return
    from .. import watching

    with suppress(KeyboardInterrupt):
        watching.watch(load, partial(_run, check=check, memory=Memory()))


def _run(config: Config, check: bool, memory: Memory | None = None) -> None:
    from .. import pipeline

    plan = pipeline.generate(config, write=not check, memory=memory)
    if check and not plan.is_empty:
        raise UserError(plan.differences())
    written = len(plan.create) + len(plan.update)
    changes = f"{written:,} written, {len(plan.remove):,} removed"
    total = counted(len(plan.wanted), "file")
    print(f"{config.out}: {total}, {'up to date' if plan.is_empty else changes}")
