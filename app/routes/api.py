"""The JSON API."""

import asyncio
import secrets
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from oddsmith.app.errors import NotFoundError
from oddsmith.app.owners import Caller, KnownProgram, Program
from oddsmith.app.result import Result
from oddsmith.app.routes.common import Page, Served, days_kept
from oddsmith.app.runs import cancel_secret
from oddsmith.app.series import supposing
from oddsmith.app.service import Service
from oddsmith.app.single import Trajectory
from oddsmith.app.spec import Spec
from oddsmith.app.store import holdings
from oddsmith.app.tables.description import Description
from oddsmith.app.tables.preparation import Preparation
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.sensitivity import Sensitivity
from oddsmith.engine.evidence.supposing import Vary, WhatIf


class Problem(BaseModel):
    """A mistake in the hypotheses has its place: line and column count from 1."""

    message: str
    line: int | None = None
    column: int | None = None
    length: int | None = None


class ErrorReply(BaseModel):
    error: Problem


class DatasetReply(Description):
    """A caller who sent no `secret` is given one."""

    id: str
    expires: datetime | None
    secret: str


class Held(BaseModel):
    id: str
    label: str
    url: str | None
    created: datetime
    expires: datetime | None


class AnalysisReply(BaseModel):
    """While it runs, `progress` goes from 0 to 1. Only its sender is told the path to POST to, to `cancel` it."""

    id: str
    url: str
    status: Literal["done", "running", "failed"]
    spec: Spec | None = None
    result: Result | None = None
    error: Problem | None = None
    progress: float | None = None
    cancel: str | None = None
    secret: str | None = None


router = APIRouter(responses={422: {"model": ErrorReply, "description": "Bad input"}})
Wait = Annotated[float, Query(ge=0, le=3600)]
_FILE_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}


def _utc(moment: datetime | None) -> Any:
    return moment and moment.replace(tzinfo=UTC)


def analysis_response(service: Service, key: str, sender: Caller | None = None) -> Response:
    analysis, root = service.store.analysis(key), service.settings.prefix
    record, parts = analysis.record, dict[str, Any](id=key, url=f"{root}/r/{key}", secret=sender and sender.new_secret)
    if record:
        reply, status = (
            AnalysisReply(**parts, status="done", spec=record.spec, result=record.result),
            201 if sender else 200,
        )
    elif analysis.error:
        reply, status = AnalysisReply(**parts, status="failed", error=Problem(**analysis.error)), 422
    else:
        parts |= {
            "progress": analysis.progress,
            "cancel": sender and f"{root}/api/analyses/{key}/cancel?secret={cancel_secret(analysis)}",
        }
        reply, status = AnalysisReply(**parts, status="running"), 202 if sender else 200
    unused = {name: True for name, value in reply if value is None}
    of_linear = {"method", "fraction", "prior_width"} if record and not record.spec.has_method else set()
    text = reply.model_dump_json(exclude={"spec": {"dataset", "based_on", *of_linear}, **unused})
    return Response(text, status, media_type="application/json")


@router.get("/healthz", summary="200 while analyses can run and be stored")
async def health(service: Served) -> JSONResponse:
    await service.health.require()
    return JSONResponse({"status": "ok"})


@router.post("/api/datasets", status_code=201, summary="Upload a data file as the body", openapi_extra=_FILE_BODY)
async def upload(
    request: Request, service: Served, caller: Program, name: Annotated[str, Query(max_length=255)] = "data.csv"
) -> DatasetReply:
    made = await service.upload(name, await request.body(), caller.owner, days_kept(request))
    return DatasetReply(id=made.id, expires=_utc(made.expires), secret=caller.secret, **dict(made.description))


@router.delete("/api/datasets/{key}", status_code=204, summary="Delete an upload. Its results stay")
async def delete_dataset(key: str, service: Served, caller: KnownProgram) -> None:
    await service.upkeep.delete("datasets", key, caller.owner)


@router.post("/api/datasets/{key}/description", summary="A dataset as another reading and steps leave it. Not stored")
async def describe(key: str, preparation: Preparation, service: Served) -> Description:
    return await service.describe(key, preparation)


@router.post(
    "/api/analyses",
    status_code=201,
    summary="Run an analysis and store it at a link",
    response_model=AnalysisReply,
    responses={202: {"model": AnalysisReply, "description": "Still running after the wait"}},
)
async def analyse(spec: Spec, service: Served, caller: Program, wait: Wait = 30) -> Response:
    key = await service.submit(spec, caller.owner, wait)
    return await asyncio.to_thread(analysis_response, service, key, caller)


@router.post(
    "/api/imports",
    status_code=201,
    summary="Compute the result of a zip again, and store it at a link",
    response_model=AnalysisReply,
    openapi_extra=_FILE_BODY,
)
async def import_zip(request: Request, service: Served, caller: Program, wait: Wait = 30) -> Response:
    if (spec := await service.unpack(await request.body())) is None:
        raise InputError("This is no zip of a result: it must hold one spec.json.")
    return await analyse(spec, service, caller, wait)


@router.delete("/api/analyses/{key}", status_code=204, summary="Delete a result, and with it its link")
async def delete_analysis(key: str, service: Served, caller: KnownProgram) -> None:
    await service.upkeep.delete("analyses", key, caller.owner)


@router.get("/api/mine", summary=f"What was stored with this secret: the newest {holdings.PAGE} of each kind a page")
def mine(service: Served, caller: KnownProgram, page: Page = 0) -> dict[holdings.Kind, list[Held]]:
    def held(each: holdings.Holding) -> Held:
        url = each.path and service.settings.prefix + each.path
        return Held(id=each.id, label=each.label, url=url, created=_utc(each.created), expires=_utc(each.expires))

    return {kind: list(map(held, own)) for kind, own in holdings.listed(service.store, caller.owner, page).items()}


@router.get("/api/analyses/{key}", summary="A stored analysis", response_model=AnalysisReply)
def stored(key: str, service: Served) -> Response:
    return analysis_response(service, key)


@router.post("/api/analyses/{key}/cancel", status_code=204, summary="Stop a running analysis")
async def cancel(key: str, secret: str, service: Served) -> None:
    expected = cancel_secret(await asyncio.to_thread(service.store.analysis, key))
    if not (secrets.compare_digest(secret.encode(), expected.encode()) and await service.runs.cancel(key)):
        raise NotFoundError("No analysis with that id and secret is running.")


@router.get("/api/analyses/{key}/what-if", summary="The Bayes factors at other sample sizes, differences or variances")
async def what_if(key: str, service: Served, vary: Vary = "n", part: int = 0) -> WhatIf:
    return await service.extra(supposing.what_if, (await asyncio.to_thread(service.store.record, key)).part(part), vary)


@router.get("/api/analyses/{key}/sensitivity", summary="The same comparison under other priors")
async def sensitivity(key: str, service: Served, part: int = 0) -> Sensitivity:
    return await service.sensitivity((await asyncio.to_thread(service.store.record, key)).part(part))


@router.post("/api/trajectories", summary="A t test's or correlation's Bayes factor as the rows come in. Not stored")
async def trajectory(spec: Spec, service: Served, part: int = 0) -> Trajectory:
    return await service.trajectory(spec.dataset, await service.analyse(spec), part)
