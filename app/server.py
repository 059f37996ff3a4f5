"""Serving the page: on loopback unless a password is set, and with nothing sent out."""

import hmac
import os
import signal
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.middleware import Middleware
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from ..rag import Library
from ..vision import load_model
from ..vision.errors import CrossfootError
from .terminal import tell

LOOPBACK = ("127.0.0.1", "localhost", "::1")
MAX_UPLOAD = "200mb"


class OwnPageOnly:
    """Refuses requests made by other sites, and on loopback those for another site's name."""

    def __init__(self, app: ASGIApp, local: bool) -> None:
        self.app, self.local = app, local

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self.app
        if scope["type"] != "lifespan" and not self._allows(Headers(scope=scope)):
            app = PlainTextResponse("Crossfoot answers only its own page.", 403)
        await app(scope, receive, send)

    def _allows(self, headers: Headers) -> bool:
        host, origin = headers.get("host", ""), headers.get("origin")
        try:
            named = not self.local or urlsplit(f"//{host}").hostname in LOOPBACK
            return named and (origin is None or urlsplit(origin).netloc == host)
        except ValueError:
            return False


def run(library: Library, host: str, port: int) -> None:
    """Serve until interrupted."""
    password = os.environ.get("CROSSFOOT_PASSWORD", "")
    if host not in LOOPBACK and not password:
        raise CrossfootError(
            f"Serving on {host} opens the library to the network: set CROSSFOOT_PASSWORD first."
        )
    _check_address(host, port)
    library.filings()  # a library that cannot be opened fails here, not in the browser
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with TemporaryDirectory(prefix="crossfoot-") as uploads, suppress(KeyboardInterrupt):
        # Gradio reads both when it is imported.
        os.environ.update(GRADIO_TEMP_DIR=uploads, GRADIO_ANALYTICS_ENABLED="False")
        from .page import THEME, build_page

        def admits(user: str, given: str) -> bool:
            return hmac.compare_digest(given.encode(), password.encode())

        page = build_page(library)
        _, url, _ = page.launch(
            server_name=f"[{host}]" if ":" in host else host,
            server_port=port,
            auth=admits if password else None,
            app_kwargs={"middleware": [Middleware(OwnPageOnly, local=host in LOOPBACK)]},
            max_file_size=MAX_UPLOAD,
            theme=THEME,
            css_paths=Path(__file__).with_name("page.css"),
            footer_links=[],
            share=False,
            ssr_mode=False,
            mcp_server=False,
            enable_monitoring=False,
            run_history=False,
            prevent_thread_lock=True,
            quiet=True,
        )
        tell(f"Crossfoot is at {url} (library: {library.directory}). Ctrl-C stops it.")
        threading.Thread(target=_warm_up, args=[library.model], daemon=True).start()
        try:
            while True:
                time.sleep(1)
        finally:
            page.close(verbose=False)


def _check_address(host: str, port: int) -> None:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        socket.create_server((host, port), family=family).close()
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno and error.errno > 0 else "no such address"
        raise CrossfootError(
            f"Cannot listen on {host}:{port}: {cause}. Choose another --port or --host."
        ) from error


def _warm_up(model: str) -> None:
    try:
        load_model(model)
    except CrossfootError as error:
        tell(str(error))
