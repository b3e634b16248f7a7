"""Puts the web app together, with its one error handler."""

import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from oddsmith.app import pages
from oddsmith.app.guards import Guards
from oddsmith.app.routes import api, data, home, results, workspaces
from oddsmith.app.routes.common import DroppedError
from oddsmith.app.service import Service, error_body
from oddsmith.app.settings import Settings
from oddsmith.app.spec import explain
from oddsmith.app.store.store import NotFoundError
from oddsmith.app.workers import WorkerError
from oddsmith.engine import VERSION
from oddsmith.engine.errors import InputError

_STATUSES = {InputError: 422, RequestValidationError: 422, NotFoundError: 404, WorkerError: 500}


def create_app(settings: Settings) -> FastAPI:
    @asynccontextmanager
    async def lifespan(app: FastAPI) -> AsyncIterator[None]:
        app.state.service = service = Service(settings)
        try:
            pages.compile_templates()
            await service.start()
            yield
        finally:
            await service.close()

    app = FastAPI(title="Oddsmith", version=VERSION, lifespan=lifespan, docs_url=None, redoc_url=None)
    app.add_middleware(Guards, upload_megabytes=settings.upload_megabytes)
    app.include_router(api.router)
    for module in (home, workspaces, data, results):
        app.include_router(module.router, include_in_schema=False)
    app.mount("/static/swagger", StaticFiles(packages=[("fastapi_swagger", "resources")]))
    app.mount("/static", StaticFiles(directory=pages.ROOT / "static"))
    for kind in (*_STATUSES, HTTPException, DroppedError):
        app.add_exception_handler(kind, _answer_error)
    return app


async def _answer_error(request: Request, error: Exception) -> Response:
    if isinstance(error, DroppedError):
        return Response(status_code=204)
    if isinstance(error, HTTPException):
        status, body = error.status_code, {"message": error.detail}
    else:
        status = next(status for kind, status in _STATUSES.items() if isinstance(error, kind))
        body = {"message": explain(error.errors())} if isinstance(error, RequestValidationError) else error_body(error)
    if status == 500:
        logging.getLogger("oddsmith").error("A job failed", exc_info=error)
    path = request.url.path
    if path.startswith("/api/") or path.endswith(".json") or path in ("/healthz", "/upload"):
        return JSONResponse({"error": body}, status)
    return pages.render(request, "problem.html" if "hx-request" in request.headers else "error.html", status, **body)
