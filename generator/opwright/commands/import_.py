"""`opwright import`."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeAlias

import typer

from ..diagnostics import UserError
from ..reporting import Format, counted, format_report

if TYPE_CHECKING:
    from ..importers.draft import Registry

app = typer.Typer(no_args_is_help=True, help="Write specs from an existing registry.")

_Out: TypeAlias = Annotated[
    Path, typer.Option(help="The folder to write specs to.", metavar="SPECS")
]
_Only: TypeAlias = Annotated[
    list[str] | None,
    typer.Option(
        help="Only ops whose names match, such as 'Conv*'. May be repeated.",
        metavar="PATTERN",
    ),
]
_Force: TypeAlias = Annotated[
    bool, typer.Option("--force", help="Overwrite specs that differ.")
]


@app.command()
def tf(
    file: Annotated[
        Path, typer.Argument(help="An OpList, text or binary.", metavar="FILE")
    ],
    out: _Out,
    api_def: Annotated[
        list[Path] | None,
        typer.Option(
            help="ApiDef files with descriptions and renames. Of several, the last wins.",
            metavar="DIR",
        ),
    ] = None,
    only: _Only = None,
    force: _Force = False,
) -> None:
    """Import TensorFlow's op definitions. Needs no TensorFlow."""
    from ..importers.tensorflow import read_registry

    _store(read_registry(file, api_def or [], only or []), out, force)


@app.command()
def onnx(
    out: _Out,
    opset: Annotated[
        int | None,
        typer.Option(help="The opset's version.", metavar="N", show_default="newest"),
    ] = None,
    domain: Annotated[
        str, typer.Option(help="The operators' domain.", metavar="D")
    ] = "ai.onnx",
    every_opset: Annotated[
        bool,
        typer.Option(
            "--every-opset", help="Write each op's earlier schemas too, as versions."
        ),
    ] = False,
    kernels: Annotated[
        bool,
        typer.Option("--kernels", help="Link each op to onnxruntime, so that it runs."),
    ] = False,
    only: _Only = None,
    force: _Force = False,
) -> None:
    """Import the schemas of the installed onnx package."""
    try:
        from ..importers.onnx import read_registry
    except ModuleNotFoundError as error:
        raise _missing_extra(error, "onnx") from None

    registry = read_registry(
        domain, opset, only or [], every_opset=every_opset, kernels=kernels
    )
    _store(registry, out, force)


@app.command()
def torch(
    namespace: Annotated[
        str,
        typer.Argument(help="As in torch.ops.NAMESPACE.", metavar="NAMESPACE"),
    ],
    out: _Out,
    module: Annotated[
        list[str] | None,
        typer.Option(
            "--module",
            help="A module that registers the operators when imported. May be repeated.",
            metavar="MODULE",
        ),
    ] = None,
    only: _Only = None,
    force: _Force = False,
) -> None:
    """Import the operators that are registered with PyTorch."""
    try:
        from ..importers.torch import read_registry
    except ModuleNotFoundError as error:
        raise _missing_extra(error, "torch") from None

    sys.path.append(str(Path.cwd()))
    _store(read_registry(namespace, module or [], only or []), out, force)


def _missing_extra(error: ModuleNotFoundError, extra: str) -> UserError:
    message = f"{error}; install it with: pip install 'opwright[{extra}]'"
    return UserError.at("opwright", "missing-extra", message)


def _store(registry: "Registry", out: Path, force: bool) -> None:
    from ..importers.storing import store

    outcome = store(registry, out, force)
    print(format_report(outcome.warnings, Format.TEXT), end="", file=sys.stderr)
    counts = f"{outcome.written:,} written, {outcome.unchanged:,} unchanged"
    if outcome.kept:
        counts += f", {outcome.kept:,} skipped (--force overwrites)"
    names = {draft.name for draft in registry.drafts}
    total = counted(len(names), "op")
    if len(names) < len(registry.drafts):
        total += f" in {counted(len(registry.drafts), 'spec')}"
    print(f"{out}: {total}, {counts}")
