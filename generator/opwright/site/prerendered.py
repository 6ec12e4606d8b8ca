"""The Markdown extension by which Zensical takes pages that are HTML already."""

import re
from typing import Any

from markdown import Extension, Markdown
from markdown.postprocessors import Postprocessor
from markdown.preprocessors import Preprocessor

_HEADING = re.compile(r'<h([1-3]) id="([^"]*)">(.*?)</h\1>', re.DOTALL)
_LINKABLE = re.compile(r'<h([2-6]) id="([^"]*)">(.*?)</h\1>', re.DOTALL)
_WITH_PERMALINK = (
    r'<h\1 id="\2">\3<a class="headerlink" href="#\2" title="Link here">¶</a></h\1>'
)
_FIRST, _LAST = 1000, -1000


class _SetAside(Preprocessor):
    html = ""

    def run(self, lines: list[str]) -> list[str]:
        self.html = "\n".join(lines)
        return []


class _PutBack(Postprocessor):
    def __init__(self, md: Markdown, page: _SetAside) -> None:
        super().__init__(md)
        self._page = page

    def run(self, text: str) -> str:
        vars(self.md)["toc_tokens"] = _contents(self._page.html)
        return _LINKABLE.sub(_WITH_PERMALINK, self._page.html)


def _contents(html: str) -> list[dict[str, Any]]:
    """The headings as a tree, in the form that Markdown's `toc` extension gives."""
    path: list[dict[str, Any]] = [{"level": 0, "children": []}]
    for level, anchor, content in _HEADING.findall(html):
        name = re.sub(r"<[^>]*>", "", content)
        entry = {"level": int(level), "id": anchor, "name": name, "children": []}
        entry["data-toc-label"] = name
        while path[-1]["level"] >= int(level):
            path.pop()
        path[-1]["children"].append(entry)
        path.append(entry)
    return list(path[0]["children"])


class Prerendered(Extension):
    def extendMarkdown(self, md: Markdown) -> None:
        page = _SetAside(md)
        md.preprocessors.register(page, "set_aside", _FIRST)
        md.postprocessors.register(_PutBack(md, page), "put_back", _LAST)
