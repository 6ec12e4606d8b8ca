"""Users' text as Markdown that is safe to place in a page.

Text that could hold more than prose is parsed and written out anew, so that what comes
out has no HTML, no open fence, no remote image and only links that are safe to follow.
"""

import re
from functools import lru_cache

from .markdown_text import start_of_line

_CODE_SPAN = re.compile(r"(?<!`)`[^`|]+`(?!`)")
_RISKY = re.compile(r"[<&\\\[`|~]|://|www\.", re.IGNORECASE)


@lru_cache(maxsize=4096)
def blocks(source: str) -> str:
    """Any Markdown, to stand between blank lines."""
    paragraphs = source.strip().split("\n\n")
    if all(_is_prose(paragraph) for paragraph in paragraphs):
        return source.strip()
    from .markdown_writer import write_blocks

    return write_blocks(source)


@lru_cache(maxsize=4096)
def cell(source: str) -> str:
    """Any Markdown on one line, for a table."""
    if _is_prose(source.strip()):
        return source.strip().replace("\n", " ")
    from .markdown_writer import write_cell

    return write_cell(source)


def line(source: str, in_table: bool = False) -> str:
    """One line of Markdown, in which `#` or `1.` at the start is only text."""
    if _is_prose(source):
        return source
    from .markdown_writer import write_line

    return start_of_line(write_line(source, in_table))


def _is_prose(paragraph: str) -> bool:
    """Whether it is one paragraph of words, emphasis and simple code spans."""
    for text in paragraph.split("\n") if paragraph else ():
        bare = _CODE_SPAN.sub("x", text)
        if not (bare[:1].isalpha() and text.isprintable()) or _RISKY.search(bare):
            return False
    return True
