"""The one error handler."""

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.exceptions import HTTPException

from oddsmith.app import logs
from oddsmith.app.errors import AppError, BusyError, error_body
from oddsmith.app.routes.replies import render
from oddsmith.app.spec import explain
from oddsmith.engine.errors import InputError


class DroppedError(Exception):
    """Nobody waits for this answer any more."""


async def answer_error(request: Request, error: Exception) -> Response:
    error = getattr(request.state, "refusal", error)
    if isinstance(error, DroppedError):
        return Response(status_code=204)
    if isinstance(error, HTTPException):
        status, body = error.status_code, {"message": error.detail}
    elif isinstance(error, RequestValidationError):
        status, body = 422, {"message": explain(error.errors())}
    else:
        status = 422 if isinstance(error, InputError) else error.status if isinstance(error, AppError) else 500
        body = error_body(error)
    path = request.state.path
    if status >= 500:
        cause = error.__cause__ or error
        logs.fault("request failed", cause, route=getattr(request.scope.get("route"), "path", None), status=status)
    if path.startswith("/api/") or path.endswith(".json") or path in ("/healthz", "/upload"):
        response: Response = JSONResponse({"error": body}, status)
    else:
        response = render(request, "problem.html" if "hx-request" in request.headers else "error.html", status, **body)
    if isinstance(error, BusyError):
        response.headers["Retry-After"] = str(error.retry_after)
    if status == 401:
        response.headers["WWW-Authenticate"] = "Bearer"
    return response
