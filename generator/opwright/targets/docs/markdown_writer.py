"""Parses Markdown as GitHub does, but without HTML, and writes it out in a safe form."""

import re
from collections.abc import Iterator, Sequence

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode

from .markdown_text import code, fence, start_of_line, text

_SCHEME = re.compile(r"([^/?#]*):")
_SAFE_SCHEMES = ("http", "https", "mailto")
_BARE_URL = re.compile(r"(\bhttps?://[\w./~%+=?#@:&-]*[\w/=])", re.ASCII)
_LANGUAGE = re.compile(r"[\w+#-]+(?!\S)")
# GitHub runs these, and they can hold links and images of their own.
_LIVE_LANGUAGES = ("mermaid", "geojson", "topojson", "stl")
_BREAK = "<br>"
# Below the headings of the page itself.
_HEADING_OFFSET = 3


class _Parser(MarkdownIt):
    def validateLink(self, url: str) -> bool:
        """A link that is refused stays in the text as it was written."""
        scheme = _SCHEME.match(url)
        return scheme is None or scheme[1].lower() in _SAFE_SCHEMES


_PARSER = _Parser("js-default")


def write_blocks(source: str) -> str:
    return _blocks(SyntaxTreeNode(_parse(source)))


def write_cell(source: str) -> str:
    return _BREAK.join(filter(None, _cell_lines(SyntaxTreeNode(_parse(source)))))


def write_line(source: str, in_table: bool) -> str:
    return _inline(_PARSER.parseInline(source)[0].children or [], in_table)


def _parse(source: str) -> list[Token]:
    tokens = _PARSER.parse(source)
    # Emphasis can nest without limit, so inline tokens stay out of the tree.
    for token in tokens:
        token.meta["inline"], token.children = token.children, None
    return tokens


def _blocks(parent: SyntaxTreeNode, gap: str = "\n\n") -> str:
    return gap.join(filter(None, map(_block, parent.children)))


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "paragraph":
            return start_of_line(_content(node))
        case "heading":
            return (
                f"{'#' * min(int(node.tag[1]) + _HEADING_OFFSET, 6)} {_content(node)}"
            )
        case "fence" | "code_block":
            found = _LANGUAGE.match(node.info.strip())
            is_inert = found and found[0].lower() not in _LIVE_LANGUAGES
            return fence(node.content, found[0] if found and is_inert else "text")
        case "blockquote":
            return _indent(_blocks(node), "> ", "> ")
        case "bullet_list" | "ordered_list":
            return _list(node)
        case "table":
            head, *body = _rows(node)
            rows = [head, ["---"] * len(head), *body]
            return "\n".join(f"| {' | '.join(row)} |" for row in rows)
        case _:
            return "___"


def _list(node: SyntaxTreeNode) -> str:
    is_tight = all(
        [child.type for child in item.children]
        in (["paragraph"], ["paragraph", "bullet_list"])
        and item.children[0].hidden
        for item in node.children
    )
    gap = "\n" if is_tight else "\n\n"
    return gap.join(
        _indent(_blocks(item, gap), _marker(item), " " * len(_marker(item)))
        for item in node.children
    )


def _marker(item: SyntaxTreeNode) -> str:
    return f"{item.info}{item.markup} "


def _indent(block: str, first: str, rest: str) -> str:
    lines = enumerate(block.split("\n"))
    return "\n".join(f"{rest if i else first}{line}".rstrip() for i, line in lines)


def _rows(table: SyntaxTreeNode) -> list[list[str]]:
    rows = (row for part in table.children for row in part.children)
    return [[_content(item, in_table=True) for item in row.children] for row in rows]


def _cell_lines(node: SyntaxTreeNode) -> Iterator[str]:
    if node.type in ("paragraph", "heading"):
        yield _content(node, in_table=True)
    elif node.type in ("fence", "code_block"):
        lines = filter(str.strip, node.content.split("\n"))
        yield from (code(line, in_table=True) for line in lines)
    elif node.type == "table":
        yield from (" · ".join(row) for row in _rows(node))
    else:
        inner = [line for child in node.children for line in _cell_lines(child)]
        if inner and node.type == "list_item":
            inner[0] = (_marker(node) if node.info else "• ") + inner[0]
        yield from inner


def _content(node: SyntaxTreeNode, in_table: bool = False) -> str:
    return _inline(node.children[0].meta["inline"] or [], in_table)


def _inline(tokens: Sequence[Token], in_table: bool) -> str:
    parts = [""]
    targets: list[str] = []
    for token in tokens:
        if token.type in ("link_open", "image") and parts[-1].endswith("!"):
            parts[-1] = parts[-1][:-1] + "&#33;"
        match token.type:
            case "text":
                part = text(token.content) if targets else _linkify(token.content)
            case "code_inline":
                part = code(token.content, in_table)
            case "softbreak":
                part = " "
            case "hardbreak":
                # Alone on its line, the tag would start a block of HTML.
                part = _BREAK if len(parts) > 1 else ""
            case "link_open":
                targets.append(_target(token, "href"))
                part = "["
            case "link_close":
                part = f"]({targets.pop()})"
            case "image":
                part = _image(token, in_link=bool(targets))
            case _:
                part = token.markup
        if part.strip() or (part and len(parts) > 1):
            parts.append(part)
    return "".join(parts).strip()


def _linkify(plain: str) -> str:
    pieces = enumerate(_BARE_URL.split(plain))
    return "".join(f"<{piece}>" if i % 2 else text(piece) for i, piece in pieces)


def _image(token: Token, in_link: bool) -> str:
    """A remote image becomes a link to it."""
    label, target = text(token.content.strip() or "image"), _target(token, "src")
    if not (_SCHEME.match(target) or target.startswith("//")):
        return f"![{label}]({target})"
    return label if in_link else f"[{label}]({target})"


def _target(token: Token, attribute: str) -> str:
    # The parser has already percent-encoded all else that Markdown could read.
    url = str(token.attrs[attribute])
    return url.replace("&", "&amp;").replace("(", "%28").replace(")", "%29")
