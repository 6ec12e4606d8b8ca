"""The index that the site's search reads: one entry for each op, and for each section
of the manual.

Zensical's own search matches whole words and can't put an op's exact name first. From
disk, it also needs a script from another host.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

_SECTION = re.compile(r'<h[12] id="([^"]*)">(.*?)</h[12]>', re.DOTALL)
_PARAGRAPH = re.compile(r"(?<!<blockquote)\n<p>(.*?)</p>", re.DOTALL)
_UNSEARCHED = re.compile(
    r"<(pre|annotation|blockquote class=\"alert warning)\b.*?</(?:pre|annotation|blockquote)>",
    re.DOTALL,
)
_FUNCTION = re.compile(
    r'<span class="k">def</span>.*?<span class="nf">(\w+)<', re.DOTALL
)
# Every op's page says the same in these.
_COMMON_SECTIONS = ("graph-node", "implementation")
_SUMMARY_LENGTH = 200


class Entry(NamedTuple):
    title: str
    url: str
    names: list[str]
    """What an op is called in code. Empty for any other page."""
    summary: str
    words: str


def op_entry(title: str, url: str, body: str) -> Entry:
    sections = [s for s in _sections(body) if s[0] not in _COMMON_SECTIONS]
    function = _FUNCTION.search(body[body.find('id="signature"') :])
    lead = _UNSEARCHED.sub("", sections[0][2].partition("<div")[0]) if sections else ""
    summary = _first_paragraph(lead)
    return Entry(
        title,
        url,
        [title, *(function.groups() if function else ())],
        "" if summary.startswith("Reference ›") else summary,
        _words(text for _, _, text in sections),
    )


def page_entries(title: str, url: str, body: str) -> Iterator[Entry]:
    for position, (anchor, heading, text) in enumerate(_sections(body)):
        name = f"{title} › {_plain(heading)}" if position else title
        link = f"{url}#{anchor}" if position else url
        yield Entry(name, link, [], _first_paragraph(text), _words([heading, text]))


def index_script(entries: Iterable[Entry]) -> str:
    """A script, since a page that was opened from disk can't fetch a file."""
    rows = json.dumps(sorted(entries), separators=(",", ":")).replace("<", "\\u003c")
    return f"window.opwrightSearchIndex = {rows};\n"


def _sections(body: str) -> list[tuple[str, str, str]]:
    """Each section's anchor, heading and HTML."""
    _, *parts = _SECTION.split(body)
    return list(zip(parts[::3], parts[1::3], parts[2::3], strict=True))


def _plain(markup: str) -> str:
    text = re.sub(r"</?(?:t[dh]|li|br|p)\b[^>]*>", " ", _UNSEARCHED.sub(" ", markup))
    return " ".join(html.unescape(re.sub(r"<[^>]*>|¶", "", text)).split())


def _first_paragraph(markup: str) -> str:
    found = _PARAGRAPH.search(markup)
    text = _plain(found[1]) if found else ""
    return text if len(text) <= _SUMMARY_LENGTH else text[:_SUMMARY_LENGTH] + "…"


def _words(parts: Iterable[str]) -> str:
    return " ".join(sorted({*re.findall(r"\w+", _plain(" ".join(parts)).lower())}))
