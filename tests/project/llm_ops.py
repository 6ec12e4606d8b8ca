"""The example library, generated in a folder of its own."""

import re
import shutil
from contextlib import contextmanager

from tests.workspace import REPOSITORY, Workspace


@contextmanager
def llm_ops_workspace(folder, with_cpp=False):
    """Without its C++ back ends, it needs no build."""
    skipped = shutil.ignore_patterns("generated", "site", "__pycache__")
    shutil.copytree(
        REPOSITORY / "examples/llm_ops", folder, ignore=skipped, dirs_exist_ok=True
    )
    for spec in () if with_cpp else folder.glob("specs/**/*.yaml"):
        spec.write_text(re.sub(r"  cpp: .*\n", "", spec.read_text()))
    with Workspace(folder) as workspace:
        yield workspace
