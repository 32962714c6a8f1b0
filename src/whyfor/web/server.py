"""`whyfor.serve`."""

import ipaddress
import os
import secrets
import socket
from contextlib import suppress
from urllib.parse import quote

import uvicorn

from whyfor.core.errors import InputError
from whyfor.core.files import home, replacing
from whyfor.core.settings import command
from whyfor.web.app import create_app
from whyfor.web.guard import Access
from whyfor.web.settings import ServeSettings

_SHORTEST_TOKEN = 16


@command(ServeSettings)
def serve(settings: ServeSettings) -> None:
    """Serve the page until Ctrl-C."""
    share = settings.share and settings.share.strip("[]").lower()
    host, port, token = settings.host or share or "127.0.0.1", settings.port, settings.token
    if not share and not _is_loopback(host):
        raise InputError(
            f"--host {host} would let other machines in. To allow that, add --share NAME, with "
            "the name or address under which they reach this one."
        )
    if share and (share in ("0.0.0.0", "::") or "/" in share or share.count(":") == 1):
        raise InputError(
            f"--share takes the name or address that others would type, with no port; not {share}. "
            "To listen on every address, add --host 0.0.0.0."
        )
    if token is None:
        token = os.environ.get("WHYFOR_TOKEN") or None
    if token is not None and (len(token) < _SHORTEST_TOKEN or quote(token) != token):
        raise InputError(f"--token needs {_SHORTEST_TOKEN} or more letters, digits, - or _.")
    access = Access(share or host, token or _stored_token(), bool(share))
    app = create_app(settings, access)
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Cannot listen on {host}, port {port}: {error.strerror}. Try another --port or --host."
        ) from error
    address = access.address(listener.getsockname()[1])
    print(f"whyfor is at {address}/?token={access.token}", flush=True)
    # No access log: it would hold the token and the judges' links.
    config = uvicorn.Config(
        app, log_level="warning", access_log=False, ws="none", timeout_graceful_shutdown=2
    )
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])


def _stored_token() -> str:
    """It is made once, so that saved addresses and a browser's cookie outlive a restart."""
    path = home() / "token"
    if not path.is_file() or len(path.read_text().strip()) < _SHORTEST_TOKEN:
        with replacing(path) as draft:
            draft.touch(0o600)
            draft.write_text(secrets.token_urlsafe(24))
    return path.read_text().strip()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
