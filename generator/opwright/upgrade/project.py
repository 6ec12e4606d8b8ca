"""Works out all that an upgrade changes, and then writes all of it or none."""

from pathlib import Path

from ..config import Config
from ..diagnostics import Diagnostic, UserError
from ..spec.files import find_files
from ..spec.yaml_reader import parse_document, read_source
from ..write.transaction import Transaction, remove_leftovers
from .moved import Replacement, current_reference, replacement_for
from .shape_module import locate_module, with_functions
from .spec_text import links_in, replace_links


def upgrade_project(config: Config) -> list[str]:
    """Rewrites the specs' outdated links. Returns a line for each change."""
    specs = _read_specs(config.specs)
    module = locate_module(config, (x for _, links in specs.values() for x in links))
    functions: dict[str, Replacement] = {}
    contents: dict[Path, bytes] = {}
    report: list[str] = []
    for path, (data, links) in specs.items():
        new_links = {}
        for link in links:
            new, name = current_reference(link), link.partition(":")[2]
            if replacement := replacement_for(link):
                functions[name] = replacement
                new = f"{module.name}:{name}"
            if new != link:
                new_links[link] = new
        if new_links:
            contents[path] = replace_links(data, new_links)
            report += (f"{path}: {old} -> {new}" for old, new in new_links.items())
    if functions:
        # It goes first, so that a killed run leaves no link to a missing function.
        contents = {module.path: with_functions(module.path, functions), **contents}
        advice = "" if module.in_package else "; ship it with your kernels"
        report.append(f"{module.path}: has {', '.join(sorted(functions))}{advice}")
    _write(contents)
    return report


def _read_specs(folder: Path) -> dict[Path, tuple[bytes, list[str]]]:
    """Each file's content and links."""
    specs = {}
    problems: list[Diagnostic] = []
    for path in find_files(folder):
        try:
            data = read_source(path)
            specs[path] = data, [*links_in(parse_document(data, path, problems))]
        except UserError as error:
            problems += error.diagnostics
    if problems:
        raise UserError(problems)
    return specs


def _write(contents: dict[Path, bytes]) -> None:
    # A spec that is a symbolic link stays one.
    files = {path.resolve(): data for path, data in contents.items()}
    for folder in {path.parent for path in files}:
        remove_leftovers(folder)
    with Transaction() as transaction:
        transaction.change([*files.items()])
