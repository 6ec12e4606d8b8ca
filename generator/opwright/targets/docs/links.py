"""How the pages of a library relate: categories, and the versions of an op."""

import re
from collections import defaultdict

from ...resolve.view import LibraryView
from .markdown_text import text
from .view import Link

_VERSIONED = re.compile(r"(.+?)(?:(?:V|_[vV])(\d+))?", re.DOTALL)
_MAX_VERSIONS_EACH_WAY = 10


def category_links(library: LibraryView) -> dict[str, Link]:
    """The link to each category's page, by its name."""
    links = {}
    for category in library.categories:
        name = category.name
        title = name.replace("_", " ").replace("/", " / ").strip() or name
        title = title or ("Other ops" if len(library.categories) > 1 else "All ops")
        links[name] = Link(text(title[0].upper() + title[1:]), category.file_stem)
    return links


def version_links(library: LibraryView) -> dict[str, list[Link]]:
    """By file stem, the ops whose names differ only in an ending such as V2."""
    families = defaultdict(list)
    for op in library.ops:
        found = _VERSIONED.fullmatch(op.name)
        assert found is not None
        families[found[1]].append((int(found[2] or 0), op.name, op.file_stem))
    versions = {}
    for family in families.values():
        links = [Link(text(name), stem) for _, name, stem in sorted(family)]
        for index, link in enumerate(links):
            earlier = links[max(index - _MAX_VERSIONS_EACH_WAY, 0) : index]
            later = links[index + 1 : index + 1 + _MAX_VERSIONS_EACH_WAY]
            versions[link.file_stem] = earlier + later
    return versions
