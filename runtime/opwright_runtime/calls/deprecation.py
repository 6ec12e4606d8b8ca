"""`@deprecated` for type checkers and editors, on any Python and with nothing installed.

Checkers carry their own stubs of `typing_extensions`. At run time the op itself warns,
once for each call and at the caller's line, so the decorator only leaves its mark.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from typing_extensions import deprecated
else:

    def deprecated(message):
        def mark(target):
            target.__deprecated__ = message
            return target

        return mark


__all__ = ["deprecated"]
