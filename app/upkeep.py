"""Keeps the store within its limit, and rid of what is deleted or has expired."""

import asyncio

from oddsmith.app import logs
from oddsmith.app.errors import AppError, DiskFullError, TooLargeError
from oddsmith.app.memory import Memory
from oddsmith.app.store import holdings
from oddsmith.app.store.store import Store

_ROUND = 5  # seconds


class Upkeep:
    def __init__(self, store: Store, memory: Memory, megabytes: float) -> None:
        self._store, self._memory, self._megabytes = store, memory, megabytes
        self._is_scrubbed = False
        self._measure()

    def _measure(self) -> None:
        self._used, self._spare = self._store.database.used(), self._store.database.spare()

    def require_room(self, size: int = 0) -> None:
        if 3 * size > self._spare:  # for the log, for the database, and to delete it again
            raise DiskFullError
        if self._used + size > self._megabytes * 1e6:
            raise TooLargeError(
                f"This server stores at most {self._megabytes:,g} MB, and has no room left for this. "
                "Delete something under “My work”, or tell whoever runs it."
            )

    def take_room(self, size: int) -> None:
        """It counts at once, and not only from the next round on."""
        self.require_room(size)
        self._used, self._spare = self._used + size, self._spare - 2 * size

    async def delete(self, kind: holdings.Kind, key: str, owner: str) -> None:
        await asyncio.to_thread(holdings.require_owner, self._store, kind, key, owner)
        await asyncio.to_thread(holdings.delete, self._store, kind, key)
        await self._after_deleting([key])

    async def _after_deleting(self, keys: list[str]) -> None:
        for key in keys:
            self._memory.forget(key)
        if keys or not self._is_scrubbed:
            self._is_scrubbed = await asyncio.to_thread(self._store.database.scrub)
        await asyncio.to_thread(self._measure)

    async def keep_up(self) -> None:
        while True:
            try:
                await self._after_deleting(expired := await asyncio.to_thread(holdings.expire, self._store))
                if expired:
                    logs.note("uploads expired", count=len(expired))
            except (AppError, OSError) as error:
                logs.fault("upkeep failed", error)
            await asyncio.sleep(_ROUND)
