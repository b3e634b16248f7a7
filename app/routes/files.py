"""What a workspace's result and a shared one both offer beside their page."""

from collections.abc import Callable, Coroutine
from typing import Any

from fastapi import Request, Response

from oddsmith.app import pages
from oddsmith.app.errors import NotFoundError
from oddsmith.app.plots.catalogue import Look
from oddsmith.app.reports import crosscheck
from oddsmith.app.result import Record
from oddsmith.app.series import supposing
from oddsmith.app.service import Service
from oddsmith.app.tables.pasted import typed_number

_TYPES = {
    "svg": "image/svg+xml",
    "png": "image/png",
    "pdf": "application/pdf",
    "docx": "application/vnd.openxmlformats-officedocument.wordprocessingml.document",
    "tex": "application/x-tex",
    "csv": "text/csv",
    "json": "application/json",
    "zip": "application/zip",
}


def download(content: bytes, name: str) -> Response:
    """`name` is never the user's text."""
    headers = {"Content-Disposition": f'attachment; filename="{name}"'}
    return Response(content, media_type=_TYPES[name.rpartition(".")[2]], headers=headers)


def picture(content: bytes, look: Look, lasts: bool) -> Response:
    headers = {"Cache-Control": "private, max-age=86400, immutable" if lasts else "no-store"}
    if look.form == "svg":
        headers["Content-Security-Policy"] = "default-src 'none'; style-src 'unsafe-inline'"
    return Response(content, media_type=_TYPES[look.form], headers=headers)


async def look_alike(service: Service, record: Record, part: int, n: str) -> Response:
    rows = int(typed_number(n, "The number of rows")) if n.strip() else None
    text = await service.extra(supposing.look_alike, record.part(part), rows)
    return download(text.encode("utf-8-sig"), crosscheck.LOOK_ALIKE)


async def _sensitivity(request: Request, service: Service, record: Record, part: int, base: str) -> bytes:
    check = await service.sensitivity(record := record.part(part))
    return pages.text(
        "result/sensitivity.html", request.app.root_path, check=check, record=record, part=part, base=base
    ).encode()


async def _cross_check(request: Request, service: Service, record: Record, part: int, base: str) -> bytes:
    script = await service.extra(crosscheck.script, record.part(part))
    return pages.text("report/cross_check.html", request.app.root_path, script=script, part=part, base=base).encode()


def fragment(name: str) -> Callable[[Request, Service, Record, int, str], Coroutine[Any, Any, bytes]]:
    """The parts of a page that it loads later."""
    if (make := {"sensitivity": _sensitivity, "cross-check": _cross_check}.get(name)) is None:
        raise NotFoundError("There is no such page.")
    return make
