"""The home page, and the ways from it into a new workspace."""

import asyncio
from typing import Annotated

from fastapi import APIRouter, Form, Request, Response, UploadFile
from fastapi.responses import RedirectResponse

from oddsmith.app import gallery, pages
from oddsmith.app.forms import menu, registered
from oddsmith.app.routes.common import Served
from oddsmith.app.store.store import NotFoundError
from oddsmith.engine.errors import InputError

router = APIRouter()


def to_workspace(key: str) -> Response:
    return RedirectResponse(f"/w/{key}", 303)


@router.get("/")
def home(request: Request) -> Response:
    return pages.render(request, "home.html", examples=gallery.EXAMPLES)


@router.get("/docs")
def api_docs(request: Request) -> Response:
    return pages.render(request, "api.html")


@router.get("/favicon.ico")
def icon() -> Response:
    return RedirectResponse("/static/icon.svg")


@router.post("/upload")
async def upload(file: UploadFile, service: Served, registration: Annotated[str, Form()] = "") -> Response:
    dataset, description = await service.upload((file.filename or "data.csv")[:255], await file.read())
    kind, form = "linear", menu.role_fields(menu.obvious_roles(description))
    if registration:
        record, notices = await asyncio.to_thread(service.store.record, registration), []
        try:
            description = await service.change_preparation(dataset, record.spec.preparation)
        except InputError as error:
            notices = [f"The registered preparation does not fit this file. {error}"]
        kind, form = registered.opening(record, description, notices)
    return to_workspace(await asyncio.to_thread(service.store.add_workspace, kind, form, dataset, registration or None))


@router.post("/new/{kind}")
def typed(kind: str, service: Served) -> Response:
    if kind not in menu.TYPED:
        raise NotFoundError("There is no such kind of analysis.")
    return to_workspace(service.store.add_workspace(kind, menu.opening(kind)))


@router.post("/examples/{name}")
async def example(name: str, service: Served) -> Response:
    if (chosen := gallery.EXAMPLES.get(name)) is None:
        raise NotFoundError("There is no such example.")
    path = gallery.FOLDER / f"{chosen.file or name}.csv"
    dataset, _ = await service.upload(path.name, await asyncio.to_thread(path.read_bytes))
    form = menu.role_fields(chosen.roles)
    form |= {name: [value] for name, value in {"hypotheses": chosen.hypotheses, **chosen.fields}.items()}
    return to_workspace(await asyncio.to_thread(service.store.add_workspace, chosen.kind, form, dataset))
