"""The data page: an upload as it has been read and prepared, and the forms that change that."""

import asyncio

from fastapi import APIRouter, Request, Response

from oddsmith.app import pages
from oddsmith.app.forms import steps
from oddsmith.app.routes.common import Served, sent_form
from oddsmith.app.service import Service
from oddsmith.app.store.store import NotFoundError
from oddsmith.app.tables.description import Description

router = APIRouter(prefix="/w/{key}/data")


def _dataset(service: Service, key: str) -> tuple[str, Description]:
    if (dataset := service.store.workspace(key).dataset) is None:
        raise NotFoundError("This workspace has no rows of data.")
    return dataset, service.store.description(dataset)


@router.get("")
def page(request: Request, key: str, service: Served) -> Response:
    response = pages.render(request, "data.html", data=_dataset(service, key)[1], base=f"/w/{key}")
    response.headers["Cache-Control"] = "no-store"
    return response


@router.get("/levels")
def levels(request: Request, key: str, service: Served, column: str) -> Response:
    found = next((each for each in _dataset(service, key)[1].columns if each.name == column), None)
    return pages.render(request, "data/levels.html", column=found)


@router.post("")
async def change(request: Request, key: str, service: Served) -> Response:
    dataset, description = await asyncio.to_thread(_dataset, service, key)
    await service.change_preparation(dataset, steps.changed(description.preparation, await sent_form(request)))
    return Response(status_code=204, headers={"HX-Refresh": "true"})
