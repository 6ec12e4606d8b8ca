"""File names that Linux, macOS and Windows all take."""

import hashlib

# Windows takes these for devices, whatever their case and ending.
DEVICES = (
    *("con", "prn", "aux", "nul"),
    *(f"{port}{digit}" for port in ("com", "lpt") for digit in "0123456789¹²³"),
)
# A site generator takes these for the page of their folder.
_FOLDER_PAGES = ("index", "readme")
RESERVED_STEMS = (*DEVICES, *_FOLDER_PAGES)

_MAX_NAME_BYTES = 255
_KEPT_BYTES = 60


def fit_stem(stem: str, affixes: str = ".md") -> str:
    """`stem`, or its start and a digest if it makes too long a name with `affixes`."""
    data = stem.encode()
    if len(data) + len(affixes) <= _MAX_NAME_BYTES:
        return stem
    start = data[:_KEPT_BYTES].decode(errors="ignore")
    return f"{start}_{hashlib.sha256(data).hexdigest()[:12]}"
