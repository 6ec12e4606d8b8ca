"""Writes the pages that Zensical builds from, with each link led to its new place."""

import html
import mimetypes
import os
import posixpath
import re
import shutil
from pathlib import Path
from urllib.parse import quote, unquote

import yaml
from pygments.lexers import TextLexer, find_lexer_class_for_filename

from ..diagnostics import Diagnostic, Position, UserError
from . import markup, search
from .origins import Origins, spec_of
from .sources import HOME, Sources, absolute, pages_in

LISTINGS = (HOME, "kernel-support.md")
GUIDE = "how-to-read.md"

_LINK = re.compile(r'<(a|img)\b([^<>]*?) (?:href|src)="([^"]*)"([^<>]*)>')
_EXTERNAL = re.compile(r"[A-Za-z][\w+.-]*:|//")


class Stage:
    """Each page and each file that a page links to has a place below `folder`."""

    def __init__(self, sources: Sources, folder: Path) -> None:
        self.places: dict[Path, str] = {}
        self.titles: dict[Path, str] = {}
        self.links: dict[Path, list[Path]] = {}
        self.search_entries: list[search.Entry] = []
        self.warnings: list[Diagnostic] = []
        self.reference = absolute(sources.reference)
        self.manual = sources.manual and absolute(sources.manual)
        self._root = absolute(sources.root)
        self._folder = folder
        self._origins = Origins(sources.specs)
        self._addresses = {"assets", "404.html", "index.html"}
        self._pages: set[Path] = set()
        self._pending: list[Path] = []

        for file in pages_in(self.reference):
            stem = file.relative_to(self.reference).with_suffix("").as_posix()
            self._add_page(file, f"reference/{stem}" if self.manual else stem)
        self.manual_pages = []
        if self.manual:
            self.manual_pages = [
                f for f in pages_in(self.manual) if f not in self.places
            ]
            for file in self.manual_pages:
                stem = file.relative_to(self.manual).with_suffix("").as_posix()
                self._add_page(file, stem)
        while self._pending:
            self._write_page(self._pending.pop())

    def _add_page(self, file: Path, stem: str) -> None:
        address = re.sub(r"(^|/)index$", "", stem)
        while address.casefold() in self._addresses:
            stem = address = f"{stem}_"
        self._addresses.add(address.casefold())
        self.places[file] = posixpath.join(address, HOME)
        self._pages.add(file)
        self._pending.append(file)

    def _write_page(self, file: Path) -> None:
        try:
            text = file.read_text(encoding="utf-8-sig")
        except UnicodeDecodeError:
            message = "save the file as UTF-8 text"
            raise UserError.at(os.path.relpath(file), "encoding", message) from None
        if file.suffix.lower() == ".md":
            headings, body = markup.render(text)
            title = next((h.text for h in headings if h.level == 1), file.stem)
        else:
            headings = []
            title = Path(os.path.relpath(file, self._root)).as_posix()
            lexer = find_lexer_class_for_filename(file.name) or TextLexer
            body = f"<h1>{html.escape(title)}</h1>\n{markup.code_block(text, lexer())}"
        self.links[file] = []
        body = _LINK.sub(lambda link: self._relink(link, file, text), body)
        self.titles[file] = html.escape(title)
        self._index(file, title, text, body)
        front_matter = yaml.dump(
            {"title": self.titles[file], "html": body},
            Dumper=yaml.CSafeDumper,
            default_style='"',
            width=-1,
        )
        contents = "".join(map(_heading_line, headings))
        self._prepare(file).write_text(f"---\n{front_matter}---\n{contents}", "utf-8")

    def _index(self, file: Path, title: str, text: str, body: str) -> None:
        url = quote(self._output(file))
        if file.is_relative_to(self.reference) and spec_of(text):
            self.search_entries.append(search.op_entry(title, url, body))
        elif not self._is_listing(file):
            self.search_entries += search.page_entries(title, url, body)

    def _output(self, file: Path) -> str:
        """The file's place in the finished site."""
        place = self.places[file]
        return place.removesuffix(".md") + ".html" if file in self._pages else place

    def _is_listing(self, file: Path) -> bool:
        """Whether the page only repeats what the ops' own pages say."""
        listings = [self.reference / name for name in LISTINGS]
        folders = [self.reference / name for name in ("categories", "versions")]
        return file in listings or file.parent in folders

    def _relink(self, link: re.Match[str], page: Path, text: str) -> str:
        tag, before, url, after = link.groups()
        url = html.unescape(url)
        if url.startswith("#") or (tag == "a" and _EXTERNAL.match(url)):
            return link[0]
        path, mark, anchor = url.partition("#")
        path = unquote(path.partition("?")[0])
        start = self._root if path.startswith("/") else page.parent
        target = self._find(absolute(start / path.lstrip("/")), page)
        if target is not None:
            self.links[page].append(target)
            here = posixpath.dirname(f"/{self.places[page]}")
            url = quote(posixpath.relpath(f"/{self._output(target)}", here))
            url = html.escape(url + mark + anchor)
            return f'<{tag}{before} {"href" if tag == "a" else "src"}="{url}"{after}>'
        self._warn(url, page, text)
        if tag == "a":
            return "<a>"
        label = re.search(r' alt="([^"]*)"', before + after)
        return label[1] if label else ""

    def _warn(self, url: str, page: Path, text: str) -> None:
        if self._is_listing(page):
            return  # the op's own page has the same link
        if page.is_relative_to(self.reference) and (spec := spec_of(text)):
            position = self._origins.position(spec, url)
        else:
            line = text.count("\n", 0, max(text.find(url), 0)) + 1
            position = Position(os.path.relpath(page), line)
        message = f"{url} is not a file that the site can hold, so it is left out"
        self.warnings.append(Diagnostic(position, "dead-link", message, "warning"))

    def _find(self, target: Path, page: Path) -> Path | None:
        """The file that a link leads to, which joins the site if it may."""
        if os.path.isdir(target):
            fronts = (target / name for name in (HOME, "README.md"))
            target = next((file for file in fronts if file.is_file()), target)
        if target in self.places:
            return target
        # A spec's text must not be able to publish the project's other files.
        top = self.reference if page.is_relative_to(self.reference) else self._root
        if not (
            os.path.isfile(target) and target.resolve().is_relative_to(top.resolve())
        ):
            return None
        # Zensical skips hidden files.
        parts = Path(os.path.relpath(target.resolve(), top.resolve())).parts
        place = "/".join(["files", *(re.sub(r"^\.", "_", part) for part in parts)])
        if _is_source(target):
            self._add_page(target, place)
        else:
            self.places[target] = place
            shutil.copyfile(target, self._prepare(target))
        return target

    def _prepare(self, file: Path) -> Path:
        path = self._folder / self.places[file]
        path.parent.mkdir(parents=True, exist_ok=True)
        return path


def _heading_line(heading: markup.Heading) -> str:
    text = "".join(
        c if c.isalnum() or c == " " else f"&#{ord(c)};" for c in heading.text
    )
    return (
        f"{'#' * heading.level} {text} {{#{heading.anchor}}}\n"
        if heading.level < 4
        else ""
    )


def _is_source(file: Path) -> bool:
    """Whether the file is best shown as a page of text."""
    kind = mimetypes.guess_type(file)[0] or ""
    if kind.startswith("image/") or kind == "application/pdf":
        return False
    try:
        return "\0" not in file.read_text(encoding="utf-8")
    except UnicodeDecodeError:
        return False
