"""Resolves an op's docs page."""

from collections.abc import Mapping, Sequence

from opwright_runtime.graph.node import opnum_of
from opwright_runtime.shapes import format_shape

from ..spec.source import Spec
from . import markdown
from .arguments import Arguments
from .docstrings import summary_of
from .literals import literal
from .markdown_text import code, text
from .names import Scope
from .naming import OpNames
from .pages_code import call, diagram, example_entry, hint_of, keyword, unqualified
from .pages_index import PageIndex
from .pages_view import ArgRow, AttrEntry, PageView
from .view import ArgView, AttrView, ExampleView, ModuleView


def resolve_page(
    spec: Spec,
    names: OpNames,
    arguments: Arguments,
    module: ModuleView,
    examples: Sequence[ExampleView],
    deprecated: str | None,
    index: PageIndex,
) -> PageView:
    op, rt, inputs = spec.op, module.rt, arguments.inputs
    passed = [attr for attr in arguments.attrs if attr.name in names.attr_params]
    entries = _attr_entries(arguments.attrs, rt)
    parameters = [
        *(unqualified(arg.parameter, rt) for arg in inputs),
        "*",
        *(keyword(attr.python_name, attr, rt) for attr in passed),
        f"attrs: {names.node_class}.Attrs | None = None",
    ]
    node_parameters = [
        "graph",
        *(f"{arg.field}={'()' if arg.is_list else 'None'}" for arg in inputs),
        "*",
        *(attr.field if attr.required else f"{attr.field}=..." for attr in passed),
        "attrs=None",
        "name=None",
    ]
    result = f" -> {unqualified(module.result_hint, rt)}"
    no_pattern = "varies" if op.shape_function else "not stated"
    return PageView(
        title=text(op.name),
        category=index.categories[spec.category],
        versions=index.versions[op.name],
        summary=markdown.line(summary_of(op)),
        summary_cell=markdown.line(summary_of(op), in_table=True),
        description=markdown.blocks(op.description),
        deprecated=markdown.line(deprecated or ""),
        spec_path=code(spec.path, in_table=True),
        kernel_dtypes=_kernel_dtypes(arguments) if op.kernel else "",
        signature=call(f"def {names.function}", parameters, result),
        diagram=diagram(names.node_class, inputs, passed, arguments.outputs),
        inputs=[_row(arg, entries, no_pattern) for arg in inputs],
        outputs=[_row(arg, entries, no_pattern) for arg in arguments.outputs],
        inferred=[e for name, e in entries.items() if name not in names.attr_params],
        required=[entries[attr.name] for attr in passed if attr.required],
        optional=[entries[attr.name] for attr in passed if not attr.required],
        node_signature=call(names.node_class, node_parameters),
        opcode=code(module.opcode, in_table=True),
        opnum=opnum_of(op.name),
        examples=[example_entry(e, markdown.blocks(e.doc)) for e in examples],
    )


def _row(arg: ArgView, attrs: Mapping[str, AttrEntry], no_pattern: str) -> ArgRow:
    def mention(name: str) -> str:
        attr = attrs.get(name)
        return f"[{attr.name}](#{attr.anchor})" if attr else code(name)

    dtype = mention(arg.dtype)
    if arg.is_list:
        dtype = f"list of {f'{mention(arg.count)} × ' if arg.count else ''}{dtype}"
    notes = [", by reference" if arg.ref else "", ", optional" if arg.optional else ""]
    shape = no_pattern if arg.shape is None else code(format_shape(arg.shape), True)
    return ArgRow(
        code(arg.python_name), dtype + "".join(notes), shape, markdown.cell(arg.doc)
    )


def _attr_entries(attrs: Sequence[AttrView], rt: str) -> dict[str, AttrEntry]:
    anchors = Scope()
    entries = {}
    for attr in attrs:
        default = "" if attr.required else literal(attr.default, "np")
        hint = hint_of(attr, rt, stored=bool(attr.setter)) if attr.hint else attr.type
        slug = "".join(c if c.isalnum() else "_" for c in attr.python_name.lower())
        allowed = _allowed(attr)
        is_in_hint = attr.minimum is None and attr.item_type in ("int", "string")
        entries[attr.name] = AttrEntry(
            name=code(attr.attrs_field or attr.python_name, in_table=True),
            anchor=anchors.claim(f"attr-{slug}"),
            hint=code(hint, in_table=True),
            default=default and code(default, in_table=True),
            allowed=allowed,
            default_text=text(default),
            limits=f"Takes {allowed}." if allowed and not is_in_hint else "",
            doc=(markdown.blocks if attr.setter else markdown.cell)(attr.doc),
            setter=attr.setter and code(attr.setter),
            setter_signature=attr.setter
            and call(
                f"def {attr.setter}", [f"value: {hint_of(attr, rt)}"], " -> Attrs"
            ),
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


def _kernel_dtypes(arguments: Arguments) -> str:
    lines = []
    for attr in arguments.attrs:
        if attr.item_type == "dtype":
            handled = attr.choices if attr.kernel_dtypes is None else attr.kernel_dtypes
            listed = "any" if handled is None else _dtypes(handled)
            lines.append(f"{text(attr.python_name)}: {listed}")
    fixed = dict.fromkeys(arg.dtype for arg in (*arguments.inputs, *arguments.outputs))
    return "<br>".join(lines) or _dtypes(list(fixed))
