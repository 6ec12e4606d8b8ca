"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from ..config import package_problem
from ..reporting import Format

SpecsArgument: TypeAlias = Annotated[
    Path | None,
    typer.Argument(
        help="The folder of specs.", metavar="[SPECS]", show_default="specs"
    ),
]
FormatOption: TypeAlias = Annotated[
    Format, typer.Option("--format", help="How to print the findings.")
]


def valid_package(name: str | None) -> str | None:
    if name is not None and (problem := package_problem(name)):
        raise typer.BadParameter(problem)
    return name
