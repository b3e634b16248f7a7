"""The JSON API."""

import asyncio
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel

from oddsmith.app.result import Result
from oddsmith.app.routes.common import Served
from oddsmith.app.single import Trajectory
from oddsmith.app.spec import Spec
from oddsmith.app.store.store import Analysis
from oddsmith.app.tables.description import Description
from oddsmith.engine.evidence.sensitivity import Sensitivity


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
    id: str
    url: str
    status: Literal["done", "running", "failed"]
    spec: Spec | None = None
    result: Result | None = None
    error: Problem | None = None


router = APIRouter(responses={422: {"model": ErrorReply, "description": "Bad input"}})
_FILE_BODY = {
    "requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}
}


def analysis_response(analysis: Analysis, done: int = 200, running: int = 200) -> Response:
    record, parts = analysis.record, dict[str, Any](id=analysis.id, url=f"/r/{analysis.id}")
    if record:
        reply, status = AnalysisReply(**parts, status="done", spec=record.spec, result=record.result), done
    elif analysis.error:
        reply, status = AnalysisReply(**parts, status="failed", error=Problem(**analysis.error)), 422
    else:
        reply, status = AnalysisReply(**parts, status="running"), running
    unused = {name: True for name, value in reply if value is None}
    of_linear = {"method", "fraction", "prior_width"} if record and record.spec.is_single else set()
    text = reply.model_dump_json(exclude={"spec": {"dataset", "based_on", *of_linear}, **unused})
    return Response(text, status, media_type="application/json")


@router.get("/healthz", summary="200 once analyses can run")
async def health() -> JSONResponse:
    return JSONResponse({"status": "ok"})


@router.post("/api/datasets", status_code=201, summary="Upload a CSV file as the body", openapi_extra=_FILE_BODY)
async def upload(
    request: Request, service: Served, name: Annotated[str, Query(max_length=255)] = "data.csv"
) -> DatasetReply:
    key, description = await service.upload(name, await request.body())
    return DatasetReply(id=key, **dict(description))


@router.post(
    "/api/analyses",
    status_code=201,
    summary="Run an analysis and store it at a link",
    response_model=AnalysisReply,
    responses={202: {"model": AnalysisReply, "description": "Still running after the wait"}},
)
async def analyse(spec: Spec, service: Served, wait: Annotated[float, Query(ge=0, le=3600)] = 30) -> Response:
    key = await service.submit(spec, wait)
    return analysis_response(await asyncio.to_thread(service.store.analysis, key), done=201, running=202)


@router.get("/api/analyses/{key}", summary="A stored analysis", response_model=AnalysisReply)
def stored(key: str, service: Served) -> Response:
    return analysis_response(service.store.analysis(key))


@router.get("/api/analyses/{key}/sensitivity", summary="The same comparison under other priors")
async def sensitivity(key: str, service: Served, part: int = 0) -> Sensitivity:
    return await service.sensitivity((await asyncio.to_thread(service.store.record, key)).part(part))


@router.post("/api/trajectories", summary="A t test's or correlation's Bayes factor as the rows come in. Not stored")
async def trajectory(spec: Spec, service: Served, part: int = 0) -> Trajectory:
    return await service.trajectory(spec.dataset, await service.analyse(spec), part)
