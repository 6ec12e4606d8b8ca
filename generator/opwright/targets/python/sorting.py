"""The orders that import sorters want."""

import re


def natural(name: str) -> list[str]:
    return [
        part.zfill(9) if part.isdigit() else part
        for part in re.findall(r"\d+|\D", name)
    ]
