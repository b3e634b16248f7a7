"""A shared result."""

import asyncio

from fastapi import APIRouter, Request, Response

from oddsmith.app import pages
from oddsmith.app.forms import fields
from oddsmith.app.routes.api import analysis_response
from oddsmith.app.routes.common import Served, look_alike_response, plot_response, sensitivity_response
from oddsmith.app.routes.home import to_workspace
from oddsmith.engine.errors import InputError

router = APIRouter(prefix="/r")


@router.get("/{key}.json")
def as_json(key: str, service: Served) -> Response:
    return analysis_response(service, key)


@router.get("/{key}")
def page(request: Request, key: str, service: Served, part: int = 0) -> Response:
    analysis = service.store.analysis(key)
    if analysis.error:
        raise InputError(analysis.error["message"])
    return pages.render(
        request,
        "shared.html",
        progress=service.progress(key),
        analysis=analysis,
        record=analysis.record,
        part=part,
        base=f"/r/{key}",
    )


@router.post("/{key}/try")
def try_others(key: str, service: Served) -> Response:
    record = service.store.record(key)
    if record.spec.freeze or record.result.plan:
        raise InputError("This has no data to try other hypotheses on.")
    return to_workspace(service.store.add_workspace("shared", fields.from_record(record), based_on=key))


@router.post("/{key}/plan")
def plan_from(key: str, service: Served, part: int = 0) -> Response:
    record = service.store.record(key)
    form = fields.from_record(record) | {"link": [f"/r/{key}?part={part}"]}
    return to_workspace(service.store.add_workspace("plan_t" if record.result.test else "plan", form))


@router.get("/{key}/look-alike.csv")
async def look_alike(key: str, service: Served, part: int = 0, n: str = "") -> Response:
    return await look_alike_response(service, await asyncio.to_thread(service.store.record, key), part, n)


@router.get("/{key}/plots/{kind}.svg")
async def plot(request: Request, key: str, kind: str, service: Served, part: int = 0) -> Response:
    return await plot_response(request, service, kind, await asyncio.to_thread(service.store.record, key), part)


@router.get("/{key}/sensitivity")
async def sensitivity(request: Request, key: str, service: Served, part: int = 0) -> Response:
    record = await asyncio.to_thread(service.store.record, key)
    return await sensitivity_response(request, service, record, part, f"/r/{key}")
