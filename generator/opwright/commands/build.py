"""`opwright build`."""

import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..config import Config, load_config
from ..diagnostics import Diagnostic, Position, UserError
from ..write.manifest import OUTPUT


def build(
    out: Annotated[
        Path | None,
        typer.Option(
            help="The output folder of a `generate`.",
            metavar="DIR",
            show_default="generated",
        ),
    ] = None,
    sanitize: Annotated[
        bool,
        typer.Option(
            "--sanitize", help="Catch bad memory use and undefined behaviour."
        ),
    ] = False,
) -> None:
    """Compile the native back ends, for the generated package to use."""
    from ..compiling import compile_library

    config = load_config(out=out)
    _require_entry_points(config.out)
    if out is None:
        _warn_if_behind(config)
    binary, environment = compile_library(config.root, config.out, sanitize)
    print(f"{binary}: built")
    if environment:
        print(f"to test it, run: {environment} pytest --capture=sys")


def _require_entry_points(out: Path) -> None:
    if "native" not in OUTPUT.settings(out).get("targets", ()):
        message = (
            "this holds no output of the native target; put "
            '"native" among the targets in [tool.opwright], and run `opwright generate`'
        )
    elif not (out / "native/CMakeLists.txt").is_file():
        message = (
            "there is nothing to compile; give a spec a back end such as "
            "`cpp: {native: kernels/my_op.h}`, and run `opwright generate`"
        )
    else:
        return
    raise UserError.at(out, "nothing-to-build", message)


def _warn_if_behind(config: Config) -> None:
    from .. import pipeline

    # The command line of that run may have overridden the project's settings.
    recorded = config.as_recorded(OUTPUT.settings(config.out))
    with suppress(UserError):  # which is for `generate` to report
        if recorded is not None:
            recorded = replace(recorded, formatter="none")
            plan = pipeline.generate(recorded, write=False, warn=False)
            if any(path.startswith("native/") for path in (*plan.create, *plan.update)):
                message = "this is behind the specs; run `opwright generate` first"
                where = Position(str(config.out / "native"))
                warning = Diagnostic(where, "outdated-output", message, "warning")
                print(warning, file=sys.stderr)
