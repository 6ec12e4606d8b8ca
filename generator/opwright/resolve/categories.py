"""Groups a library's ops by the folders of their specs."""

import re
from collections import defaultdict
from collections.abc import Sequence

from .file_names import RESERVED_STEMS, fit_stem
from .identifiers import Scope
from .view import CategoryView, OpView

_MAX_STEM_LENGTH = 60


def group_by_category(ops: Sequence[OpView]) -> list[CategoryView]:
    members = defaultdict(list)
    for op in sorted(ops, key=lambda op: (op.name.casefold(), op.name)):
        members[op.category].append(op)
    stems = Scope(RESERVED_STEMS)
    return [
        CategoryView(
            name,
            fit_stem(stems.claim(_stem(name))),
            ops=[op for op in members[name] if op.is_newest],
            all_ops=members[name],
        )
        for name in sorted(members, key=lambda name: (not name, name.casefold(), name))
    ]


def _stem(name: str) -> str:
    return "-".join(re.findall(r"[^\W_]+", name.casefold()))[:_MAX_STEM_LENGTH] or "ops"
