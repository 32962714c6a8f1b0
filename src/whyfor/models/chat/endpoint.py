"""A server's address, and the one key that may go there."""

import ipaddress
import os
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from whyfor.core.errors import InputError

if TYPE_CHECKING:
    import httpx2

_OPENAI_HOST = "api.openai.com"
_OPENAI_ACCOUNT = {"OpenAI-Organization": "OPENAI_ORG_ID", "OpenAI-Project": "OPENAI_PROJECT_ID"}


class Endpoint:
    """OpenAI's key goes to OpenAI alone, and no key crosses a network in plain HTTP."""

    def __init__(self, url: str, flag: str) -> None:
        try:
            parts = urlsplit(url := url.strip())
            is_whole = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_whole = False
        # The address is shown and stored, so it may hold no secret. Nor is a wrong one quoted.
        if not is_whole or not url.isprintable() or "\\" in url:
            raise InputError(f"{flag}-url takes an address such as http://localhost:8080/v1.")
        host = str(parts.hostname)
        self._is_openai = f".{host}".endswith(f".{_OPENAI_HOST}")  # regions have a subdomain
        self._variable = "OPENAI_API_KEY" if self._is_openai else "WHYFOR_API_KEY"
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise InputError(
                f"{flag}-url takes no user, password or query. Put a key in {self._variable}."
            )
        self.url, self.is_here = url.rstrip("/"), _is_this_machine(host)
        self._is_private = self.is_here or parts.scheme == "https"

    def client(self) -> "httpx2.Client":
        import httpx2

        headers = {}
        if self._is_private and (key := _header_value(self._variable)):
            headers["Authorization"] = f"Bearer {key}"
        if self._is_private and self._is_openai:
            account = {name: _header_value(each) for name, each in _OPENAI_ACCOUNT.items()}
            headers |= {name: value for name, value in account.items() if value}
        try:
            # A redirect would send the text to an address that nobody named. So would a proxy
            # from the environment, if the server is on this machine.
            return httpx2.Client(
                headers=headers, follow_redirects=False, trust_env=not self.is_here
            )
        except (ImportError, ValueError, httpx2.InvalidURL):  # the text may hold a password
            raise InputError(
                "The proxy in HTTPS_PROXY, HTTP_PROXY or ALL_PROXY cannot be used. It must start "
                "with http://, https:// or socks5://, and SOCKS needs `pip install socksio`."
            ) from None

    def about_the_key(self) -> str:
        """What to say of a server that refuses us: it follows "The server at ..."."""
        if not self._is_private:
            return (
                "wants a key, and none is sent over plain HTTP to another machine. Use https or "
                f"an SSH tunnel, and set {self._variable}"
            )
        if _header_value(self._variable):
            return f"refused the key in {self._variable}"
        return f"wants a key. Set {self._variable}"

    def without_key(self, text: str) -> str:
        key = _header_value(self._variable)
        return text.replace(key, "[key]") if key else text


def _is_this_machine(host: str) -> bool:
    try:
        address = ipaddress.ip_address(host)
    except ValueError:
        return host == "localhost"
    return address.is_loopback or address.is_unspecified


def _header_value(variable: str) -> str:
    value = os.environ.get(variable, "").strip()
    if not (value.isascii() and value.isprintable()):
        raise InputError(f"{variable} holds a character that no key has. Set it again.")
    return value
