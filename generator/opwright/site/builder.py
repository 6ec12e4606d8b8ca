"""Builds a site in a temporary folder, and only then puts it in place."""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

import yaml

from ..diagnostics import Diagnostic, UserError
from . import publishing
from .settings import STYLE, settings
from .sources import Sources
from .staging import Stage


class Built(NamedTuple):
    pages: int
    warnings: list[Diagnostic]


def build_site(sources: Sources, site: Path) -> Built:
    sources.check()
    publishing.check_destination(site, sources.folders)
    with tempfile.TemporaryDirectory(prefix="opwright-site-") as name:
        work = Path(name).resolve()
        stage = Stage(sources, work / "docs")
        (work / "docs" / STYLE).parent.mkdir(exist_ok=True)
        shutil.copyfile(Path(__file__).with_name("style.css"), work / "docs" / STYLE)
        (work / "mkdocs.yml").write_text(yaml.safe_dump(settings(stage)), "utf-8")
        _run_zensical(work, site)
        # These two are right only for a site that knows its own address.
        for file in ("404.html", "sitemap.xml"):
            (work / "site" / file).unlink(missing_ok=True)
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
