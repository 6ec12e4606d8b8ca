"""Makes the targets of a run, each from those that it builds on."""

from collections.abc import Sequence

from ..render.target import Target
from ..resolve.view import LibraryView
from .custom import CustomTarget
from .docs.target import DocsTarget
from .python.target import PythonTarget
from .tests.target import TestsTarget
from .torch.target import TorchTarget


def select_targets(
    library: LibraryView, requested: Sequence[str], custom_folders: Sequence[str]
) -> list[Target]:
    """The built-in targets, then one for each other folder of a user's templates."""
    python = PythonTarget(library)
    torch = TorchTarget(python) if "torch" in requested else None
    docs, tests = DocsTarget(python, torch), TestsTarget(python, torch)
    built_in: list[Target] = [python, docs, tests, *filter(None, [torch])]
    taken = {target.name for target in built_in}
    others = (name for name in custom_folders if name not in taken)
    return [*built_in, *(CustomTarget(name, python, docs, tests) for name in others)]
