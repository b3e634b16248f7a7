"""A shared result. It never changes, so it is made once, and each request only asks whether it is still there."""

import asyncio
import zlib
from typing import Annotated

from fastapi import APIRouter, Depends, Path, Query, Request, Response
from fastapi.responses import HTMLResponse

from oddsmith.app import pages
from oddsmith.app.forms import fields
from oddsmith.app.owners import Browser
from oddsmith.app.plots import catalogue
from oddsmith.app.reports import exports
from oddsmith.app.result import Record
from oddsmith.app.routes import files
from oddsmith.app.routes.api import analysis_response
from oddsmith.app.routes.common import Served, days_kept, while_wanted
from oddsmith.app.routes.replies import redirect, render
from oddsmith.engine.errors import InputError

router = APIRouter(prefix="/r")


def _record(key: str, service: Served) -> Record:
    return service.store.record(key)


Stored = Annotated[Record, Depends(_record)]
Part = Annotated[int, Query(ge=0, le=1000)]
PlotKind = Annotated[str, Path(pattern=r"^[a-z-]{1,30}$")]


def _unchanging(request: Request, html: bytes) -> Response:
    """A browser keeps it, but asks each time whether it has been deleted."""
    headers = {"ETag": f'"{zlib.crc32(html):x}"'}
    if headers["ETag"] in request.headers.get("if-none-match", ""):
        return Response(status_code=304, headers=headers)
    return Response(html, media_type="text/html", headers=headers)


@router.get("/{key}.json")
def as_json(key: str, service: Served) -> Response:
    return analysis_response(service, key)


@router.get("/{key}.{form}")
async def export(
    request: Request, key: str, form: exports.Format, service: Served, record: Stored, part: Part = 0
) -> Response:
    return files.download(await while_wanted(request, service.export(form, record, part, key)), f"result.{form}")


@router.api_route("/{key}", methods=["GET", "HEAD"])
async def page(request: Request, key: str, service: Served, part: int = 0) -> Response:
    def html() -> bytes:
        if (analysis := service.store.analysis(key)).error:
            raise InputError(analysis.error["message"])
        context = {"record": analysis.record, "part": part, "base": f"/r/{key}", "days": days}
        return bytes(render(request, "shared.html", 200, analysis=analysis, **context).body)

    days = days_kept(request)
    if not await asyncio.to_thread(service.store.has_record, key):
        return HTMLResponse(await asyncio.to_thread(html))
    written = service.memory.get((key, part, days, str(request.base_url)), lambda: asyncio.to_thread(html))
    return _unchanging(request, await written)


@router.post("/{key}/try")
async def try_others(request: Request, key: str, service: Served, record: Stored, browser: Browser) -> Response:
    if record.spec.freeze or record.result.plan:
        raise InputError("This has no data to try other hypotheses on.")
    made = await service.keep(
        service.store.add_workspace, browser.owner, "shared", fields.from_record(record), None, key
    )
    return redirect(request, f"/w/{made}")


@router.post("/{key}/plan")
async def plan_from(
    request: Request, key: str, service: Served, record: Stored, browser: Browser, part: int = 0
) -> Response:
    form = fields.from_record(record) | {"link": [f"{request.app.root_path}/r/{key}?part={part}"]}
    made = await service.keep(
        service.store.add_workspace, browser.owner, "plan_t" if record.result.test else "plan", form
    )
    return redirect(request, f"/w/{made}")


@router.get("/{key}/look-alike.csv")
async def look_alike(service: Served, record: Stored, part: int = 0, n: str = "") -> Response:
    return await files.look_alike(service, record, part, n)


@router.get("/{key}/plots/{kind}.{form}")
async def plot(
    request: Request,
    key: str,
    kind: PlotKind,
    form: catalogue.Format,
    service: Served,
    part: Part = 0,
    narrow: bool = False,
) -> Response:
    look, name = catalogue.Look(form, narrow), f"{pages.EDITION} {part} {narrow} {kind}.{form}"
    drawing = service.rendering(key, name, lambda record: service.plot(kind, record, part, look))
    return files.picture(await while_wanted(request, drawing), look, lasts=True)


@router.get("/{key}/{name}")
async def fragment(request: Request, key: str, name: str, service: Served, part: Part = 0) -> Response:
    make, root = files.fragment(name), zlib.crc32(request.app.root_path.encode())
    making = service.rendering(
        key, f"{pages.EDITION} {part} {root} {name}", lambda record: make(request, service, record, part, f"/r/{key}")
    )
    return _unchanging(request, await while_wanted(request, making))
