"""Resolves an op's header."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from ...resolve.view import ArgView, OpView
from ..cpp import comment
from .attrs import attr_fields, has_cpp_type
from .kernels import resolve_kernel
from .names import type_name
from .view import AttrField, HeaderView, KernelView

_LINE_LENGTH = 100
_STANDARD_HEADERS = {
    "complex": "std::complex",
    "cstdint": r"std::u?int\d|INT64_MIN",
    "limits": "std::numeric_limits",
    "optional": "std::optional",
    "string": "std::string",
    "utility": "std::move",
    "vector": "std::vector",
}


def resolve_header(op: OpView, header: str, package: str) -> HeaderView:
    name = type_name(op.class_name)
    attrs, kernel = [*attr_fields(op)], resolve_kernel(op, name)
    return HeaderView(
        header=header,
        includes=[*filter(None, _includes(attrs, kernel))],
        namespace=type_name(package) + ("" if op.is_newest else f"::v{op.since}"),
        name=name,
        doc="\n\n".join(filter(None, _paragraphs(op, kernel is None))),
        attrs=attrs,
        kernel=kernel,
    )


def cpp_doc(text: str, indent: str) -> str:
    """A doc comment, with long lines wrapped."""
    width, lines = _LINE_LENGTH - len(indent) - 4, []
    for line in text.splitlines():
        margin = re.sub(r"\S", " ", re.split(r"(?=[^\s*-])", line, maxsplit=1)[0])
        lines += textwrap.wrap(
            line,
            width,
            subsequent_indent=margin,
            break_long_words=False,
            break_on_hyphens=False,
        ) or [""]
    # The trigraph for a backslash draws a warning even in a comment.
    return comment("\n".join(lines).replace("??/", "?? /"), f"{indent}/// ")


def _includes(attrs: Sequence[AttrField], kernel: KernelView | None) -> list[list[str]]:
    parts = [f"{a.type} {a.initializer} {'std::move' * a.is_moved}" for a in attrs]
    if kernel is not None:
        parts += [*(field.type for field in kernel.fields), *kernel.instances]
    used = " ".join(parts)
    own = ["kernel"] if kernel else []
    if "opwright::Number" in used:
        own.append("number")
    return [
        [f"<{k}>" for k, names in _STANDARD_HEADERS.items() if re.search(names, used)],
        [f'"opwright/{name}.h"' for name in own],
    ]


def _paragraphs(op: OpView, lists_tensors: bool) -> Iterator[str]:
    yield op.summary
    yield op.description
    if op.deprecated is not None:
        yield f"Deprecated. {op.deprecated}".strip()
    for title, args in (("Inputs:", op.inputs), ("Outputs:", op.outputs)):
        if args and lists_tensors:
            yield "\n".join([title, *map(_item, args)])
    if left_out := [attr.python_name for attr in op.attrs if not has_cpp_type(attr)]:
        yield f"C++ has no type for these attrs, so Attrs lacks them: {', '.join(left_out)}."


def _item(arg: ArgView) -> str:
    kind = f"list of {arg.dtype}" if arg.is_list else arg.dtype
    if arg.optional:
        kind += ", optional"
    doc = " ".join(arg.doc.split())
    return f"* {arg.python_name} ({kind}){doc and ': '}{doc}"
