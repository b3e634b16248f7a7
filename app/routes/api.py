"""The JSON API."""

import asyncio
import secrets
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from oddsmith.app.result import Result
from oddsmith.app.routes.common import Served
from oddsmith.app.series import supposing
from oddsmith.app.service import Service
from oddsmith.app.single import Trajectory
from oddsmith.app.spec import Spec
from oddsmith.app.store.store import NotFoundError
from oddsmith.app.tables.description import Description
from oddsmith.app.tables.preparation import Preparation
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
    id: str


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


router = APIRouter(responses={422: {"model": ErrorReply, "description": "Bad input"}})
_FILE_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}


def analysis_response(service: Service, key: str, is_sender: bool = False) -> Response:
    run, analysis = service.runs.get(key), service.store.analysis(key)
    record, parts = analysis.record, dict[str, Any](id=analysis.id, url=f"/r/{analysis.id}")
    if record:
        reply, status = (
            AnalysisReply(**parts, status="done", spec=record.spec, result=record.result),
            201 if is_sender else 200,
        )
    elif analysis.error:
        reply, status = AnalysisReply(**parts, status="failed", error=Problem(**analysis.error)), 422
    else:
        parts |= {
            "progress": run and run.progress,
            "cancel": f"/api/analyses/{key}/cancel?secret={run.secret}" if run and is_sender else None,
        }
        reply, status = AnalysisReply(**parts, status="running"), 202 if is_sender else 200
    unused = {name: True for name, value in reply if value is None}
    of_linear = {"method", "fraction", "prior_width"} if record and not record.spec.has_method else set()
    text = reply.model_dump_json(exclude={"spec": {"dataset", "based_on", *of_linear}, **unused})
    return Response(text, status, media_type="application/json")


@router.get("/healthz", summary="200 once analyses can run")
async def health() -> JSONResponse:
    return JSONResponse({"status": "ok"})


@router.post("/api/datasets", status_code=201, summary="Upload a data file as the body", openapi_extra=_FILE_BODY)
async def upload(
    request: Request, service: Served, name: Annotated[str, Query(max_length=255)] = "data.csv"
) -> DatasetReply:
    key, description = await service.upload(name, await request.body())
    return DatasetReply(id=key, **dict(description))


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
async def analyse(spec: Spec, service: Served, wait: Annotated[float, Query(ge=0, le=3600)] = 30) -> Response:
    key = await service.submit(spec, wait)
    return await asyncio.to_thread(analysis_response, service, key, is_sender=True)


@router.get("/api/analyses/{key}", summary="A stored analysis", response_model=AnalysisReply)
def stored(key: str, service: Served) -> Response:
    return analysis_response(service, key)


@router.post("/api/analyses/{key}/cancel", status_code=204, summary="Stop a running analysis")
async def cancel(key: str, secret: str, service: Served) -> None:
    if key not in service.runs or not secrets.compare_digest(secret.encode(), service.runs[key].secret.encode()):
        raise NotFoundError("No analysis with that id and secret is running.")
    await service.cancel(key)


@router.get("/api/analyses/{key}/what-if", summary="The Bayes factors at other sample sizes, differences or variances")
async def what_if(key: str, service: Served, vary: Vary = "n", part: int = 0) -> WhatIf:
    return await service.extra(supposing.what_if, (await asyncio.to_thread(service.store.record, key)).part(part), vary)


@router.get("/api/analyses/{key}/sensitivity", summary="The same comparison under other priors")
async def sensitivity(key: str, service: Served, part: int = 0) -> Sensitivity:
    return await service.sensitivity((await asyncio.to_thread(service.store.record, key)).part(part))


@router.post("/api/trajectories", summary="A t test's or correlation's Bayes factor as the rows come in. Not stored")
async def trajectory(spec: Spec, service: Served, part: int = 0) -> Trajectory:
    return await service.trajectory(spec.dataset, await service.analyse(spec), part)
