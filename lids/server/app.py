"""The routes."""

import mimetypes
from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.responses import HTMLResponse, PlainTextResponse, RedirectResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp, Receive, Scope, Send

from . import answers, pages, protocol
from .answers import Question
from .formats import FOR_TRIPLES, negotiate
from .limits import RefusedError
from .pages import editor
from .pages.editor import Preview
from .pages.rendering import render
from .pool import Outcome
from .service import Service

_ENDPOINTS = ("/sparql", "/sparql/")
_METHODS = ("GET", "HEAD", "POST")
_REFUSALS = (RefusedError, HTTPException, ClientDisconnect)
_STATIC_TYPES = {".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}
_LONGEST_LINK = 8000  # what proxies commonly allow
_WAITING_ANSWERS = 8  # of the largest size


class _Routes:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._name = service.graph.name
        self._result_mb = service.queries.limits.result_mb
        self._outbox = protocol.Outbox(_WAITING_ANSWERS * self._result_mb)

    async def sparql(self, request: Request) -> Response:
        if request.method not in _METHODS:
            raise HTTPException(
                HTTPStatus.METHOD_NOT_ALLOWED, headers={"allow": ", ".join(_METHODS)}
            )
        if (question := await protocol.read_question(request)) is None:
            if negotiate(protocol.accept_of(request), *FOR_TRIPLES, "text/html") == "text/html":
                return RedirectResponse("/query", HTTPStatus.SEE_OTHER)
            question = protocol.description(request)
        answer = await self._ask(request, answers.answer, question, self._result_mb)
        return self._outbox.response(answer, {"vary": "accept"})

    async def page(self, request: Request) -> Response:
        asked = self._name, request.scope["path"], dict(request.query_params)
        return HTMLResponse(await self._service.look_up(pages.show, *asked))

    async def editor(self, request: Request) -> Response:
        query = await protocol.read_edited_query(request)
        if request.method == "POST" and len(link := editor.link_to(query)) <= _LONGEST_LINK:
            return RedirectResponse(link, HTTPStatus.SEE_OTHER)  # so that it can be shared
        if not query.strip():
            return self._show_editor(request, query)
        question = Question(query, protocol.endpoint_of(request))
        try:
            return self._show_editor(
                request, query, await self._ask(request, editor.preview, question)
            )
        except RefusedError as refusal:
            return self._show_editor(request, query, error=refusal)

    async def download(self, request: Request) -> Response:
        suffix = request.path_params["suffix"]
        if suffix not in editor.DOWNLOADS:
            raise HTTPException(HTTPStatus.NOT_FOUND)
        query = await protocol.read_edited_query(request)
        question = Question(query, protocol.endpoint_of(request), editor.DOWNLOADS[suffix])
        write = answers.spreadsheet if suffix == "csv" else answers.answer
        try:
            answer = await self._ask(request, write, question, self._result_mb)
        except RefusedError as refusal:
            return self._show_editor(request, query, error=refusal)
        disposition = f'attachment; filename="result.{suffix}"'
        return self._outbox.response(answer, {"content-disposition": disposition})

    async def _ask(
        self, request: Request, function: Callable[..., Outcome], *arguments: Any
    ) -> Outcome:
        return await self._service.ask(function, *arguments, is_abandoned=request.is_disconnected)

    def _show_editor(
        self,
        request: Request,
        query: str,
        preview: Preview | None = None,
        error: RefusedError | None = None,
    ) -> Response:
        html = render(
            "query",
            graph=self._name,
            query=query or editor.examples()[0],
            endpoint=protocol.endpoint_of(request),
            examples=editor.examples(),
            preview=preview,
            error=error,
            place=error and editor.place_of(error.message),
        )
        return HTMLResponse(html, error.status if error else HTTPStatus.OK)

    async def refuse(self, request: Request, error: Exception) -> Response:
        status, reason, headers = HTTPStatus.BAD_REQUEST, "The request was cut off.", {}
        if isinstance(error, RefusedError):
            status, reason = error.status, error.message
        elif isinstance(error, HTTPException):
            status, headers = HTTPStatus(error.status_code), dict(error.headers or {})
            reason = f"{status.description}."
        if status == HTTPStatus.SERVICE_UNAVAILABLE:
            headers["retry-after"] = "5"
        if request.scope["path"] in _ENDPOINTS:
            return PlainTextResponse(f"{reason}\n", status, headers)
        html = render("error", graph=self._name, status=status, reason=reason)
        return HTMLResponse(html, status, headers)


def build_app(service: Service) -> ASGIApp:
    # On Windows the registry decides these, and browsers refuse a script sent as plain text.
    for suffix, media_type in _STATIC_TYPES.items():
        mimetypes.add_type(media_type, suffix)
    routes = _Routes(service)
    site = Starlette(
        routes=[
            *(Route(path, routes.page) for path in pages.PAGES),
            Route("/query", routes.editor, methods=_METHODS),
            Route("/result.{suffix}", routes.download, methods=_METHODS),
            Mount("/static", StaticFiles(directory=Path(__file__).with_name("static"))),
        ],
        exception_handlers=dict.fromkeys(_REFUSALS, routes.refuse),
    )

    async def app(scope: Scope, receive: Receive, send: Send) -> None:
        """The endpoint goes past the router and its layers, which cost more than a small query."""
        if scope["path"] not in _ENDPOINTS:
            await site(scope, receive, send)
            return
        request = Request(scope, receive)
        try:
            response = await routes.sparql(request)
        except _REFUSALS as error:
            response = await routes.refuse(request, error)
        await response(scope, receive, send)

    return app
