"""Zensical's configuration, with the sidebar."""

from pathlib import Path
from typing import Any

from .sources import HOME
from .staging import Stage

STYLE = "assets/opwright.css"

_MAX_SIDEBAR_CATEGORIES = 100


def settings(stage: Stage) -> dict[str, Any]:
    return {
        "site_name": stage.titles[(stage.manual or stage.reference) / HOME],
        "nav": _sidebar(stage),
        "extra_css": [STYLE],
        "markdown_extensions": [f"{__package__}.prerendered:Prerendered"],
        # The stage has checked the links, and can name the line that a user wrote.
        "validation": {"invalid_links": False, "invalid_link_anchors": False},
        "theme": {
            # The theme's fonts would come from another host.
            "font": False,
            "icon": {"logo": "lucide/workflow"},
            "features": ["content.code.copy", "navigation.sections", "toc.follow"],
            "palette": [
                _palette("light", "default", "lucide/moon", "Switch to dark mode"),
                _palette("dark", "slate", "lucide/sun", "Switch to light mode"),
            ],
        },
    }


def _palette(preference: str, scheme: str, icon: str, label: str) -> dict[str, Any]:
    return {
        "media": f"(prefers-color-scheme: {preference})",
        "scheme": scheme,
        "toggle": {"icon": icon, "name": label},
    }


def _sidebar(stage: Stage) -> list[dict[str, Any]]:
    """Never the ops: every page holds the sidebar, so the site would grow as a square."""
    index, kernels = stage.reference / HOME, stage.reference / "kernel-support.md"
    overview = [
        {"Overview": stage.places[index]},
        *(_entries(stage, [kernels]) if kernels in stage.places else []),
    ]
    folder = stage.reference / "categories"
    categories = _in_order(
        stage, index, [f for f in stage.titles if f.parent == folder]
    )
    if len(categories) > _MAX_SIDEBAR_CATEGORIES:
        categories = []
    if stage.manual is None:
        return [*overview, *([{"Categories": categories}] if categories else [])]
    home = stage.manual / HOME
    pages = _in_order(stage, home, [f for f in stage.manual_pages if f != home])
    return [
        {"Home": stage.places[home]},
        *([{"Manual": pages}] if pages else []),
        {"Reference": [*overview, *categories]},
    ]


def _in_order(stage: Stage, index: Path, files: list[Path]) -> list[dict[str, str]]:
    """First those that `index` links to, in the order of its links."""
    rank = {file: i for i, file in enumerate(dict.fromkeys(stage.links[index]))}
    return _entries(stage, sorted(files, key=lambda f: (rank.get(f, len(rank)), f)))


def _entries(stage: Stage, files: list[Path]) -> list[dict[str, str]]:
    return [{stage.titles[file]: stage.places[file]} for file in files]
