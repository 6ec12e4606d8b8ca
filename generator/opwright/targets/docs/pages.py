"""Resolves an op's docs page."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from opwright_runtime.graph.node import opnum_of
from opwright_runtime.rules.declarations import format_rule

from ...resolve.identifiers import Scope
from ...resolve.view import ArgView, AttrView, OpView
from ..python.literals import literal
from ..python.view import PythonAttr, PythonOp
from . import code_blocks, markdown
from .markdown_text import code, text
from .references import References
from .view import ArgRow, AttrEntry, Link, PageView


def resolve_page(
    op: PythonOp, category: Link, versions: Sequence[Link], references: References
) -> PageView:
    # A list of summaries links to every op already.
    listed = replace(references, up="", links_ops=False)
    entries = _attr_entries(op.all_attrs, references)
    no_pattern = "varies" if op.spec.op.shape_function else "not stated"
    return PageView(
        title=text(op.name),
        category=category,
        versions=versions,
        summary=markdown.line(op.summary, references=references),
        summary_cell=markdown.line(op.summary, True, listed),
        category_cell=markdown.line(op.summary, True, replace(listed, up="../")),
        description=markdown.blocks(op.spec.op.description, references, is_main=True),
        deprecated=markdown.line(op.deprecated or "", references=references),
        spec_path=code(op.spec_path, in_table=True),
        kernel_dtypes=_kernel_dtypes(op) if op.kernel else "",
        signature=code_blocks.function_signature(op),
        diagram=code_blocks.diagram(op),
        inputs=[_row(arg, entries, no_pattern, references) for arg in op.inputs],
        outputs=[_row(arg, entries, no_pattern, references) for arg in op.outputs],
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


def _row(
    arg: ArgView,
    attrs: Mapping[str, AttrEntry],
    no_pattern: str,
    references: References,
) -> ArgRow:
    def mention(name: str) -> str:
        attr = attrs.get(name)
        return f"[{attr.name}](#{attr.anchor})" if attr else code(name)

    dtype = mention(arg.dtype)
    if arg.is_list:
        dtype = f"list of {f'{mention(arg.count)} × ' if arg.count else ''}{dtype}"
    notes = [", by reference" if arg.ref else "", ", optional" if arg.optional else ""]
    shape = no_pattern if arg.shape is None else code(format_rule(arg.shape), True)
    return ArgRow(
        code(arg.python_name),
        dtype + "".join(notes),
        shape,
        markdown.cell(arg.doc, references),
    )


def _attr_entries(
    attrs: Sequence[PythonAttr], references: References
) -> dict[str, AttrEntry]:
    anchors = Scope()
    entries = {}
    for attr in attrs:
        default = "" if attr.required else literal(attr.default, "np")
        hint = code_blocks.hint_of(attr, bool(attr.setter)) if attr.hint else attr.type
        slug = "".join(c if c.isalnum() else "_" for c in attr.python_name.lower())
        allowed = _allowed(attr)
        is_in_hint = attr.minimum is None and attr.item_type in ("int", "string")
        doc = "\n\n".join(filter(None, [attr.doc, attr.when_left_out]))
        entries[attr.name] = AttrEntry(
            name=code(attr.attrs_field or attr.python_name, in_table=True),
            anchor=anchors.claim(f"attr-{slug}"),
            hint=code(hint, in_table=True),
            default=default and code(default, in_table=True),
            allowed=allowed,
            default_text=text(default),
            limits=f"Takes {allowed}." if allowed and not is_in_hint else "",
            doc=(markdown.blocks if attr.setter else markdown.cell)(doc, references),
            setter=attr.setter and code(attr.setter),
            setter_signature=attr.setter and code_blocks.setter_signature(attr),
        )
    return entries


def _allowed(attr: AttrView) -> str:
    parts = []
    if attr.choices is not None and attr.item_type == "dtype":
        parts.append(_dtypes(attr.choices))
    elif attr.choices is not None:
        parts.append(", ".join(code(literal(c, "np"), True) for c in attr.choices))
    if attr.minimum is not None:
        parts.append(f"{attr.minimum} or more{' items' if attr.is_list else ''}")
    return "; ".join(parts)


def _dtypes(names: Sequence[str]) -> str:
    return ", ".join(f"`{name}`" for name in names) or "none"


def _kernel_dtypes(op: OpView) -> str:
    lines = []
    for attr in op.all_attrs:
        if attr.item_type == "dtype":
            handled = attr.choices if attr.kernel_dtypes is None else attr.kernel_dtypes
            listed = "any" if handled is None else _dtypes(handled)
            lines.append(f"{text(attr.python_name)}: {listed}")
    fixed = dict.fromkeys(arg.dtype for arg in (*op.inputs, *op.outputs))
    return "<br>".join(lines) or _dtypes(list(fixed))
