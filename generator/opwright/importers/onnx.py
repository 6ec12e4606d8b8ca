"""Makes specs of the installed onnx package's schemas."""

from collections.abc import Sequence
from operator import attrgetter

import onnx
from onnx import defs

from opwright_kernels.onnx.links import DEFAULT_DOMAIN, link_to

from ..diagnostics import Diagnostic, Position, UserError, suggest
from .draft import Draft, Registry, said, select
from .onnx_schemas import Converter

_SOURCE = "onnx"


def read_registry(
    domain: str,
    opset: int | None,
    only: Sequence[str],
    *,
    every_opset: bool = False,
    kernels: bool = False,
) -> Registry:
    """Each op's newest schema at or below `opset`, or all its schemas up to there."""
    domain = domain or DEFAULT_DOMAIN
    history, opset = history_of(domain, opset)
    newest = {schema.name: schema for schema in history}
    names = set(select(newest, only, _SOURCE))
    drafts = []
    for schema in sorted(
        history if every_opset else newest.values(), key=attrgetter("name")
    ):
        if schema.name not in names:
            continue
        since = schema.since_version
        origin = _origin(domain, since if every_opset else opset, since)
        draft = Converter(schema).draft(origin)
        if every_opset:
            draft.document["since"] = since
        if kernels:
            _link(draft, schema)
        drafts.append(draft)
    message = (
        "ONNX's shape inference and function bodies are code, which specs can't hold; "
        "metadata.function marks the ops that have a body"
    )
    warning = Diagnostic(Position(_SOURCE), "not-imported", message, "warning")
    return Registry(_SOURCE, drafts, [warning])


def history_of(domain: str, opset: int | None) -> tuple[list[defs.OpSchema], int]:
    """The domain's schemas up to the opset, oldest first, and the opset's number."""
    domains: dict[str, list[defs.OpSchema]] = {}
    for schema in defs.get_all_schemas_with_history():
        domains.setdefault(schema.domain or DEFAULT_DOMAIN, []).append(schema)
    if domain not in domains:
        hint = suggest(domain, domains) or f"; there are {', '.join(sorted(domains))}"
        message = f"onnx {onnx.__version__} has no domain {domain!r}{hint}"
        raise UserError.at(_SOURCE, "unknown-domain", message)
    history = sorted(domains[domain], key=lambda schema: schema.since_version)
    first, last = history[0].since_version, history[-1].since_version
    if domain == DEFAULT_DOMAIN:
        last = max(last, defs.onnx_opset_version())
    opset = last if opset is None else opset
    if not first <= opset <= last:
        has = f"onnx {onnx.__version__} has opsets {first} to {last} of {domain}"
        raise UserError.at(_SOURCE, "unknown-opset", f"{has}, not {opset}")
    return [schema for schema in history if schema.since_version <= opset], opset


def _origin(domain: str, opset: int, since: int) -> str:
    unchanged = f", unchanged since opset {since}" if since < opset else ""
    return f"From opset {opset} of ONNX's domain `{domain}`{unchanged}."


def _link(draft: Draft, schema: defs.OpSchema) -> None:
    draft.document |= said(
        kernel=link_to(schema),
        # Or a graph's passes would fold and merge the ops that draw at random.
        stateful="seed" in schema.attributes,
        # ONNX's reference computes in its inputs' dtype, so a float16 square overflows.
        tests={"skip": ["narrow_floats"]},
    )
