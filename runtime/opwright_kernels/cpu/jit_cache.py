"""numba's disk cache, changed so that whatever goes wrong with it only costs time."""

import pickle
import zlib
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from numba.core import caching, serialize

_caching: Any = caching
_dumps: Any = serialize.dumps


class _CheckedFiles(_caching.IndexDataCacheFile):  # type: ignore[misc]
    """Each entry has a checksum, and says what it was compiled from.

    Damaged machine code would crash the process. And numba writes the index first, so
    after a failed write it may point to the code of another signature or source.
    """

    def save(self, key: object, data: object) -> None:
        payload = _dumps((self._origin(key), data))
        super().save(key, (zlib.crc32(payload), payload))

    def load(self, key: object) -> object:
        checksum, payload = super().load(key) or (None, b"")
        if checksum != zlib.crc32(payload):
            return None
        origin, data = pickle.loads(payload)
        return data if origin == self._origin(key) else None

    def _origin(self, key: object) -> object:
        return self._version, self._source_stamp, key

    def _load_index(self) -> dict[object, str]:
        try:
            return dict(super()._load_index())
        except Exception:  # the next save replaces it
            return {}


class _TolerantCache(_caching.FunctionCache):  # type: ignore[misc]
    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        name = self._impl.filename_base
        self._cache_file = _CheckedFiles(self.cache_path, name, stamp)

    def _load_overload(self, signature: object, context: object) -> object:
        try:
            return super()._load_overload(signature, context)
        except Exception:  # a damaged pickle may raise anything
            return None

    def _save_overload(self, signature: object, compiled: object) -> None:
        with suppress(Exception):
            super()._save_overload(signature, compiled)


def enable_caching(dispatcher: Any) -> None:
    # numba tries the source's folder, then the user's. With neither, do without.
    with suppress(RuntimeError, OSError):
        dispatcher._cache = _TolerantCache(dispatcher.py_func)
