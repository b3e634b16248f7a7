"""The data page: an upload as it has been read and prepared, and the forms that change that."""

from typing import Annotated

from fastapi import APIRouter, Depends, Request, Response

from oddsmith.app.errors import NotFoundError
from oddsmith.app.forms import steps
from oddsmith.app.routes.common import Served, sent_form
from oddsmith.app.routes.replies import render
from oddsmith.app.routes.workspaces import Opened
from oddsmith.app.store.store import Dataset

router = APIRouter(prefix="/w/{key}/data")


async def _upload(source: Opened) -> Dataset:
    if source.upload is None:
        raise NotFoundError("This workspace has no rows of data.")
    return source.upload


Upload = Annotated[Dataset, Depends(_upload)]


@router.get("")
def page(request: Request, key: str, upload: Upload) -> Response:
    return render(request, "data.html", upload=upload, data=upload.description, base=f"/w/{key}")


@router.get("/levels")
def levels(request: Request, upload: Upload, column: str) -> Response:
    found = next((each for each in upload.description.columns if each.name == column), None)
    return render(request, "data/levels.html", column=found)


@router.post("")
async def change(request: Request, service: Served, upload: Upload) -> Response:
    await service.change_preparation(upload.id, steps.changed(upload.description.preparation, await sent_form(request)))
    return Response(status_code=204, headers={"HX-Refresh": "true"})
