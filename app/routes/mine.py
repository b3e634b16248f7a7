"""“My work”: what a browser has stored."""

from typing import Annotated

from fastapi import APIRouter, Form, Request, Response

from oddsmith.app.owners import Browser, Caller
from oddsmith.app.routes.common import Page, Served
from oddsmith.app.routes.replies import redirect, render
from oddsmith.app.store import holdings
from oddsmith.engine.errors import InputError

router = APIRouter(prefix="/mine")


@router.get("")
def listing(request: Request, service: Served, browser: Browser, page: Page = 0) -> Response:
    held = holdings.listed(service.store, browser.owner, page)
    has_more = any(len(own) == holdings.PAGE for own in held.values())
    return render(request, "mine.html", held=held, page=page, has_more=has_more, secret=browser.secret)


@router.post("/{kind}/{key}/delete")
async def delete(request: Request, kind: holdings.Kind, key: str, service: Served, browser: Browser) -> Response:
    await service.upkeep.delete(kind, key, browser.owner)
    return redirect(request, "/mine")


@router.post("/key")
def take_key(request: Request, service: Served, browser: Browser, secret: Annotated[str, Form()] = "") -> Response:
    """What this browser had joins what the key opens."""
    if not holdings.hand_over(service.store, browser.owner, (other := Caller.of(secret.strip())).owner):
        raise InputError("Nothing on this server belongs to that key. Check that it was copied whole.")
    request.state.browser = other
    return redirect(request, "/mine")
