"""The `docs` target."""

from dataclasses import replace

from ...progress import track
from ...render.target import Filters
from ...resolve.view import OpView, extend, extend_library
from ..python.target import PythonTarget
from ..torch.target import TorchTarget
from .links import category_links, version_links
from .markdown_text import code
from .pages import resolve_page
from .pytorch import torch_section
from .references import Index
from .versions import histories
from .view import DocsCategory, DocsLibrary, DocsOp


class DocsTarget:
    name = folder = "docs"
    is_built_in = True
    filters: Filters = {"code": code}

    def __init__(self, python: PythonTarget, torch: TorchTarget | None = None) -> None:
        library = python.library
        links, versions = category_links(library), version_links(library)
        ops, index, history = [], Index(library), histories(library)
        for op in track(library.all_ops, "Resolving pages"):
            page = resolve_page(
                op,
                links[op.category],
                versions.get(op.file_stem, []),
                history.get(op.file_stem),
                index.references(op),
            )
            if torch is not None:
                page = replace(page, torch=torch_section(op, torch))
            ops.append(extend(op, DocsOp, page=page))
        self.copies = {f"docs/{p}": data for p, data in index.pictures.items()}
        titled = [
            extend(category, DocsCategory, title=links[category.name].title)
            for category in library.categories
        ]
        self.library = extend_library(
            replace(library, categories=titled), DocsLibrary, ops
        )

    def file_stem(self, op: OpView) -> str:
        return op.file_stem
