"""A page of several results."""

from typing import Annotated, Any

from fastapi import APIRouter, Form, Request, Response

from oddsmith.app import collection
from oddsmith.app.collection import Gathering
from oddsmith.app.owners import Browser, KnownProgram, Program
from oddsmith.app.routes.common import Served
from oddsmith.app.routes.replies import redirect, render
from oddsmith.app.spec import parse
from oddsmith.engine.errors import InputError

router = APIRouter()
Text = Annotated[str, Form()]


@router.post("/api/collections", status_code=201, summary="Gather results on one page")
async def create(given: Gathering, service: Served, caller: Program) -> dict[str, str]:
    key = await service.keep(collection.add, service.store, given, caller.owner)
    return {"id": key, "url": f"{service.settings.prefix}/c/{key}"} | (
        {"secret": caller.secret} if caller.is_new else {}
    )


@router.delete("/api/collections/{key}", status_code=204, summary="Delete such a page. Its results stay")
async def delete(key: str, service: Served, caller: KnownProgram) -> None:
    await service.upkeep.delete("collections", key, caller.owner)


@router.get("/c/{key}.json", summary="Such a page's title, notes and results")
def as_json(key: str, service: Served) -> dict[str, Any]:
    found, root = collection.load(service.store, key), service.settings.prefix
    results = [
        {"id": each.id, "url": f"{root}/r/{each.id}", "part": each.part} for each in found.members if each.record
    ]
    return {"id": key, "title": found.title, "notes": found.notes, "results": results}


@router.get("/c/{key}", include_in_schema=False)
def page(request: Request, key: str, service: Served) -> Response:
    return render(request, "collection.html", collection=collection.load(service.store, key))


@router.post("/c", include_in_schema=False)
async def gather(
    request: Request,
    service: Served,
    browser: Browser,
    results: Annotated[list[str], Form(default_factory=list)],
    title: Text = "",
    notes: Text = "",
    links: Text = "",
) -> Response:
    if not (chosen := [*reversed(results), *links.split()]):  # the list has the newest first
        raise InputError("Tick the results that the page should show.")
    given = parse(Gathering, {"title": " ".join(title.split()), "notes": notes, "results": chosen})
    key = await service.keep(collection.add, service.store, given, browser.owner)
    return redirect(request, f"/c/{key}")
