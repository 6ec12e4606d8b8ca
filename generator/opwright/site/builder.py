"""Builds a site in a temporary folder, and only then puts it in place."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from string import Template
from typing import NamedTuple

import yaml

from ..diagnostics import Diagnostic, UserError
from . import publishing, search
from .settings import THEME, logo_place, settings
from .sources import Sources
from .staging import Stage

NOT_FOUND = "404.html"

_HERE = Path(__file__).parent


class Built(NamedTuple):
    pages: int
    warnings: list[Diagnostic]


def build_site(sources: Sources, site: Path) -> Built:
    sources.check()
    publishing.check_destination(site, sources.folders)
    with tempfile.TemporaryDirectory(prefix="opwright-site-") as name:
        work = Path(name).resolve()
        stage = Stage(sources, work / "docs")
        shutil.copytree(_HERE / THEME, work / THEME, copy_function=shutil.copyfile)
        if logo := sources.site.logo:
            shutil.copyfile(logo, work / THEME / logo_place(logo))
        index = search.index_script(stage.search_entries)
        (work / THEME / "assets/search-index.js").write_text(index, "utf-8")
        configuration = settings(stage, sources.site)
        (work / "mkdocs.yml").write_text(yaml.safe_dump(configuration), "utf-8")
        _run_zensical(work, site)
        # Zensical's are right only for a site that knows its own address.
        (work / "site" / "sitemap.xml").unlink(missing_ok=True)
        page = Template((_HERE / "not_found.html").read_text("utf-8"))
        page_text = page.substitute(title=configuration["site_name"])
        (work / "site" / NOT_FOUND).write_text(page_text, "utf-8")
        publishing.publish(work / "site", site)
    return Built(len(stage.titles), sorted(set(stage.warnings)))


def _run_zensical(work: Path, site: Path) -> None:
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-m", "zensical", "build"],
        cwd=work,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if done.returncode or not (work / "site" / "index.html").is_file():
        *_, cause = f"exit status {done.returncode}", *done.stdout.strip().splitlines()
        message = f"Zensical failed, so the site is unchanged: {cause}"
        raise UserError.at(site, "site-build", message)
