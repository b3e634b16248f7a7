"""Replies that know the app's path prefix."""

from typing import Any

from fastapi import Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from oddsmith.app import pages


def render(request: Request, template: str, status: int = 200, **context: Any) -> Response:
    return HTMLResponse(pages.text(template, request.app.root_path, request=request, **context), status)


def redirect(request: Request, path: str) -> Response:
    """htmx would follow a plain one itself, and swap the page into a corner of this one."""
    address = request.app.root_path + path
    return (
        Response(None, 204, {"HX-Redirect": address})
        if "hx-request" in request.headers
        else RedirectResponse(address, 303)
    )
