"""The arguments that several commands share."""

from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from ..config import TARGETS, package_problem, targets_problem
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


def _valid_targets(names: list[str] | None) -> list[str]:
    if names and (problem := targets_problem(names)):
        raise typer.BadParameter(problem)
    return names or []  # typer 0.16 fails on None, and makes None of this


TargetsOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option(
        "--target",
        help="Add the ops for a framework, or C++ headers and entry points.",
        metavar=f"[{'|'.join(TARGETS)}]",
        show_default=False,
        callback=_valid_targets,
    ),
]
