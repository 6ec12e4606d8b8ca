"""`opwright upgrade`."""

from ..config import load_config
from ..diagnostics import printable
from .options import SpecsArgument


def upgrade(specs: SpecsArgument = None) -> None:
    """Rewrite the specs' links to bundled functions that have moved or gone."""
    from ..upgrade.project import upgrade_project

    changes = upgrade_project(load_config(specs=specs))
    for change in changes:
        print(printable(change))
    print("now run `opwright generate`" if changes else "the specs are up to date")
