"""The home page, and the ways from it into a new workspace."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile

from oddsmith.app import gallery
from oddsmith.app.errors import NotFoundError
from oddsmith.app.forms import menu, registered
from oddsmith.app.owners import Browser
from oddsmith.app.routes.common import Served, days_kept
from oddsmith.app.routes.replies import redirect, render
from oddsmith.engine.errors import InputError

router = APIRouter()


@router.get("/")
def home(request: Request, browser: Browser) -> Response:
    """The browser gets its secret here, so that two tabs opened from this page share one."""
    return render(request, "home.html", days=days_kept(request))


@router.get("/favicon.ico")
def icon(request: Request) -> Response:
    return redirect(request, "/static/icon.svg")


@router.post("/upload")
async def upload(
    request: Request, file: UploadFile, service: Served, browser: Browser, registration: Annotated[str, Form()] = ""
) -> Response:
    content = await file.read()
    if spec := await service.unpack(content):
        return redirect(request, f"/r/{await service.submit(spec, browser.owner, 5)}")
    record = await asyncio.to_thread(service.store.record, registration) if registration else None
    name = (file.filename or "data.csv")[:255]
    made = await service.upload(name, content, browser.owner, days_kept(request))
    kind, form = "linear", menu.role_fields(menu.obvious_roles(description := made.description))
    if record:
        notices = []
        try:
            description = await service.change_preparation(made.id, record.spec.preparation)
        except InputError as error:
            notices = [f"The registered preparation does not fit this file. {error}"]
        kind, form = registered.opening(record, description, notices)
    key = await asyncio.to_thread(service.store.add_workspace, browser.owner, kind, form, made.id, registration or None)
    return redirect(request, f"/w/{key}")


@router.post("/new/{kind}")
async def typed(request: Request, kind: str, service: Served, browser: Browser) -> Response:
    if kind not in menu.TYPED:
        raise NotFoundError("There is no such kind of analysis.")
    key = await service.keep(service.store.add_workspace, browser.owner, kind, menu.opening(kind))
    return redirect(request, f"/w/{key}")


@router.post("/examples/{name}")
async def example(request: Request, name: str, service: Served, browser: Browser) -> Response:
    if (chosen := gallery.EXAMPLES.get(name)) is None:
        raise NotFoundError("There is no such example.")
    dataset, form = None, chosen.form | {"example": [name]}
    if chosen.file:
        content = await asyncio.to_thread((gallery.FOLDER / f"{chosen.file}.csv").read_bytes)
        dataset = (await service.upload(f"{chosen.file}.csv", content, browser.owner, days_kept(request))).id
    key = await service.keep(service.store.add_workspace, browser.owner, chosen.kind, form, dataset)
    return redirect(request, f"/w/{key}")
