"""Users' text as Markdown that is safe to place in a page.

Text that could hold more than prose is parsed and written out anew, so that what comes
out has no HTML, no open fence, no remote image and only links that are safe to follow.
"""

import re
import zlib

from ...prose.notation import stands_alone
from .markdown_text import start_of_line
from .references import References

_CODE_SPAN = re.compile(r"(?<!`)`[^`|]+`(?!`)")
_RISKY = re.compile(r"[<&\\\[`|~*$]|(?<![^\W_])_|://|www\.", re.IGNORECASE)
_NONE = References()


def blocks(source: str, references: References = _NONE, is_main: bool = False) -> str:
    """Any Markdown, to stand between blank lines.

    Only a page's main text keeps its footnotes' labels, since others may repeat them.
    """
    paragraphs = source.strip().split("\n\n")
    if all(_is_prose(paragraph, references) for paragraph in paragraphs):
        return source.strip()
    from .markdown_blocks import write_blocks

    ending = "" if is_main else f"-{zlib.crc32(source.encode(errors='replace')):08x}"
    return write_blocks(source, references, ending)


def cell(source: str, references: References = _NONE) -> str:
    """Any Markdown on one line, for a table."""
    if _is_prose(source.strip(), references):
        return source.strip().replace("\n", " ")
    from .markdown_blocks import write_cell

    return write_cell(source, references)


def line(source: str, in_table: bool = False, references: References = _NONE) -> str:
    """One line of Markdown, in which `#` or `1.` at the start is only text."""
    if _is_prose(source, references):
        return source
    from .markdown_blocks import write_line

    return start_of_line(write_line(source, references, in_table))


def _is_prose(paragraph: str, references: References) -> bool:
    """Whether it is one paragraph of words and simple code spans."""
    lines = paragraph.split("\n") if paragraph else []
    for text in lines:
        bare = _CODE_SPAN.sub("x", text)
        if not (bare[:1].isalpha() and text.isprintable()) or _RISKY.search(bare):
            return False
    has_formula = len(lines) > 1 and any(map(stands_alone, lines))
    return not has_formula and not references.names_an_op(paragraph)
