"""Parses a spec's text, and writes its blocks out again in a safe form."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from ...prose.parser import make_parser
from .markdown_inline import Inline, is_inert
from .markdown_text import BREAK, code, fence, start_of_line, text
from .references import References

_LANGUAGE = re.compile(r"[\w+#-]+(?!\S)")
# GitHub runs these, and they can hold links and images of their own.
_LIVE_LANGUAGES = ("mermaid", "geojson", "topojson", "stl")
_ALERT = re.compile(
    r"\\\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\\\](?: |<br>|\n\n)", re.I
)
_ALIGNMENTS = {"left": ":--", "center": ":-:", "right": "--:"}
_STARTS_A_BLOCK = re.compile(r"\n(?![\w\\$({&])|\n\d+[.)]|\n___")
# Below the headings of the page itself.
_HEADING_OFFSET = 3

_PARSER = make_parser()


def write_blocks(source: str, references: References, footnotes: str) -> str:
    writer = _Writer(source, Inline(references, footnotes=footnotes))
    return writer.blocks(writer.root)


def write_cell(source: str, references: References) -> str:
    writer = _Writer(source, Inline(references, in_table=True))
    return BREAK.join(filter(None, writer.cell_lines(writer.root)))


def write_line(source: str, references: References, in_table: bool) -> str:
    tokens = _PARSER.parseInline(source)[0].children or []
    return Inline(references, in_table).write(tokens)


class _Writer:
    def __init__(self, source: str, inline: Inline) -> None:
        tokens = _PARSER.parse(source)
        self._inline = inline
        self._labels: set[Any] = set()
        """Those of the footnotes and link definitions that the text uses."""
        # Emphasis can nest without limit, so inline tokens stay out of the tree.
        for token in tokens:
            self._labels.update(
                child.meta.get("label") for child in token.children or ()
            )
            token.meta = {**token.meta, "inline": token.children}
            token.children = None
        self.root = SyntaxTreeNode(tokens)
        for node in self.root.walk():
            node.parent = None  # a run collects no cycles, so these would pile up

    def blocks(self, parent: SyntaxTreeNode, gap: str = "\n\n") -> str:
        return gap.join(filter(None, map(self._block, parent.children)))

    def _block(self, node: SyntaxTreeNode) -> str:
        match node.type:
            case "paragraph":
                return start_of_line(self._content(node))
            case "heading":
                level = min(int(node.tag[1]) + _HEADING_OFFSET, 6)
                return f"{'#' * level} {self._content(node)}"
            case "fence" | "code_block":
                return fence(node.content, _language(node))
            case "math_block":
                if is_inert(node.content) and not _STARTS_A_BLOCK.search(
                    f"{node.content}$"
                ):
                    return f"$${node.content}$$"
                return fence(node.content.strip(), "math")
            case "blockquote":
                body = self.blocks(node)
                if alert := _ALERT.match(body):
                    body = (
                        f"[!{alert[1].upper()}]\n{start_of_line(body[alert.end() :])}"
                    )
                return _indent(body, "> ", "> ")
            case "bullet_list" | "ordered_list":
                return self._list(node)
            case "table":
                head, *body_rows = self._rows(node)
                rows = [head, _alignments(node), *body_rows]
                return "\n".join(f"| {' | '.join(row)} |" for row in rows)
            case "footnote_reference":
                label = node.meta["label"]
                if label not in self._labels:  # it would not be shown
                    return f"{text(f'[{label}]')}\n\n{self.blocks(node)}"
                return _indent(
                    self.blocks(node), f"{self._inline.footnote(label)}: ", "    "
                )
            case "definition":
                return self._unused_definition(node)
            case _:
                return "___"

    def _unused_definition(self, node: SyntaxTreeNode) -> str:
        """A line such as `[1]: Smith`, which Markdown would drop."""
        meta = node.meta
        if meta["id"] in self._labels:
            return ""
        plain = f"[{meta['label']}]: {_PARSER.normalizeLinkText(meta['url'])} {meta['title']}"
        return self._inline.write([Token("text", "", 0, content=plain)])

    def _list(self, node: SyntaxTreeNode) -> str:
        is_tight = all(
            [child.type for child in item.children]
            in (["paragraph"], ["paragraph", "bullet_list"], ["paragraph", "fence"])
            and item.children[0].hidden
            for item in node.children
        )
        gap = "\n" if is_tight else "\n\n"
        return gap.join(
            _indent(self.blocks(item, gap), _marker(item), " " * len(_marker(item)))
            for item in node.children
        )

    def _rows(self, table: SyntaxTreeNode) -> list[list[str]]:
        rows = (row for part in table.children for row in part.children)
        return [[self._content(item, True) for item in row.children] for row in rows]

    def cell_lines(self, node: SyntaxTreeNode) -> Iterator[str]:
        is_code = node.type in ("fence", "code_block")
        if node.type in ("paragraph", "heading"):
            yield self._content(node)
        elif node.type == "math_block" or (is_code and _language(node) == "math"):
            yield self._inline.maths(node.content, "$")
        elif is_code:
            lines = filter(str.strip, node.content.split("\n"))
            yield from (code(line, in_table=True) for line in lines)
        elif node.type == "table":
            yield from (" · ".join(row) for row in self._rows(node))
        elif node.type == "definition":
            yield self._unused_definition(node)
        else:
            inner = [line for child in node.children for line in self.cell_lines(child)]
            if inner and node.type == "list_item":
                inner[0] = (_marker(node) if node.info else "• ") + inner[0]
            elif inner and node.type == "footnote_reference":
                inner[0] = f"{self._inline.footnote(node.meta['label'])} {inner[0]}"
            yield from inner

    def _content(self, node: SyntaxTreeNode, in_table: bool = False) -> str:
        inline = replace(self._inline, in_table=True) if in_table else self._inline
        return inline.write(node.children[0].meta["inline"] or [])


def _language(node: SyntaxTreeNode) -> str:
    found = _LANGUAGE.match(node.info.strip())
    if found and found[0].lower() not in _LIVE_LANGUAGES:
        return found[0]
    return "pycon" if node.content.lstrip().startswith(">>>") else "text"


def _alignments(table: SyntaxTreeNode) -> list[str]:
    styles = (
        str(cell.attrs.get("style")) for cell in table.children[0].children[0].children
    )
    return [_ALIGNMENTS.get(style.partition(":")[2], "---") for style in styles]


def _marker(item: SyntaxTreeNode) -> str:
    return f"{item.info}{item.markup} "


def _indent(block: str, first: str, rest: str) -> str:
    lines = enumerate(block.split("\n"))
    return "\n".join(f"{rest if i else first}{line}".rstrip() for i, line in lines)
