"""Makes specs of an OpList file, and of the ApiDef files that go with it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import opwright_graphdef as graphdef
from opwright_graphdef import Message
from opwright_runtime.errors import OpError

from ..diagnostics import Diagnostic, Position, UserError
from ..reporting import counted
from .api_defs import apply_api_defs, find_api_defs, read_api_defs
from .draft import Registry, select
from .op_defs import draft_op
from .prose import TENSORFLOW, translate_draft

_NAMES_SHOWN = 5


def read_registry(
    file: Path, api_folders: Sequence[Path], only: Sequence[str]
) -> Registry:
    problems: list[Diagnostic] = []
    ops: Sequence[Message] = []
    with _reporting(file, problems):
        ops = graphdef.read_message(file, graphdef.OpList).op
        if not ops:
            raise UserError.at(file, "no-ops", "the file holds no op")
    if problems:
        raise UserError(problems)
    by_name = {op.name: op for op in ops}
    apis, warnings = _read_apis(api_folders, by_name, problems)
    counts = Counter(op.name for op in ops)
    drafts = []
    for name in select(by_name, only, str(file)):
        if counts[name] > 1:
            message = f"op {name!r} is defined {counts[name]} times"
            problems.append(Diagnostic(Position(str(file)), "duplicate-op", message))
        try:
            drafts.append(draft_op(by_name[name]))
        except OpError as error:
            message = f"op {name!r} makes no valid spec: {error}"
            problems.append(Diagnostic(Position(str(file)), "bad-op", message))
            continue
        if name in apis:
            apply_api_defs(drafts[-1], apis[name])
        translate_draft(drafts[-1], TENSORFLOW)
    if problems:
        raise UserError(problems)
    return Registry(str(file), drafts, warnings)


def _read_apis(
    folders: Sequence[Path], ops: dict[str, Message], problems: list[Diagnostic]
) -> tuple[dict[str, list[Message]], list[Diagnostic]]:
    apis: dict[str, list[Message]] = {}
    warnings = []
    for folder in folders:
        found = []
        for path in find_api_defs(folder):
            with _reporting(path, problems):
                found += read_api_defs(path)
        for api in found:
            apis.setdefault(api.graph_op_name, []).append(api)
        if unused := sorted({api.graph_op_name for api in found} - ops.keys()):
            names = ", ".join(map(repr, unused[:_NAMES_SHOWN]))
            more = ", ..." if len(unused) > _NAMES_SHOWN else ""
            lacks = f"the OpList lacks {counted(len(unused), 'op')} with an ApiDef"
            position, message = Position(str(folder)), f"{lacks}: {names}{more}"
            warnings.append(Diagnostic(position, "not-imported", message, "warning"))
    return apis, warnings


@contextmanager
def _reporting(path: Path, problems: list[Diagnostic]) -> Iterator[None]:
    try:
        yield
    except graphdef.MalformedFileError as error:
        position = Position(str(path), error.line or 1, error.column or 1)
        problems.append(Diagnostic(position, "bad-file", error.reason))
    except OpError as error:
        message = str(error).removeprefix(f"{path}: ")
        problems.append(Diagnostic(Position(str(path)), "unreadable", message))
