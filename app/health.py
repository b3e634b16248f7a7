"""The health check: a write and a job."""

import asyncio
import time

from oddsmith.app.errors import AppError, UnavailableError
from oddsmith.app.store.database import Database
from oddsmith.app.workers.pool import Lane
from oddsmith.engine.errors import InputError

_PATIENCE, _FRESH = 10, 1  # seconds


class Health:
    def __init__(self, database: Database, lane: Lane) -> None:
        self._database, self._lane = database, lane
        self._latest: asyncio.Task[None] | None = None
        self._began = 0.0

    async def require(self) -> None:
        """One check serves all who ask while it runs, or within a second of its start."""
        if self._latest is None or (self._latest.done() and time.monotonic() > self._began + _FRESH):
            self._latest, self._began = asyncio.create_task(self._check()), time.monotonic()
        await asyncio.shield(self._latest)

    async def _check(self) -> None:
        silence = "The database does not answer."
        try:
            async with asyncio.timeout(_PATIENCE):
                await asyncio.to_thread(self._database.check)
                silence = "The workers do not answer."
                await self._lane.run(int)
        except (TimeoutError, InputError):
            raise UnavailableError(silence) from None
        except AppError as error:
            raise UnavailableError(str(error)) from error
