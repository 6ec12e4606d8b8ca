"""Previews a site on this machine, and builds it again when its pages have changed."""

import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import suppress
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from ..diagnostics import UserError
from .builder import NOT_FOUND
from .sources import Sources, pages_in

_HOST = "127.0.0.1"


class _Preview:
    def __init__(self, sources: Sources, build: Callable[[], object]) -> None:
        self._sources = sources
        self._build = build
        self._lock = threading.Lock()
        self._built_from = self._snapshot()
        build()

    def refresh(self) -> None:
        """A build that fails leaves the last good site on show."""
        with self._lock:
            try:
                if (snapshot := self._snapshot()) != self._built_from:
                    self._built_from = snapshot
                    self._build()
            except (UserError, OSError) as error:
                print(error, file=sys.stderr)

    def _snapshot(self) -> dict[Path, int]:
        pages = (page for folder in self._sources.folders for page in pages_in(folder))
        return {page: page.stat().st_mtime_ns for page in pages}


def serve_site(sources: Sources, port: int, build: Callable[[Path], object]) -> None:
    """Serve until interrupted. `build` writes the site into the folder it is given."""

    class Handler(SimpleHTTPRequestHandler):
        def __init__(self, *arguments: Any) -> None:
            # A browser drops connections whenever it leaves a page early.
            with suppress(ConnectionError):
                super().__init__(*arguments, directory=site)

        def do_GET(self) -> None:
            if self.path.partition("?")[0].endswith(("/", ".html")):
                preview.refresh()
            super().do_GET()

        def send_error(self, code: int, *details: Any, **more: Any) -> None:
            if code != HTTPStatus.NOT_FOUND or self.command != "GET":
                super().send_error(code, *details, **more)
                return
            self.send_response(code)
            self.send_header("Content-Type", "text/html; charset=utf-8")
            self.end_headers()
            self.wfile.write(Path(site, NOT_FOUND).read_bytes())

        def end_headers(self) -> None:
            self.send_header("Cache-Control", "no-store")
            super().end_headers()

        def log_message(self, format: str, *args: Any) -> None:
            """Requests are not worth a line each."""

    try:
        server = ThreadingHTTPServer((_HOST, port), Handler)
    except OSError as error:
        message = (
            f"can't listen on port {port}: {error.strerror}; choose another --port"
        )
        raise UserError.at("opwright", "port", message) from None
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with (
        suppress(KeyboardInterrupt),
        server,
        tempfile.TemporaryDirectory(prefix="opwright-preview-") as site,
    ):
        preview = _Preview(sources, lambda: build(Path(site)))
        print(
            f"Serving http://{_HOST}:{server.server_port}/ (Ctrl-C stops)", flush=True
        )
        server.serve_forever()
