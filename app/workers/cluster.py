"""Sends jobs to a Dask cluster. There each runs in a child of the Dask worker, which can be limited and killed."""

import asyncio
import multiprocessing
import pickle
import secrets
import warnings
from collections import Counter
from contextlib import suppress
from typing import Any

import distributed

from oddsmith.app import logs
from oddsmith.app.errors import UnavailableError, WorkerError
from oddsmith.app.workers.local import Local
from oddsmith.app.workers.task import Task
from oddsmith.engine import VERSION

_dask: Any = distributed  # most of it has no types
_children = Local(0)  # on a Dask worker
_SLACK = 60  # seconds for a Dask worker to load the engine, or to be replaced
_UNAVAILABLE = "The machines that do the computing cannot be reached. Try again in a minute."


def _on_worker(task: Task, key: str, version: str) -> bytes:
    if version != VERSION:
        return pickle.dumps(WorkerError("The cluster runs another version of Oddsmith than this server."))
    multiprocessing.current_process().daemon = False  # Dask's workers start as daemons, which may have no children
    tasks = _dask.get_worker().state.tasks
    _dask.secede()  # this thread only waits, so the next table need not queue behind a simulation

    async def watch() -> bytes:
        """Dask lets a cancelled task run on, but does mark it."""
        running = asyncio.create_task(_children.execute(task))
        while key in tasks and tasks[key].state != "cancelled":
            if (await asyncio.wait([running], timeout=0.05))[0]:
                return running.result()
        return b""

    return asyncio.run(watch())


class Cluster:
    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._threads: dict[str, int] = {}
        self._busy: Counter[tuple[str, str]] = Counter()
        self._near: dict[tuple[str, str], str] = {}
        warnings.filterwarnings("ignore", "Sending large graph")  # an upload

    @property
    def size(self) -> int:
        return sum(self._threads.values())

    async def start(self) -> None:
        await self._look()
        self._watching = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        while True:
            await asyncio.sleep(1)
            await self._look()

    async def _look(self) -> None:
        """Learns the cluster's workers, and connects again where the scheduler has been away."""
        try:
            if self._client is None or self._client.status == "closed":
                self._client = await _dask.Client(self._address, asynchronous=True, set_as_default=False, timeout=3)
            threads = await asyncio.wait_for(self._client.nthreads(), 10)
        except Exception:
            threads = {}
        if len(threads) != len(self._threads):
            logs.note("cluster changed", workers=len(threads))
        self._threads = threads

    def _place(self, task: Task) -> tuple[str, str]:
        """The lane and the Dask worker that is least busy in it. Dask cannot tell, since the tasks secede."""
        if not self._threads:
            raise UnavailableError(_UNAVAILABLE)
        places = [(task.lane, address) for address in self._threads]
        place = min(places, key=lambda own: (self._busy[own] / self._threads[own[1]], self._near.get(own) != task.near))
        if task.near:
            self._near[place] = task.near
        return place

    async def execute(self, task: Task) -> bytes:
        place, key, future = self._place(task), f"oddsmith-{secrets.token_hex(16)}", None
        self._busy[place] += 1
        try:
            where = {"workers": [place[1]], "allow_other_workers": True}
            future = self._client.submit(_on_worker, task, key, VERSION, key=key, **where)
            return bytes(await asyncio.wait_for(future, task.seconds + _SLACK))
        except Exception as error:
            logs.fault("cluster lost a job", error)
            raise UnavailableError(_UNAVAILABLE) from None
        finally:
            self._busy[place] -= 1
            if future is not None:
                future.release()  # which cancels it

    async def close(self) -> None:
        self._watching.cancel()
        with suppress(Exception):
            await asyncio.wait_for(self._client.close(), 5)
