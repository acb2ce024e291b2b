"""The routes."""

from http import HTTPStatus
from pathlib import Path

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
from .pages.rendering import render
from .service import Service

_ENDPOINTS = ("/sparql", "/sparql/")
_METHODS = ("GET", "HEAD", "POST")
_REFUSALS = (RefusedError, HTTPException, ClientDisconnect)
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
        answer = await self._service.ask(request, answers.answer, question, self._result_mb)
        return self._outbox.response(answer, {"vary": "accept"})

    async def page(self, request: Request) -> Response:
        return HTMLResponse(
            await self._service.show(request.scope["path"], dict(request.query_params))
        )

    async def editor(self, request: Request) -> Response:
        query, endpoint = request.query_params.get("query", ""), protocol.endpoint_of(request)
        preview, error = None, None
        if query.strip():
            try:
                preview = await self._service.ask(
                    request, editor.preview, Question(query, endpoint)
                )
            except RefusedError as refusal:
                error = refusal.with_traceback(None)
        html = render(
            "query",
            graph=self._name,
            query=query,
            endpoint=endpoint,
            examples=editor.examples(),
            preview=preview,
            error=error,
        )
        return HTMLResponse(html, error.status if error else HTTPStatus.OK)

    async def download(self, request: Request) -> Response:
        suffix = request.path_params["suffix"]
        if suffix not in editor.DOWNLOADS:
            raise HTTPException(HTTPStatus.NOT_FOUND)
        query = request.query_params.get("query", "")
        question = Question(query, protocol.endpoint_of(request), editor.DOWNLOADS[suffix])
        write = answers.spreadsheet if suffix == "csv" else answers.answer
        answer = await self._service.ask(request, write, question, self._result_mb)
        disposition = f'attachment; filename="result.{suffix}"'
        return self._outbox.response(answer, {"content-disposition": disposition})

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
    routes = _Routes(service)
    site = Starlette(
        routes=[
            *(Route(path, routes.page) for path in pages.PAGES),
            Route("/query", routes.editor),
            Route("/result.{suffix}", routes.download),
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
