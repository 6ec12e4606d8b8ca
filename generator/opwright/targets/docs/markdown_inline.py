"""Writes the inline tokens of a spec's text out again, in a safe form."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from markdown_it.token import Token

from ...prose.parser import SCHEME
from .markdown_text import BREAK, code, text
from .references import WORD, References

_BARE_URL = re.compile(r"(\bhttps?://[\w./~%+=?#@:&-]*[\w/=])", re.ASCII)
# A reader that knows no maths would find a tag, a link or an entity here.
_MARKUP_IN_MATHS = re.compile(r"<[^\s=\d-]|\][(\[:]|&#?\w+;|://|www\.|!\[")


@dataclass(frozen=True)
class Inline:
    references: References
    in_table: bool = False
    footnotes: str | None = None
    """What ends each footnote's label, to be unique on the page. None if none can be."""

    def write(self, tokens: Sequence[Token]) -> str:
        parts = [""]
        targets: list[str] = []
        for token in tokens:
            match token.type:
                case "text":
                    plain = token.content
                    part = text(plain) if targets else self._linkify(plain)
                case "code_inline":
                    part = code(token.content, self.in_table)
                    page = self.references.page_of(token.content, is_code=True)
                    part = (
                        f"[{part}]({_escape(page)})" if page and not targets else part
                    )
                case "math_inline":
                    part = self.maths(token.content, token.markup)
                case "softbreak":
                    part = " "
                case "hardbreak":
                    # Alone on its line, the tag would start a block of HTML.
                    part = BREAK if len(parts) > 1 else ""
                case "link_open":
                    targets.append(self._target(token, "href"))
                    part = "["
                case "link_close":
                    part = f"]({targets.pop()})"
                case "image":
                    part = self._image(token, in_link=bool(targets))
                case "footnote_ref":
                    part = self.footnote(token.meta["label"])
                case _:
                    part = token.markup
            if part.startswith(("[", "![")) and parts[-1].endswith("!"):
                parts[-1] = parts[-1][:-1] + "&#33;"
            if part.startswith(("(", ":")) and parts[-1].endswith("]"):
                part = "\\" + part
            if part.strip() or (part and len(parts) > 1):
                parts.append(part)
        return "".join(parts).strip()

    def maths(self, formula: str, dollars: str) -> str:
        formula = " ".join(formula.split())
        if not formula:
            return text(2 * dollars)
        if is_inert(formula):
            formula = formula.replace("|", "\\|" if self.in_table else "|")
            return dollars + formula + dollars
        return f"${code(formula, self.in_table)}$"

    def footnote(self, label: str) -> str:
        if self.footnotes is None:
            return text(f"[{label}]")
        safe = re.sub(r"[^\w-]", lambda m: f"-{ord(m[0])}", label)
        return f"[^{safe}{self.footnotes}]"

    def _linkify(self, plain: str) -> str:
        pieces = enumerate(_BARE_URL.split(plain))
        return "".join(f"<{p}>" if i % 2 else self._link_ops(p) for i, p in pieces)

    def _link_ops(self, plain: str) -> str:
        parts, done = [], 0
        for word in WORD.finditer(plain):
            before = plain[max(word.start() - 3, 0) : word.start()]
            if page := self.references.page_of(word[0], before=before):
                lead = text(plain[done : word.start()]).replace("!", "&#33;")
                parts += [lead, f"[{text(word[0])}]({_escape(page)})"]
                done = word.end()
        return "".join([*parts, text(plain[done:])])

    def _image(self, token: Token, in_link: bool) -> str:
        """A remote image becomes a link to it."""
        label, target = text(token.content.strip() or "image"), self._target(
            token, "src"
        )
        if not _is_remote(str(token.attrs["src"])):
            return f"![{label}]({target})"
        return label if in_link else f"[{label}]({target})"

    def _target(self, token: Token, attribute: str) -> str:
        url = str(token.attrs[attribute])
        url = _escape(url if _is_remote(url) else self.references.locate(url))
        title = text(str(token.attrs.get("title", ""))).replace('"', "&quot;")
        return f'{url or "#"} "{title}"' if title else url


def is_inert(formula: str) -> bool:
    """Whether the formula can stand between dollar signs as it is."""
    return (
        formula.replace("\n", "").isprintable()
        and not formula.endswith("\\")
        and not _MARKUP_IN_MATHS.search(formula + "$")
        and not re.search(r"`|(?<!\\)\$", formula)
    )


def _is_remote(url: str) -> bool:
    return bool(SCHEME.match(url) or url.startswith("//"))


def _escape(url: str) -> str:
    # All else that Markdown could read is percent-encoded already.
    return url.replace("&", "&amp;").replace("(", "%28").replace(")", "%29")
