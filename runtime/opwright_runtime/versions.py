"""Refuses a generated package that is newer than this runtime."""

import re
import sys

from .mixing import RUNTIME


def require_version(needed: str, package: str) -> None:
    """`needed` is the version of opwright that generated `package`."""
    installed = sys.modules[RUNTIME].__version__
    if _release(installed) < _release(needed):
        raise ImportError(
            f"{package} needs opwright {needed} or later, but {installed} is "
            "installed; upgrade opwright",
            name=package,
        )


def _release(version: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", version)[:3]]
