"""What the routes share."""

import asyncio
from collections.abc import Coroutine
from typing import Annotated, Any, TypeVar

from fastapi import Depends, Query, Request

from oddsmith.app.routes.errors import DroppedError
from oddsmith.app.service import Service
from oddsmith.app.store.store import Form

T = TypeVar("T")


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]
Page = Annotated[int, Query(ge=0, le=10**6)]


def days_kept(request: Request) -> float | None:
    days: float | None = request.app.state.settings.days_kept(request.state.is_local)
    return days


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
