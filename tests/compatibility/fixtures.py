"""Copies of the releases' fixtures, as their users would have them today."""

import json
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

from tests.workspace import Workspace

RELEASES = sorted((Path(__file__).parent / "releases").iterdir())
AS_RELEASED, GENERATED_AGAIN = "as released", "generated again"
# The package of 0.1 links to kernels that have moved, so it must be generated again.
STATES = [
    *((release, GENERATED_AGAIN) for release in RELEASES),
    *((release, AS_RELEASED) for release in RELEASES[1:]),
]
DELETED_NAMES = {
    "opwright_runtime.graph": {"Session"},
    "opwright_runtime.testing": {"check_made_up_call"},
}


@contextmanager
def upgraded(release, state, folder, name="project"):
    """As released, the generated code is the release's own but for its outdated links."""
    with Workspace(shutil.copytree(release / name, folder / name)) as project:
        run = project.run("upgrade")
        assert run.status == 0, run.output
        if state == GENERATED_AGAIN:
            project.generate()
        elif changes := re.findall(r"(\S+) -> (\S+)", run.output):
            for module in project.root.glob("generated/*/*.py"):
                text = module.read_text()
                for old, new in changes:
                    text = text.replace(f'"{old}"', f'"{new}"')
                module.write_text(text)
        yield project


def import_public_names(release, with_torch):
    for module, names in json.loads((release / "names.json").read_text()).items():
        if with_torch or not module.endswith(".torch"):
            for name in set(names) - DELETED_NAMES.get(module, set()):
                exec(f"from {module} import {name}", {})
