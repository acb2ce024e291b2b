"""Who may ask, and the headers that tell a browser to trust nothing in an answer."""

import hmac
import re
import socket
from base64 import b64decode
from collections.abc import Iterable
from functools import lru_cache
from http import HTTPStatus
from ipaddress import ip_address

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+?)\.?)(?::[0-9]{1,5})?")
_HEADERS = [
    (
        b"content-security-policy",
        b"default-src 'none'; style-src 'self'; script-src 'self'; img-src 'self'; "
        b"form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"no-referrer"),
    (b"cache-control", b"private, no-cache"),
]


class Access:
    """Middleware. With `is_public`, the server listens beyond loopback, and there is a token."""

    def __init__(
        self, app: ASGIApp, *, token: str | None, hosts: Iterable[str], is_public: bool
    ) -> None:
        self._app, self._token, self._is_public = app, token, is_public
        own = [socket.gethostname()] * is_public
        self._names = {name.lower().rstrip(".") for name in ("localhost", *own, *hosts)}
        self._is_own = lru_cache(maxsize=64)(self._names_this_server)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        await (self._refusal(scope) or self._app)(scope, receive, send_guarded)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        # A web page can have its own name resolve to this machine, and would then read answers.
        if not self._is_own(headers.get("host", "")):
            reason = "The Host header does not name this server. --allow-host adds a name.\n"
            return PlainTextResponse(reason, HTTPStatus.FORBIDDEN)
        # Another site cannot read an answer, but could time one. It may link to a page.
        if headers.get("sec-fetch-site") in ("cross-site", "same-site") and (
            headers.get("sec-fetch-dest") != "document"
            or scope["method"] != "GET"
            or headers.get("sec-fetch-user") != "?1"
        ):
            return PlainTextResponse("Other sites may not send requests.\n", HTTPStatus.FORBIDDEN)
        if self._token and not hmac.compare_digest(
            _credential(headers.get("authorization", "")), self._token.encode()
        ):
            return PlainTextResponse(
                "Give the token as `Authorization: Bearer TOKEN`, or as the password.\n",
                HTTPStatus.UNAUTHORIZED,
                {"www-authenticate": 'Basic realm="LiDS", charset="UTF-8"'},
            )
        return None

    def _names_this_server(self, host: str) -> bool:
        """Any port will do, so that tunnels work."""
        if not (found := _HOST.fullmatch(host.lower())):
            return False
        try:
            address = ip_address(found[1] or found[2])
        except ValueError:
            return found[2] in self._names
        is_well_formed = (address.version == 6) == bool(found[1])
        is_known = self._is_public or address.is_loopback or str(address) in self._names
        return is_well_formed and is_known


def _credential(authorization: str) -> bytes:
    scheme, _, value = authorization.encode("latin-1").partition(b" ")
    if scheme.lower() == b"basic":
        try:
            return b64decode(value).partition(b":")[2]
        except ValueError:
            return b""
    return value.strip() if scheme.lower() == b"bearer" else b""
