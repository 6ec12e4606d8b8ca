"""How the pages of a library relate: categories, and the versions of an op."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

from ..spec.source import Spec
from . import markdown_text
from .names import Scope
from .naming import OpNames
from .pages_view import Link
from .view import CategoryView, OpView

_VERSIONED = re.compile(r"(.+?)(?:(?:V|_[vV])(\d+))?", re.DOTALL)
_MAX_VERSIONS_EACH_WAY = 10
_MAX_STEM_LENGTH = 60


class PageIndex:
    def __init__(self, specs: Sequence[Spec], names: Mapping[str, OpNames]) -> None:
        self.categories = _category_links({spec.category for spec in specs})
        self.versions = _versions(names)

    def group(self, ops: Sequence[OpView]) -> list[CategoryView]:
        members = defaultdict(list)
        for op in sorted(ops, key=lambda op: (op.name.casefold(), op.name)):
            members[op.category].append(op)
        return [
            CategoryView(name, link.file_stem, members[name], link.title)
            for name, link in self.categories.items()
        ]


def _category_links(categories: set[str]) -> dict[str, Link]:
    # A site generator takes these two for the page of their folder.
    stems = Scope(["index", "readme"])
    links = {}
    for name in sorted(categories, key=lambda name: (not name, name.casefold(), name)):
        title = name.replace("_", " ").replace("/", " / ").strip() or name
        title = title or ("Other ops" if len(categories) > 1 else "All ops")
        stem = "-".join(re.findall(r"[^\W_]+", name.casefold()))[:_MAX_STEM_LENGTH]
        links[name] = Link(
            markdown_text.text(title[0].upper() + title[1:]), stems.claim(stem or "ops")
        )
    return links


def _versions(names: Mapping[str, OpNames]) -> dict[str, list[Link]]:
    """For each op, those whose names differ from it only in an ending such as V2."""
    families = defaultdict(list)
    for name in names:
        found = _VERSIONED.fullmatch(name)
        assert found is not None
        families[found[1]].append((int(found[2] or 0), name))
    versions = {}
    for family in families.values():
        family.sort()
        links = [Link(markdown_text.text(n), names[n].file_stem) for _, n in family]
        for index, (_, name) in enumerate(family):
            earlier = links[max(index - _MAX_VERSIONS_EACH_WAY, 0) : index]
            later = links[index + 1 : index + 1 + _MAX_VERSIONS_EACH_WAY]
            versions[name] = earlier + later
    return versions
