"""The SPARQL 1.1 Protocol, for queries: from a request to a question, and an answer back."""

import asyncio
from collections import defaultdict
from http import HTTPStatus
from urllib.parse import parse_qsl

from pyoxigraph import NamedNode
from starlette.requests import Request
from starlette.responses import Response
from starlette.types import Receive, Scope, Send

from .. import queries
from ..graph.syntax import ONLY_READS
from .answers import Answer, Question
from .limits import LARGEST_REQUEST, MEGABYTE, RefusedError

_FORM, _QUERY = "application/x-www-form-urlencoded", "application/sparql-query"
_UPDATE = "application/sparql-update"
# A form's empty field, and how rdflib asks for the endpoint's own default graph.
_NO_GRAPH = ("", "urn:x-rdflib:default")
_PATIENCE_SECONDS = 60  # with a client that stops sending or reading
_CHUNK = 1 << 18


async def read_question(request: Request) -> Question | None:
    """Return None for a bare GET, which asks for the service description."""
    given = _parse_form(request.scope["query_string"])
    if request.method == "POST":
        media_type, *options = request.headers.get("content-type", "").lower().split(";")
        if (media_type := media_type.strip()) == _UPDATE:
            raise RefusedError(HTTPStatus.FORBIDDEN, ONLY_READS)
        charsets = {o.partition("=")[2].strip(' "') for o in options if "charset" in o}
        if media_type not in (_FORM, _QUERY) or charsets - {"utf-8", "utf8", "us-ascii"}:
            raise RefusedError(
                HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"POST a query as {_QUERY} or {_FORM}, in UTF-8."
            )
        body = await _read_body(request)
        posted = _parse_form(body) if media_type == _FORM else {"query": [_decode(body)]}
        for name, values in posted.items():
            given[name] += values
    elif not given:
        return None
    if "update" in given:
        raise RefusedError(HTTPStatus.FORBIDDEN, ONLY_READS)
    if len(given["query"]) != 1:
        raise RefusedError(HTTPStatus.BAD_REQUEST, "Give exactly one `query`.")
    return Question(
        given["query"][0].removeprefix("\ufeff"),
        endpoint_of(request),
        accept_of(request),
        tuple(iri for iri in given["default-graph-uri"] if iri not in _NO_GRAPH),
        tuple(iri for iri in given["named-graph-uri"] if iri not in _NO_GRAPH),
    )


async def read_edited_query(request: Request) -> str:
    """The editor posts its text, which may be too long for an address. Links to it do not."""
    encoded = await _read_body(request) if request.method == "POST" else b""
    given = _parse_form(encoded or request.scope["query_string"])["query"]
    return given[0].replace("\r\n", "\n") if given else ""


def description(request: Request) -> Question:
    endpoint = endpoint_of(request)
    query = queries.text("pages/service", endpoint=NamedNode(endpoint))
    return Question(query, endpoint, accept_of(request))


def endpoint_of(request: Request) -> str:
    return f"{request.scope['scheme']}://{request.headers['host']}/sparql"


def accept_of(request: Request) -> str:
    return ",".join(request.headers.getlist("accept"))


class Outbox:
    """Bounds the memory in answers that wait for slow clients."""

    def __init__(self, room_mb: float) -> None:
        self.room = room_mb * MEGABYTE

    def response(self, answer: Answer, headers: dict[str, str]) -> Response:
        if len(answer.body) <= _CHUNK:
            return Response(answer.body, headers=headers, media_type=answer.media_type)
        if len(answer.body) > self.room:
            raise RefusedError(
                HTTPStatus.SERVICE_UNAVAILABLE,
                "The server is still sending other large answers. Try again later.",
            )
        return _LargeResponse(self, answer, headers)


class _LargeResponse(Response):
    def __init__(self, outbox: Outbox, answer: Answer, headers: dict[str, str]) -> None:
        super().__init__(answer.body, headers=headers, media_type=answer.media_type)
        self._outbox = outbox

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        size = len(self.body)
        self._outbox.room -= size
        try:
            await send({"type": "http.response.start", "status": 200, "headers": self.raw_headers})
            for start in range(0, size, _CHUNK):
                chunk, is_last = self.body[start : start + _CHUNK], start + _CHUNK >= size
                message = {"type": "http.response.body", "body": chunk, "more_body": not is_last}
                await asyncio.wait_for(send(message), _PATIENCE_SECONDS)
        except TimeoutError:
            pass  # the connection is closed short of its Content-Length, which clients notice
        finally:
            self._outbox.room += size


async def _read_body(request: Request) -> bytes:
    body = bytearray()
    try:
        async with asyncio.timeout(_PATIENCE_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > LARGEST_REQUEST:
                    raise RefusedError(
                        HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                        f"A request may have {LARGEST_REQUEST // MEGABYTE} MB at most.",
                    )
    except TimeoutError:
        raise RefusedError(HTTPStatus.REQUEST_TIMEOUT, "The request never ended.") from None
    return bytes(body)


def _parse_form(encoded: bytes) -> defaultdict[str, list[str]]:
    given: defaultdict[str, list[str]] = defaultdict(list)
    try:
        pairs = parse_qsl(_decode(encoded), True, errors="strict", max_num_fields=20_000)
    except ValueError as error:
        raise RefusedError(
            HTTPStatus.BAD_REQUEST, f"The parameters are unreadable: {error}."
        ) from None
    for name, value in pairs:
        given[name].append(value)
    return given


def _decode(encoded: bytes) -> str:
    try:
        return encoded.decode()
    except UnicodeDecodeError as error:
        raise RefusedError(
            HTTPStatus.BAD_REQUEST, f"The request is not UTF-8, at byte {error.start}."
        ) from None
