"""Who may ask what, settled before any route runs or any body is read."""

import hashlib
import secrets
from dataclasses import dataclass
from urllib.parse import quote

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from whyfor.web import limits
from whyfor.web.pages import refusal

_LOOPBACK = ("localhost", "127.0.0.1", "::1")
#: A judge's link carries a key of its own, which its routes check.
_OPEN_TO_JUDGES = ("/j/", "/api/j/", "/static/")
#: No browser keeps a cookie for longer.
_COOKIE_SECONDS = 400 * 86_400
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Access:
    #: What browsers call this server, besides the loopback names.
    name: str = "127.0.0.1"
    #: `serve` always has one.
    token: str | None = None
    shared: bool = False

    def address(self, port: int) -> str:
        return f"http://[{self.name}]:{port}" if ":" in self.name else f"http://{self.name}:{port}"


class Guard:
    def __init__(self, app: ASGIApp, access: Access) -> None:
        self.app, self.access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                for name, value in _HEADERS.items():
                    MutableHeaders(scope=message).setdefault(name, value)
            await send(message)

        instead = None
        if scope["type"] == "http":
            request = Request(scope)
            instead = self._if_foreign(request) or self._if_locked(request) or _if_large(request)
        await (instead or self.app)(scope, receive, with_headers)

    def _if_foreign(self, request: Request) -> Response | None:
        """Another site's page can send a browser here, even under its own name (DNS rebinding)."""
        headers = request.headers
        host = headers.get("host", "").lower()
        name, _, port = host.rpartition(":")
        if (name if port.isdigit() else host).strip("[]") not in (*_LOOPBACK, self.access.name):
            advice = "Its owner can start it as `whyfor serve --share NAME`."
            return refusal(request, 403, f"This server does not go by that name. {advice}")
        own = (f"http://{host}", f"https://{host}")
        from_elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
        follows_link = request.method == "GET" and headers.get("sec-fetch-dest") == "document"
        if headers.get("origin", own[0]) not in own or (from_elsewhere and not follows_link):
            advice = " A proxy must pass the Host header on as it is." if self.access.shared else ""
            return refusal(request, 403, f"Requests from other sites are refused.{advice}")
        return None

    def _if_locked(self, request: Request) -> Response | None:
        token, path = self.access.token, request.scope["path"]
        if not token or path.startswith(_OPEN_TO_JUDGES):
            return None

        def fits(given: str) -> bool:
            return secrets.compare_digest(given.encode(errors="replace"), token.encode())

        # Browsers share cookies between ports, so servers with other tokens need other names.
        cookie = f"whyfor-{hashlib.sha256(token.encode()).hexdigest()[:8]}"
        is_page = request.method == "GET" and not path.startswith("/api/")
        if is_page and fits(request.query_params.get("token", "").strip()):
            # The token leaves the address, which may then be copied to others.
            query = request.url.remove_query_params("token").query
            onward = RedirectResponse(f"/{quote(path.lstrip('/'))}?{query}".rstrip("?"), 303)
            onward.set_cookie(cookie, token, _COOKIE_SECONDS, httponly=True, samesite="lax")
            return onward
        bearer = request.headers.get("authorization", "").removeprefix("Bearer ")
        if fits(bearer) or fits(request.cookies.get(cookie, "")):
            return None
        if is_page:
            return refusal(request, 401, "Open the address that `whyfor serve` printed.")
        advice = "Send the token that `whyfor serve` printed as `Authorization: Bearer TOKEN`"
        return refusal(request, 401, f"{advice}, or open that address in this browser.")


def _if_large(request: Request) -> Response | None:
    if "transfer-encoding" in request.headers:
        return refusal(request, 411, "Send the body with a Content-Length.")
    upload = request.scope["path"] == "/api/uploads"
    most = limits.UPLOAD_BYTES if upload else limits.BODY_BYTES
    if int(request.headers.get("content-length", 0)) > most:
        advice = " Gzip it, or run `whyfor audit` on it." if upload else ""
        return refusal(request, 413, f"That is over the limit of {most // 2**20} MB.{advice}")
    return None
