"""Analyses that outlive their request. Their state is in the store, so any web process can show or cancel them."""

import asyncio
import hashlib
from collections.abc import Awaitable, Callable, Coroutine, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, TypeVar

from oddsmith.app import logs
from oddsmith.app.errors import AppError, error_body
from oddsmith.app.result import Record
from oddsmith.app.store.store import STOPPED, Analysis, Store
from oddsmith.engine.errors import InputError

A = TypeVar("A")
T = TypeVar("T")

_BEAT = 0.3  # seconds


def cancel_secret(analysis: Analysis) -> str:
    """Good for nothing else, since it travels in an address."""
    return hashlib.sha256(f"{analysis.owner} cancels {analysis.id}".encode()).hexdigest()[:32]


@dataclass
class Run:
    progress: float = 0.0

    async def each(self, work: Callable[[A], Awaitable[T]], items: Sequence[A], at_once: int) -> list[T]:
        """Only a few items are under way at a time, so that several runs take turns and a cancelled one ends soon."""
        waiting, done = iter(enumerate(items)), dict[int, T]()

        async def strand() -> None:
            for index, item in waiting:
                done[index] = await work(item)
                self.progress = len(done) / len(items)

        strands = [asyncio.create_task(strand()) for _ in range(at_once)]
        try:
            await asyncio.gather(*strands)
        finally:
            for task in strands:
                task.cancel()
        return [done[index] for index in range(len(items))]


class Runs:
    """Those of this process."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._runs: dict[str, tuple[Run, asyncio.Task[None]]] = {}

    async def submit(self, compute: Callable[[Run], Coroutine[Any, Any, Record]], owner: str, wait: float) -> str:
        """Store an analysis and give its id. Past the wait it is stored as running, and finishes by itself."""
        computing = asyncio.create_task(compute(run := Run()))
        try:
            await asyncio.wait([computing], timeout=wait)
            if computing.done():
                return await asyncio.to_thread(self._store.add_analysis, computing.result(), owner)
            key = await asyncio.to_thread(self._store.add_analysis, None, owner)
        except BaseException:
            computing.cancel()
            raise
        self._runs[key] = run, (finishing := asyncio.create_task(self._finish(key, computing)))
        finishing.add_done_callback(lambda _: (self._runs.pop(key), computing.cancel()))
        return key

    async def _finish(self, key: str, computing: Awaitable[Record]) -> None:
        try:
            await asyncio.to_thread(self._store.finish_analysis, key, await computing)
        except Exception as error:
            if not isinstance(error, InputError):
                logs.fault("analysis failed", error)
            await self._fail(key, error_body(error))

    async def _fail(self, key: str, error: dict[str, Any]) -> None:
        with suppress(AppError):  # its silence then tells the same
            await asyncio.to_thread(self._store.fail_analysis, key, error)

    async def cancel(self, key: str) -> bool:
        """Whether it was running. Its own process learns of it with the next heartbeat."""
        return await asyncio.to_thread(self._store.fail_analysis, key, {"message": "This analysis was cancelled."})

    async def keep_beating(self) -> None:
        while True:
            await asyncio.sleep(_BEAT)
            if progress := {key: run.progress for key, (run, _) in self._runs.items()}:
                with suppress(AppError):
                    for key in await asyncio.to_thread(self._store.beat, progress):
                        if key in self._runs:
                            self._runs[key][1].cancel()

    async def drain(self, seconds: float) -> None:
        if self._runs:
            logs.note("draining", analyses=len(self._runs))
            await asyncio.wait([task for _, task in self._runs.values()], timeout=max(seconds, 0))
        for key, (_, task) in list(self._runs.items()):
            task.cancel()
            await self._fail(key, STOPPED)
