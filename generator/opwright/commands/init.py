"""`opwright init`, and `opwright schema`, which renews a file that it writes."""

from pathlib import Path
from typing import Annotated

import typer

from .options import TargetsOption, valid_package


def init(
    folder: Annotated[Path, typer.Argument(help="Where to write it.", metavar="DIR")],
    package: Annotated[
        str | None,
        typer.Option(
            help="The package's name.",
            metavar="NAME",
            show_default="from DIR",
            callback=valid_package,
        ),
    ] = None,
    standalone: Annotated[
        bool,
        typer.Option("--standalone", help="Make a library that needs numpy alone."),
    ] = False,
    target: TargetsOption = None,
    native: Annotated[
        bool,
        typer.Option("--native", help="Give the op a C++ kernel, which wheels ship."),
    ] = False,
) -> None:
    """Start a new op library, with one example op, that works at once."""
    from ..starter.project import create_project, package_for

    package = package or package_for(folder)
    targets = [*(target or ()), *(["native"] if native else ())]
    for path in create_project(folder, package, standalone, targets):
        print(f"{path}: kept as it was")
    print(f"{folder}: created the op library {package}; see its README.md")


def schema() -> None:
    """Print the JSON Schema of a spec, for editors."""
    from ..spec.schema import json_schema

    print(json_schema(), end="")
