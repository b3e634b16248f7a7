"""The workspace: a saved form with live results."""

import asyncio
import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from fastapi import APIRouter, Request, Response

from oddsmith.app import pages
from oddsmith.app.forms import fields, menu
from oddsmith.app.forms.source import IncompleteError, Source
from oddsmith.app.routes.common import (
    Served,
    look_alike_response,
    plot_response,
    sensitivity_response,
    sent_form,
    while_wanted,
)
from oddsmith.app.routes.home import to_workspace
from oddsmith.app.service import Service
from oddsmith.app.spec import Spec
from oddsmith.app.store.store import NotFoundError, Workspace
from oddsmith.engine.errors import InputError

router = APIRouter(prefix="/w/{key}")

_live: dict[str, Any] = {}  # each workspace's request in progress
_writer = ThreadPoolExecutor(1)  # one thread, so that an earlier state never overwrites a later one


def source_of(service: Service, workspace: Workspace) -> Source:
    description = service.store.description(workspace.dataset) if workspace.dataset else None
    shared = service.store.record(str(workspace.based_on)) if workspace.kind == "shared" else None
    return Source(workspace, description, shared.spec if shared else None)


async def _save(request: Request, service: Service, key: str) -> Source:
    workspace = await asyncio.wrap_future(_writer.submit(service.store.save_form, key, await sent_form(request)))
    return await asyncio.to_thread(source_of, service, workspace)


@router.get("")
def page(request: Request, key: str, service: Served) -> Response:
    response = pages.render(request, "workspace.html", source=source_of(service, service.store.workspace(key)))
    response.headers["Cache-Control"] = "no-store"  # going back must not show an older form
    return response


@router.post("/as/{kind}")
def another_analysis(key: str, kind: str, service: Served) -> Response:
    """Each analysis of an upload has a workspace of its own, which keeps what was typed there."""
    source = source_of(service, service.store.workspace(key))
    if kind not in menu.OF_DATA or (dataset := source.workspace.dataset) is None:
        raise NotFoundError("There is no such kind of analysis.")
    earlier = service.store.find_workspace(dataset, kind)
    form, registration = menu.carried_over(source, kind), source.workspace.based_on
    return to_workspace(earlier or service.store.add_workspace(kind, form, dataset, registration))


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
            if source.is_plan:
                context |= await asyncio.to_thread(_run_state, service, source)
            if preview.record:
                await asyncio.wrap_future(_writer.submit(service.store.save_draft, key, preview.record))
        except InputError as error:
            context |= {"problem": error.message, "incomplete": isinstance(error, IncompleteError)}
        return await asyncio.to_thread(pages.render, request, "live.html", source=source, base=f"/w/{key}", **context)

    return await while_wanted(request, update(), (_live, key))


@router.post("/share")
async def share(request: Request, key: str, service: Served) -> Response:
    source = await _save(request, service, key)
    preview = await service.preview(await asyncio.to_thread(fields.to_spec, source))
    if preview.error:
        raise InputError(f"Nothing was shared. {preview.error}")
    if preview.record:
        shared = await asyncio.to_thread(service.store.add_analysis, preview.record)
    elif (state := await asyncio.to_thread(_run_state, service, source))["is_current"] and not state["run"].error:
        shared = state["run"].id
    else:
        raise InputError("Nothing was shared. Run the simulation first.")
    local = request.url.hostname in ("127.0.0.1", "localhost", "::1")
    return pages.render(request, "link.html", path=f"/r/{shared}", local=local, source=source)


def _digest(spec: Spec) -> str:
    return hashlib.sha256(spec.model_dump_json().encode()).hexdigest()


def _run_state(service: Service, source: Source) -> dict[str, Any]:
    """A plan's last run, and whether it is of the form as it now stands."""
    if not source.workspace.run:
        return {"run": None, "is_current": False}
    (key, digest), is_current = source.workspace.run, False
    with suppress(InputError):
        is_current = digest == _digest(fields.to_spec(source))
    progress = service.progress(key)
    return {"run": service.store.analysis(key), "is_current": is_current, "progress": progress}


@router.get("/run")
def run_state(request: Request, key: str, service: Served) -> Response:
    state = _run_state(service, source_of(service, service.store.workspace(key)))
    return pages.render(request, "run.html", base=f"/w/{key}", **state)


@router.post("/run", status_code=204)
async def start_run(request: Request, key: str, service: Served) -> None:
    source = await _save(request, service, key)
    if not source.is_plan:
        raise NotFoundError("Only a plan is run by hand.")
    spec = await asyncio.to_thread(fields.to_spec, source)
    if source.workspace.run:
        await service.cancel(source.workspace.run[0])
    await asyncio.to_thread(service.store.save_run, key, await service.submit(spec, 0), _digest(spec))


@router.post("/cancel", status_code=204)
async def cancel_run(key: str, service: Served) -> None:
    if run := (await asyncio.to_thread(service.store.workspace, key)).run:
        await service.cancel(run[0])


@router.get("/look-alike.csv")
async def look_alike(key: str, service: Served, part: int = 0, n: str = "") -> Response:
    record, _ = await asyncio.to_thread(service.store.draft, key)
    return await look_alike_response(service, record, part, n)


@router.get("/plots/{kind}.svg")
async def plot(request: Request, key: str, kind: str, service: Served, part: int = 0) -> Response:
    record, dataset = await asyncio.to_thread(service.store.draft, key)
    return await plot_response(request, service, kind, record, part, dataset)


@router.get("/sensitivity")
async def sensitivity(request: Request, key: str, service: Served, part: int = 0) -> Response:
    record, _ = await asyncio.to_thread(service.store.draft, key)
    return await sensitivity_response(request, service, record, part, f"/w/{key}")
