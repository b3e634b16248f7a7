"""What holds for every request: where it may come from, its size and rate, and headers that keep pages private."""

import asyncio
import time
from contextlib import AbstractContextManager, nullcontext

from fastapi import Request
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from oddsmith.app import logs, owners, pages
from oddsmith.app.addresses import Allowance, Site
from oddsmith.app.bodies import Bodies
from oddsmith.app.errors import UnavailableError
from oddsmith.app.routes.errors import answer_error
from oddsmith.app.settings import Settings

_STOPPED = "The server stopped before this was done. Send it again in a minute."
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "X-Robots-Tag": "noindex, nofollow",
    "Cache-Control": "no-store",
}


class Guards:
    def __init__(self, app: ASGIApp, settings: Settings, bodies: Bodies) -> None:
        self._app, self._settings, self._prefix, self._site = app, settings, settings.prefix, Site(settings)
        most, self._bodies = settings.requests_per_minute, bodies
        self._requests = Allowance(
            most, 60, f"Your network has sent over {most:,} requests in a minute. Wait a little."
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self._app(scope, receive, send)
            return
        path = scope["path"]  # a proxy may or may not have taken the prefix off
        path = (path[len(self._prefix) :] if f"{path}/".startswith(f"{self._prefix}/") else path).rstrip("/") or "/"
        scope["path"], request, start, status = self._prefix + path, Request(scope), time.perf_counter(), 0
        request.state.path, request.state.is_local = path, self._site.is_local(request.headers)

        async def with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                self._add_headers(request, MutableHeaders(scope=message))
            await send(message)

        try:
            with self._admit(request, receive) as limited:
                await self._app(scope, limited, with_headers)
        except ClientDisconnect:
            pass
        except (Exception, asyncio.CancelledError) as error:  # uvicorn cancels what outlasts its draining
            if status:
                raise
            cause = error if isinstance(error, Exception) else UnavailableError(_STOPPED)
            await (await answer_error(request, cause))(scope, receive, with_headers)
        if self._settings.log_requests:
            route, milliseconds = getattr(scope.get("route"), "path", None), 1e3 * (time.perf_counter() - start)
            logs.note("request", method=request.method, route=route, status=status, ms=round(milliseconds, 1))

    def _admit(self, request: Request, receive: Receive) -> AbstractContextManager[Receive]:
        address = request.client.host if request.client else ""
        self._site.check_host(request.headers)
        if request.state.path != "/healthz":
            self._requests.spend(address, 1)
        if request.method in ("GET", "HEAD"):
            return nullcontext(receive)
        self._site.check_write(request.headers)
        return self._bodies.limited(request, address, receive)

    def _add_headers(self, request: Request, headers: MutableHeaders) -> None:
        for name, value in _HEADERS.items():
            headers.setdefault(name, value)
        # Over plain HTTP, only Origin tells our forms from a stranger's, and “no-referrer” would blank it.
        is_secure = owners.is_https(request) or request.state.is_local
        headers["Referrer-Policy"] = "no-referrer" if is_secure else "same-origin"
        if request.state.path.startswith("/static/") and request.query_params.get("v") == pages.EDITION:
            headers["Cache-Control"] = "public, max-age=31536000, immutable"
        elif "etag" in headers:
            headers["Cache-Control"] = "private, no-cache"
        if cookie := owners.cookie(request):
            headers.append("Set-Cookie", cookie)
