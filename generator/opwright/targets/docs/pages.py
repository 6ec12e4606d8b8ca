"""Resolves an op's docs page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from opwright_runtime.graph.node import opnum_of

from ...config import FRAMEWORKS
from ...resolve.view import OpView
from ..python.view import PythonOp
from . import code_blocks, markdown
from .markdown_text import code, text
from .references import Index, References
from .tables import Tables, backends, gradients, kernel_dtypes
from .view import History, Link, PageView


def listed_fields(op: OpView, history: History | None, index: Index) -> dict[str, Any]:
    """Those fields of its page that the lists of ops show."""
    # A list of summaries links to every op already.
    listed = References(index, op, up="", links_ops=False)
    span = f" ({history.span})" if history and not history.is_last else ""
    return {
        "name": text(op.name),
        "title": text(op.name) + span,
        "summary_cell": markdown.line(op.summary, True, listed),
        "category_cell": markdown.line(op.summary, True, replace(listed, up="../")),
        "kernel_dtypes": kernel_dtypes(op) if op.kernel else "",
        "backends": backends(op),
        "gradients": gradients(op),
    }


def resolve_page(
    op: PythonOp,
    listed: Mapping[str, Any],
    category: Link,
    versions: Sequence[Link],
    history: History | None,
    references: References,
) -> PageView:
    tables = Tables(op, references)
    entries = tables.attrs
    return PageView(
        **listed,
        category=category,
        versions=versions,
        history=history,
        summary=markdown.line(op.summary, references=references),
        description=markdown.blocks(op.spec.op.description, references, is_main=True),
        deprecated=markdown.line(op.deprecated or "", references=references),
        spec_path=code(op.spec_path, in_table=True),
        signature=code_blocks.function_signature(op),
        diagram=code_blocks.diagram(op),
        inputs=[*map(tables.arg, op.inputs)],
        outputs=[*map(tables.arg, op.outputs)],
        conditions=tables.conditions(),
        names=tables.names(),
        differentiable=tables.differentiable(),
        changed_inputs=tables.changed_inputs(),
        independent=[code(name, in_table=True) for name in op.independent],
        kernel_framework=FRAMEWORKS.get(op.arrays, ""),
        inferred=[entries[attr.name] for attr in op.inferred_attrs],
        required=[entries[attr.name] for attr in op.attrs if attr.required],
        optional=[entries[attr.name] for attr in op.optional_attrs],
        node_signature=code_blocks.node_signature(op),
        opcode=code(op.module.opcode, in_table=True),
        opnum=opnum_of(op.name),
        examples=[
            code_blocks.example_entry(e, markdown.blocks(e.doc, references))
            for e in op.examples
        ],
    )
