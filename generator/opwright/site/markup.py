"""Renders a page as GitHub would, so that one Markdown file serves both.

Zensical's own parser reads lists, tables and headings by other rules.
"""

import html
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.util import ClassNotFound

_PARSER = MarkdownIt("js-default", {"html": True})
_FORMATTER = HtmlFormatter(nowrap=True)
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)
_ALERT = re.compile(r"\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\]\n")


def render(markdown: str) -> tuple[str, str]:
    """The first top-level heading as plain text, and the page as HTML."""
    tokens = _PARSER.parse(_FRONT_MATTER.sub("", markdown))
    title = ""
    slugs: Counter[str] = Counter()
    labels: list[str] = []
    column = 0
    for index, token in enumerate(tokens):
        match token.type:
            case "heading_open":
                heading = _plain(tokens[index + 1])
                token.attrSet("id", _slug(heading, slugs))
                title = title or (heading if token.tag == "h1" else "")
            case "fence" | "code_block":
                language, *_ = *token.info.split(), "text"
                token.type = "html_block"
                token.content = code_block(token.content, _lexer(language))
            case "blockquote_open":
                _mark_alert(token, tokens[index + 1 : index + 3])
            case "table_open":
                labels = []
            case "tr_open":
                column = 0
            case "th_open":
                labels.append(_plain(tokens[index + 1]))
            case "td_open":
                # On a phone a wide row becomes a stack, and each cell needs its label.
                if len(labels) > 2 or labels[0] == "Op":
                    token.attrSet("data-label", labels[column])
                column += 1
    return title, _PARSER.renderer.render(tokens, _PARSER.options, {})


def code_block(code: str, lexer: Lexer) -> str:
    kind = " plain" if isinstance(lexer, TextLexer) else ""
    body = html.escape(code) if kind else pygments.highlight(code, lexer, _FORMATTER)
    return f'<div class="highlight{kind}"><pre><code>{body}</code></pre></div>\n'


@lru_cache
def _lexer(language: str) -> Lexer:
    try:
        return get_lexer_by_name(language)
    except ClassNotFound:
        return get_lexer_by_name("text")


def _plain(inline: Token) -> str:
    children = inline.children or []
    return "".join(c.content for c in children if c.type in ("text", "code_inline"))


def _slug(heading: str, taken: Counter[str]) -> str:
    slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    taken[slug] += 1
    return slug if slug and taken[slug] == 1 else f"{slug}-{taken[slug] - 1}"


def _mark_alert(quote: Token, following: Sequence[Token]) -> None:
    """Style a quote that starts with a line such as `[!WARNING]`."""
    inline = following[-1]
    if inline.children and (found := _ALERT.match(inline.content)):
        quote.attrSet("class", f"alert {found[1].lower()}")
        del inline.children[:2]
