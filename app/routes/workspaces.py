"""The workspace: a saved form with live results."""

import asyncio
import hashlib
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Request, Response
from fastapi.responses import HTMLResponse

from oddsmith.app.errors import NotFoundError
from oddsmith.app.forms import fields, menu
from oddsmith.app.forms.source import Source
from oddsmith.app.live import refusal
from oddsmith.app.owners import Browser
from oddsmith.app.plots import catalogue
from oddsmith.app.reports import bundle, exports
from oddsmith.app.result import Record
from oddsmith.app.routes import files
from oddsmith.app.routes.common import Served, sent_form, while_wanted
from oddsmith.app.routes.errors import DroppedError
from oddsmith.app.routes.replies import redirect, render
from oddsmith.app.service import Service
from oddsmith.app.spec import Spec
from oddsmith.app.store.store import Form
from oddsmith.engine.errors import InputError

router = APIRouter(prefix="/w/{key}")

_live: dict[str, Any] = {}  # each workspace's request in progress
_writer = ThreadPoolExecutor(1)  # one thread, so that an earlier state never overwrites a later one


def _opened(key: str, service: Served, browser: Browser) -> Source:
    workspace = service.store.workspace(key, browser.owner)
    upload = service.store.dataset(workspace.dataset) if workspace.dataset else None
    shared = service.store.record(str(workspace.based_on)) if workspace.kind == "shared" else None
    return Source(workspace, upload, shared.spec if shared else None)


async def _saved(request: Request, key: str, service: Served, browser: Browser) -> Source:
    def save(form: Form) -> Source:
        source = _opened(key, service, browser)
        service.store.save_form(key, form)
        return replace(source, workspace=replace(source.workspace, form=form))

    return await asyncio.wrap_future(_writer.submit(save, await sent_form(request)))


async def _draft(request: Request, key: str, service: Served, browser: Browser) -> tuple[Record, str | None]:
    return await while_wanted(request, service.draft(key, browser.owner))


Opened = Annotated[Source, Depends(_opened)]
Saved = Annotated[Source, Depends(_saved)]
Draft = Annotated[tuple[Record, str | None], Depends(_draft)]


@router.get(".{form}")
async def export(
    request: Request, form: exports.Format, service: Served, draft: Draft, part: int = 0, rows: bool = False
) -> Response:
    """Only here, for the owner, can a zip have the rows."""
    (record, dataset), store = draft, service.store
    if rows and form == "zip" and dataset:
        upload = await asyncio.to_thread(lambda: (store.dataset(dataset).description.name, store.content(dataset)))
        return files.download(await service.extra(bundle.pack, record, part, upload), "result-with-data.zip")
    return files.download(await while_wanted(request, service.export(form, record, part)), f"result.{form}")


@router.get("")
def page(request: Request, source: Opened) -> Response:
    return render(request, "workspace.html", source=source)


@router.post("/as/{kind}")
async def another_analysis(request: Request, kind: str, service: Served, source: Opened) -> Response:
    """Each analysis of an upload has a workspace of its own, which keeps what was typed there."""
    this, store = source.workspace, service.store
    if kind not in menu.OF_DATA or this.dataset is None:
        raise NotFoundError("There is no such kind of analysis.")
    key = await asyncio.to_thread(store.find_workspace, this.dataset, kind) or await service.keep(
        store.add_workspace, this.owner, kind, menu.carried_over(source, kind), this.dataset, this.based_on
    )
    return redirect(request, f"/w/{key}")


@router.post("/save", status_code=204)
async def save(source: Saved) -> None:
    """Its argument has done all."""


@router.post("/live")
async def live(request: Request, key: str, service: Served, source: Saved) -> Response:
    async def update() -> Response:
        context: dict[str, Any] = {"root": request.app.root_path, "base": f"/w/{key}"}
        if source.is_plan:
            context |= await asyncio.to_thread(_run_state, service, source)
        try:
            reply = await service.edit(source, await asyncio.to_thread(fields.to_spec, source), context)
        except InputError as error:
            reply = refusal(source, error, context)
        if reply.draft:
            await asyncio.to_thread(service.store.save_draft, source.workspace, reply.draft)
        return HTMLResponse(reply.html)

    return await while_wanted(request, update(), (_live, key))


