"""`opwright graph show`, `graph optimize` and `graph run`.

Only the functions import what needs the bundled library, so that the generator runs
without it.
"""

import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, TypeAlias

import typer

from ..diagnostics import Diagnostic, Position, UserError

app = typer.Typer(
    help="Work on a TensorFlow graph file or SavedModel.", no_args_is_help=True
)

FileArgument: TypeAlias = Annotated[
    Path,
    typer.Argument(help="A binary or text GraphDef, or a SavedModel.", metavar="FILE"),
]
SignatureOption: TypeAlias = Annotated[
    str | None,
    typer.Option(
        metavar="NAME",
        help="A SavedModel's signature, whose keys then name inputs and outputs.",
        show_default="the only one, or serving_default",
    ),
]
TagOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option(
        "--tag",
        metavar="TAG",
        help="A tag of the graph to use, if a SavedModel has several.",
    ),
]
DialectOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option(metavar="PACKAGE", help="A generated package of further ops."),
]
OutputOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME", help="A tensor to compute.", show_default="the likely outputs"
    ),
]
FeedOption: TypeAlias = Annotated[
    list[str] | None,
    typer.Option(
        metavar="[NAME=]FILE",
        help="An input's value from a .npy file, or several by name from a .npz file.",
    ),
]


@app.command()
def show(
    file: FileArgument,
    svg: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw the graph to this file.")
    ] = None,
    dialect: DialectOption = None,
    signature: SignatureOption = None,
    tag: TagOption = None,
) -> None:
    """Print a graph's inputs, likely outputs, ops and parameters."""
    with _reporting(file):
        from .graph_files import load_graph, refuse_overwrite
        from .graph_show import draw, print_summary

        refuse_overwrite(svg, file)
        graph = load_graph(file, dialect or [], signature, tag)
        print_summary(graph)
        if svg is not None:
            draw(graph, svg)


@app.command()
def optimize(
    file: FileArgument,
    out: Annotated[
        Path, typer.Option(metavar="FILE", help="Where to save the new graph.")
    ],
    inputs: Annotated[
        list[str] | None,
        typer.Option("--input", metavar="NAME", help="A tensor that runs will feed."),
    ] = None,
    output: OutputOption = None,
    verify: Annotated[
        bool,
        typer.Option("--verify", help="Run both graphs, and save only if they agree."),
    ] = False,
    feed: FeedOption = None,
    dialect: DialectOption = None,
    signature: SignatureOption = None,
    tag: TagOption = None,
) -> None:
    """Simplify a graph for inference."""
    if feed and not verify:
        raise typer.BadParameter("it is only used with --verify", param_hint="--feed")
    with _reporting(file):
        from .graph_files import load_graph, protect_saved_model
        from .graph_optimize import optimize_graph

        graph = load_graph(file, dialect or [], signature, tag)
        protect_saved_model(out, file)
        feeds = (feed or []) if verify else None
        optimize_graph(graph, file, out, inputs or [], output or [], feeds)


@app.command()
def run(
    file: FileArgument,
    feed: FeedOption = None,
    output: OutputOption = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the results to this .npz file."),
    ] = None,
    profile: Annotated[
        bool, typer.Option("--profile", help="Print the time that each op takes.")
    ] = False,
    dialect: DialectOption = None,
    signature: SignatureOption = None,
    tag: TagOption = None,
) -> None:
    """Run a graph on arrays from files."""
    with _reporting(file):
        from .graph_files import load_graph, refuse_overwrite
        from .graph_run import run_graph

        refuse_overwrite(out, file)
        graph = load_graph(file, dialect or [], signature, tag)
        run_graph(graph, file, feed or [], output or [], out, profile)


@contextmanager
def _reporting(file: Path) -> Iterator[None]:
    """Turn the runtime's errors and warnings into diagnostics."""
    from opwright_graphdef import MalformedFileError
    from opwright_runtime.errors import OpError

    def warn(message: Warning | str, *details: object, **more: object) -> None:
        warning = Diagnostic(Position(str(file)), "graph-file", str(message), "warning")
        print(warning, file=sys.stderr)

    try:
        with warnings.catch_warnings():
            warnings.showwarning = warn
            yield
    except MalformedFileError as error:
        where = Position(str(error.path), error.line or 1, error.column or 1)
        raise UserError.at(where, "graph-file", error.reason) from None
    except OSError as error:
        raise UserError.from_os_error(error) from None
    except OpError as error:
        message = str(error).removeprefix(f"{file}: ")
        raise UserError.at(file, "graph", message) from None
    except ModuleNotFoundError as error:
        if error.name != "opwright_tf":
            raise
        message = "the bundled library is missing; run `opwright generate`"
        raise UserError.at(file, "graph", message) from None
