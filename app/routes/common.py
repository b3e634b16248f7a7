"""What the routes share."""

import asyncio
from collections.abc import Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Request, Response

from oddsmith.app import pages
from oddsmith.app.plots import catalogue
from oddsmith.app.result import Record
from oddsmith.app.series import supposing
from oddsmith.app.service import Service
from oddsmith.app.store.store import Form
from oddsmith.app.tables.pasted import typed_number

T = TypeVar("T")


class DroppedError(Exception):
    """Nobody waits for this answer any more."""


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]


async def sent_form(request: Request) -> Form:
    sent = await request.form(max_fields=20_000)
    return {name: [str(value).replace("\r\n", "\n") for value in sent.getlist(name)] for name in sent}


async def while_wanted(
    request: Request, work: Coroutine[Any, Any, T], slot: tuple[dict[str, Any], str] | None = None
) -> T:
    """Do the work unless the browser hangs up first, or a later request takes over its `slot` in a dictionary."""

    async def hung_up() -> None:
        while (await request.receive())["type"] != "http.disconnect":
            pass

    working, watching = asyncio.create_task(work), asyncio.create_task(hung_up())
    latest, key = slot or ({}, "")
    if key in latest:
        latest[key].cancel()
    latest[key] = working
    try:
        await asyncio.wait([working, watching], return_when=asyncio.FIRST_COMPLETED)
        if not working.done() or working.cancelled():
            raise DroppedError
        return working.result()
    finally:
        working.cancel()
        watching.cancel()
        if latest.get(key) is working:
            del latest[key]


def _is_current(request: Request, kind: str, record: Record) -> bool:
    """Whether the address names its version. A page is never given what belongs to other numbers than its own."""
    version = request.query_params.get("v")
    if version not in (None, catalogue.digest(kind, record)):
        raise DroppedError
    return version is not None


async def plot_response(
    request: Request, service: Service, kind: str, record: Record, part: int, dataset: str | None = None
) -> Response:
    current = _is_current(request, kind, record.part(part))
    picture = await while_wanted(request, service.plot(kind, record, part, dataset))
    headers = {
        "Content-Security-Policy": "default-src 'none'; style-src 'unsafe-inline'",
        "Cache-Control": "private, max-age=86400" if current else "no-store",
    }
    return Response(picture, media_type="image/svg+xml", headers=headers)


async def sensitivity_response(request: Request, service: Service, record: Record, part: int, base: str) -> Response:
    _is_current(request, "sensitivity", record := record.part(part))
    check = await while_wanted(request, service.sensitivity(record))
    return pages.render(request, "result/sensitivity.html", check=check, record=record, part=part, base=base)


async def look_alike_response(service: Service, record: Record, part: int, n: str) -> Response:
    rows = int(typed_number(n, "The number of rows")) if n.strip() else None
    text = await service.extra(supposing.look_alike, record.part(part), rows)
    headers = {"Content-Disposition": 'attachment; filename="look-alike.csv"'}
    return Response(text.encode("utf-8-sig"), media_type="text/csv", headers=headers)