@router.post("/share")
async def share(request: Request, service: Served, source: Saved, browser: Browser) -> Response:
    preview = await service.preview(spec := await asyncio.to_thread(fields.to_spec, source))
    if preview.error:
        raise InputError(f"Nothing was shared. {preview.error}")
    if preview.record:
        shared = await service.keep(service.store.add_analysis, preview.record, browser.owner)
    elif (state := await asyncio.to_thread(_run_state, service, source))["is_current"] and not state["run"].error:
        shared, record = state["run"].id, state["run"].record
        if record and record.spec != spec.public():  # it was given another title since
            shared = await service.keep(service.store.add_analysis, replace(record, spec=spec.public()), browser.owner)
    else:
        raise InputError("Nothing was shared. Run the simulation first.")
    return render(request, "link.html", path=f"/r/{shared}", source=source)


def _digest(spec: Spec) -> str:
    return hashlib.sha256(spec.model_dump_json(exclude={"title", "notes"}).encode()).hexdigest()


def _run_state(service: Service, source: Source) -> dict[str, Any]:
    """A plan's last run, and whether it is of the form as it now stands."""
    state: dict[str, Any] = {"run": None, "is_current": False}
    if source.workspace.run:
        with suppress(NotFoundError, InputError):
            state["run"] = service.store.analysis(source.workspace.run[0])
            state["is_current"] = source.workspace.run[1] == _digest(fields.to_spec(source))
    return state


@router.get("/run")
def run_state(request: Request, key: str, service: Served, source: Opened) -> Response:
    return render(request, "run.html", base=f"/w/{key}", **_run_state(service, source))


@router.post("/run", status_code=204)
async def start_run(key: str, service: Served, source: Saved, browser: Browser) -> None:
    if not source.is_plan:
        raise NotFoundError("Only a plan is run by hand.")
    spec = await asyncio.to_thread(fields.to_spec, source)
    await cancel_run(service, source)
    await asyncio.to_thread(service.store.save_run, key, await service.submit(spec, browser.owner, 0), _digest(spec))


@router.post("/cancel", status_code=204)
async def cancel_run(service: Served, source: Opened) -> None:
    if source.workspace.run:
        await service.runs.cancel(source.workspace.run[0])


@router.get("/look-alike.csv")
async def look_alike(service: Served, draft: Draft, part: int = 0, n: str = "") -> Response:
    return await files.look_alike(service, draft[0], part, n)


def _require_current(request: Request, kind: str, record: Record) -> bool:
    """Whether the address names a version. A page is never given what belongs to other numbers than its own."""
    if (version := request.query_params.get("v")) not in (None, catalogue.digest(kind, record)):
        raise DroppedError
    return version is not None


@router.get("/plots/{kind}.{form}")
async def plot(
    request: Request,
    kind: str,
    form: catalogue.Format,
    service: Served,
    draft: Draft,
    part: int = 0,
    narrow: bool = False,
) -> Response:
    (record, dataset), look = draft, catalogue.Look(form, narrow)
    is_versioned = _require_current(request, kind, record.part(part))
    picture = await while_wanted(request, service.plot(kind, record, part, look, dataset))
    return files.picture(picture, look, lasts=is_versioned and kind not in catalogue.OF_ROWS)


@router.get("/{name}")
async def fragment(request: Request, key: str, name: str, service: Served, draft: Draft, part: int = 0) -> Response:
    _require_current(request, "sensitivity", draft[0].part(part))
    return HTMLResponse(
        await while_wanted(request, files.fragment(name)(request, service, draft[0], part, f"/w/{key}"))
    )
