"""The manual, and the API's reference."""

from fastapi import APIRouter, Request, Response

from oddsmith.app import manual
from oddsmith.app.errors import NotFoundError
from oddsmith.app.routes.replies import redirect, render

router = APIRouter()


@router.get("/manual")
def start(request: Request) -> Response:
    return redirect(request, f"/manual/{manual.CONTENTS[0]}")


@router.get("/manual/{name}")
def page(request: Request, name: str) -> Response:
    if name not in manual.CONTENTS:
        raise NotFoundError("The manual has no such page.")
    return render(request, "manual.html", name=name, pages={key: manual.page(key) for key in manual.CONTENTS})


@router.get("/docs")
def api_reference(request: Request) -> Response:
    return render(request, "api.html")
