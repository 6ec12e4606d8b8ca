"""What a target that is written on request adds to each op's page and tests.

It has the text in `partials/page.md.jinja` and `partials/test.py.jinja`, in its own
folder of templates. These are rendered even while the target is off, so that a user's
override of their blocks always shows.
"""

from collections.abc import Mapping
from typing import Protocol, TypeAlias

from ..render.target import Target
from .python.view import PythonOp


class OptionalTarget(Target, Protocol):
    def page_section(self, op: PythonOp) -> object:
        """What its partial reads as `op.page.NAME`. That is None while it is off."""

    def has_test(self, op: PythonOp) -> bool:
        """What its partial reads as `op.tests.checks_NAME`."""


OptionalTargets: TypeAlias = Mapping[str, OptionalTarget | None]
"""All that exist, by name, with None for each that is off."""
