"""Renders a page as GitHub would, so that one Markdown file serves both.

Zensical's parser reads lists, tables and emphasis by other rules, and no extension of it
makes it read GitHub's. So a page reaches Zensical as HTML in its front matter, which our
theme prints, and only its headings go through that parser, for the table of contents.
"""

import html
import re
from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import pygments
from markdown_it import MarkdownIt
from markdown_it.token import Token
from mdit_py_plugins.footnote import footnote_plugin
from pygments.formatters import HtmlFormatter
from pygments.lexer import Lexer
from pygments.lexers import TextLexer, get_lexer_by_name
from pygments.util import ClassNotFound

from ..prose.maths import maths_plugin
from .typesetting import typeset

_PARSER = MarkdownIt("js-default", {"html": True})
_PARSER.use(maths_plugin).use(footnote_plugin, inline=False)
_PARSER.add_render_rule(
    "math_inline",
    lambda _, tokens, at, *rest: typeset(tokens[at].content, tokens[at].markup == "$$"),
)
_FORMATTER = HtmlFormatter(nowrap=True)
_FRONT_MATTER = re.compile(r"\A---\n\w+:.*?\n---\n", re.DOTALL)
_ALERT = re.compile(r"\[!(NOTE|TIP|IMPORTANT|WARNING|CAUTION)\](?:\n|$)", re.I)


class Heading(NamedTuple):
    level: int
    anchor: str
    text: str


def render(markdown: str) -> tuple[list[Heading], str]:
    """The page's headings, and the page as HTML."""
    environment: dict[str, object] = {}
    tokens = _PARSER.parse(_FRONT_MATTER.sub("", markdown), environment)
    headings = []
    slugs: Counter[str] = Counter()
    labels: list[str] = []
    column = 0
    for index, token in enumerate(tokens):
        match token.type:
            case "heading_open":
                text = _plain(tokens[index + 1])
                headings.append(Heading(int(token.tag[1]), _slug(text, slugs), text))
                token.attrSet("id", headings[-1].anchor)
                if token.tag != "h1":
                    _add_permalink(tokens[index + 1], headings[-1].anchor)
            case "fence" | "code_block" | "math_block":
                language, *_ = *token.info.split(), "text"
                if token.type == "math_block" or language == "math":
                    token.content = f"<p>{typeset(token.content.strip(), True)}</p>\n"
                else:
                    token.content = code_block(token.content, _lexer(language))
                token.type = "html_block"
            case "blockquote_open":
                _mark_alert(token, tokens[index + 1 : index + 3])
            case "table_open":
                labels = []
            case "tr_open":
                column = 0
            case "th_open":
                labels.append(_plain(tokens[index + 1]))
            case "td_open":
                # On a phone a row becomes a stack, and a wide one's cells need labels.
                token.attrSet("data-label", labels[column] if len(labels) > 2 else "")
                column += 1
    return headings, _PARSER.renderer.render(tokens, _PARSER.options, environment)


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
    shown = ("text", "code_inline", "math_inline")
    return "".join(child.content for child in children if child.type in shown)


def _add_permalink(inline: Token, anchor: str) -> None:
    link = f'<a class="headerlink" href="#{anchor}" title="Link here">¶</a>'
    inline.children = [
        *(inline.children or []),
        Token("html_inline", "", 0, content=link),
    ]


def _slug(heading: str, taken: Counter[str]) -> str:
    slug = re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
    taken[slug] += 1
    return slug if slug and taken[slug] == 1 else f"{slug}-{taken[slug] - 1}"


def _mark_alert(quote: Token, following: Sequence[Token]) -> None:
    """Style a quote that starts with a line such as `[!WARNING]`."""
    inline = following[-1]
    if inline.children and (found := _ALERT.match(inline.content)):
        quote.attrSet("class", f"alert {found[1].lower()}")
        quote.attrSet("data-label", found[1].capitalize())
        del inline.children[:2]
