"""The workspace: a saved form with live results."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from fastapi import APIRouter, Request, Response

from oddsmith.app import pages
from oddsmith.app.forms import fields, menu
from oddsmith.app.forms.source import IncompleteError, Source
from oddsmith.app.routes.common import Served, plot_response, sensitivity_response, while_wanted
from oddsmith.app.routes.home import to_workspace
from oddsmith.app.service import Service
from oddsmith.app.store.store import NotFoundError, Workspace
from oddsmith.engine.errors import InputError

router = APIRouter(prefix="/w/{key}")

_live: dict[str, Any] = {}  # each workspace's request in progress
_writer = ThreadPoolExecutor(1)  # one thread, so that an earlier state never overwrites a later one


def _source(service: Service, workspace: Workspace) -> Source:
    description = service.store.description(workspace.dataset) if workspace.dataset else None
    return Source(workspace, description, service.store.record(workspace.based_on).spec if workspace.based_on else None)


async def _save(request: Request, service: Service, key: str) -> Source:
    sent = await request.form(max_fields=10_000)
    form = {name: [str(value).replace("\r\n", "\n") for value in sent.getlist(name)] for name in sent}
    workspace = await asyncio.wrap_future(_writer.submit(service.store.save_form, key, form))
    return await asyncio.to_thread(_source, service, workspace)


@router.get("")
def page(request: Request, key: str, service: Served) -> Response:
    response = pages.render(request, "workspace.html", source=_source(service, service.store.workspace(key)))
    response.headers["Cache-Control"] = "no-store"  # going back must not show an older form
    return response


@router.post("/as/{kind}")
def another_analysis(key: str, kind: str, service: Served) -> Response:
    """Each analysis of an upload has a workspace of its own, which keeps what was typed there."""
    source = _source(service, service.store.workspace(key))
    if kind not in menu.OF_DATA or (dataset := source.workspace.dataset) is None:
        raise NotFoundError("There is no such kind of analysis.")
    earlier = service.store.find_workspace(dataset, kind)
    return to_workspace(earlier or service.store.add_workspace(kind, menu.carried_over(source, kind), dataset))


@router.post("/save", status_code=204)
async def save(request: Request, key: str, service: Served) -> None:
    await _save(request, service, key)


@router.post("/live")
async def live(request: Request, key: str, service: Served) -> Response:
    source = await _save(request, service, key)

    async def update() -> Response:
        context: dict[str, Any] = {"preview": None, "problem": None, "incomplete": False}
        try:
            context["preview"] = preview = await service.preview(await asyncio.to_thread(fields.to_spec, source))
            if preview.record:
                await asyncio.wrap_future(_writer.submit(service.store.save_draft, key, preview.record))
        except InputError as error:
            context |= {"problem": error.message, "incomplete": isinstance(error, IncompleteError)}
        return await asyncio.to_thread(pages.render, request, "live.html", source=source, base=f"/w/{key}", **context)

    return await while_wanted(request, update(), (_live, key))


@router.post("/share")
async def share(request: Request, key: str, service: Served) -> Response:
    preview = await service.preview(await asyncio.to_thread(fields.to_spec, await _save(request, service, key)))
    if preview.error:
        raise InputError(f"Nothing was shared. {preview.error}")
    shared = await asyncio.to_thread(service.store.add_analysis, preview.record)
    local = request.url.hostname in ("127.0.0.1", "localhost", "::1")
    return pages.render(request, "link.html", path=f"/r/{shared}", local=local)


@router.get("/plots/{kind}.svg")
async def plot(request: Request, key: str, kind: str, service: Served, part: int = 0) -> Response:
    record, dataset = await asyncio.to_thread(service.store.draft, key)
    return await plot_response(request, service, kind, record, part, dataset)


@router.get("/sensitivity")
async def sensitivity(request: Request, key: str, service: Served, part: int = 0) -> Response:
    record, _ = await asyncio.to_thread(service.store.draft, key)
    return await sensitivity_response(request, service, record, part, f"/w/{key}")
