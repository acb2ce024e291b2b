"""Listen, serve until interrupted, and leave nothing behind."""

import gc
import signal
import socket
from collections.abc import Callable, Sequence
from contextlib import suppress
from ipaddress import ip_address

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from ..errors import LidsError
from ..ingest.migrations import open_graph
from .access import Access
from .app import build_app
from .endings import handle_endings
from .limits import Limits
from .service import Service

_LONGEST_HEAD = 1 << 18  # the address and the headers of a request
_MOST_CONNECTIONS = 900  # under the usual limit on open files


class TokenNeededError(LidsError):
    """The address can be reached from other machines, and no token was given."""


class _BoundedHttp(HttpToolsProtocol):
    """The fast parser would keep reading an address or a header that never ends."""

    _head = 0

    def data_received(self, data: bytes) -> None:
        self._head += len(data)
        super().data_received(data)
        if self._head > _LONGEST_HEAD and not self.transport.is_closing():
            self.send_400_response("The address or the headers are too long. POST a long query.")

    def on_headers_complete(self) -> None:
        # The parser of addresses stops at 64 KB. The request's task has not begun on return.
        self.url, _, parameters = self.url.partition(b"?")
        super().on_headers_complete()
        self.scope["query_string"] = parameters

    def on_body(self, body: bytes) -> None:
        self._head -= len(body)
        super().on_body(body)

    def on_message_complete(self) -> None:
        self._head = 0
        super().on_message_complete()


class _Server(uvicorn.Server):
    def __init__(
        self, config: uvicorn.Config, service: Service, on_ready: Callable[[], None]
    ) -> None:
        super().__init__(config)
        self._service, self._on_ready = service, on_ready

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        try:
            await self._service.start()
        except BaseException:
            await self._service.close()
            raise
        await super().startup(sockets)
        self._on_ready()

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        await self._service.close()  # first, so that running queries end at once
        await super().shutdown(sockets)


def serve(
    name: str,
    *,
    host: str,
    port: int,
    token: str | None,
    allowed_hosts: Sequence[str],
    limits: Limits,
    on_ready: Callable[[str], None],
) -> None:
    open_graph(name).view()
    gc.set_threshold(700)  # Python's own; the command line's is for short runs
    # Uvicorn takes SIGTERM over while it runs, and raises it again when it has shut down.
    handle_endings(lambda: signal.raise_signal(signal.SIGTERM))
    for ending in (signal.SIGINT, signal.SIGTERM):
        signal.signal(ending, signal.default_int_handler)
    with suppress(KeyboardInterrupt), _listen(host, port, has_token=bool(token)) as listener:
        address, port = listener.getsockname()[:2]
        is_public = not ip_address(address).is_loopback
        service = Service(name, limits)
        config = uvicorn.Config(
            Access(
                build_app(service), token=token, hosts=[host, *allowed_hosts], is_public=is_public
            ),
            http=_BoundedHttp,
            ws="none",
            lifespan="off",
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            limit_concurrency=_MOST_CONNECTIONS,
            timeout_keep_alive=75,
            timeout_graceful_shutdown=2,
        )
        shown = socket.gethostname() if ip_address(address).is_unspecified else address
        url = f"http://[{shown}]:{port}" if ":" in shown else f"http://{shown}:{port}"
        _Server(config, service, lambda: on_ready(url)).run([listener])


def _listen(host: str, port: int, *, has_token: bool) -> socket.socket:
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, *_, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        if not (has_token or ip_address(address[0]).is_loopback):
            raise TokenNeededError(
                f"Other machines can reach {host}, so it needs a token: set LIDS_TOKEN to a long "
                "random text, or give --token."
            )
        listener = socket.create_server(address, family=family)
    except (OSError, UnicodeError) as error:
        reason = str(getattr(error, "strerror", None) or error).partition(" (")[0]
        raise LidsError(
            f"Cannot listen on {host!r}, port {port}: {reason}. --port 0 picks a free port."
        ) from None
    # Without this, a client on a kept connection waits 40 ms for the body of each answer.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
