"""A shared result."""

import asyncio

from fastapi import APIRouter, Request, Response

from oddsmith.app import pages
from oddsmith.app.forms import fields
from oddsmith.app.routes.api import analysis_response
from oddsmith.app.routes.common import Served, plot_response, sensitivity_response
from oddsmith.app.routes.home import to_workspace
from oddsmith.engine.errors import InputError

router = APIRouter(prefix="/r")


@router.get("/{key}.json")
def as_json(key: str, service: Served) -> Response:
    return analysis_response(service.store.analysis(key))


@router.get("/{key}")
def page(request: Request, key: str, service: Served, part: int = 0) -> Response:
    analysis = service.store.analysis(key)
    if analysis.error:
        raise InputError(analysis.error["message"])
    return pages.render(request, "shared.html", analysis=analysis, record=analysis.record, part=part, base=f"/r/{key}")


@router.post("/{key}/try")
def try_others(key: str, service: Served) -> Response:
    form = fields.from_record(service.store.record(key))
    return to_workspace(service.store.add_workspace("shared", form, based_on=key))


@router.get("/{key}/plots/{kind}.svg")
async def plot(request: Request, key: str, kind: str, service: Served, part: int = 0) -> Response:
    return await plot_response(request, service, kind, await asyncio.to_thread(service.store.record, key), part)


@router.get("/{key}/sensitivity")
async def sensitivity(request: Request, key: str, service: Served, part: int = 0) -> Response:
    record = await asyncio.to_thread(service.store.record, key)
    return await sensitivity_response(request, service, record, part, f"/r/{key}")
