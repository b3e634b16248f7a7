"""The queue in front of the workers. Each lane has its own, so no kind of work ever waits for another."""

import asyncio
import pickle
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from typing import Any, ParamSpec, TypeVar

from oddsmith.app.errors import BusyError
from oddsmith.app.settings import Settings
from oddsmith.app.workers.local import Local
from oddsmith.app.workers.task import Backend, Task
from oddsmith.engine.errors import InputError
from oddsmith.engine.limits import Limits

P = ParamSpec("P")
T = TypeVar("T")

_SLOW = 0.5  # seconds after which a job lets another start beside it
_PATIENCE = 1  # seconds that a job gives way to a crowded lane
_LONG_QUEUE, _HESITATION = 6, 1.5  # requests for each core, and seconds
_MOST_AT_ONCE = 3  # jobs for each core, of which all but one are slow


def backend(settings: Settings) -> Backend:
    if not settings.dask_scheduler:
        return Local(settings.workers)
    try:
        from oddsmith.app.workers.cluster import Cluster
    except ImportError:
        raise InputError("A Dask cluster needs the extra “dask”: pip install 'oddsmith[dask]'.") from None
    return Cluster(settings.dask_scheduler)


@dataclass
class Lane:
    """An unwanted job may run on for `grace` seconds, since most end sooner than a new worker would start.

    While the lane that it is `behind` has a queue, it starts few jobs: low priority alone still slows the others.
    """

    name: str
    backend: Backend
    settings: Settings
    limits: Limits
    niceness: int = 0
    grace: float = 0.3
    behind: "Lane | None" = None
    _admitted: int = 0
    _running: dict[asyncio.Task[bytes], float] = field(default_factory=dict)
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    _freed: asyncio.Event = field(default_factory=asyncio.Event)

    @contextmanager
    def admitted(self) -> Iterator[None]:
        """A place in the queue for one request, however many jobs it has. So none is refused halfway."""
        if self._admitted >= self.settings.queue_length:
            raise BusyError(f"The server is busy: its queue of {self.settings.queue_length:,} is full. Try again soon.")
        self._admitted += 1
        try:
            yield
        finally:
            self._admitted -= 1

    async def run(self, job: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        """Cancelling this drops the job from the queue, or kills it."""
        return await self.run_near(None, job, *arguments, **keywords)

    async def run_near(self, near: str | None, job: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        """If it can, on a worker that last had this upload."""
        async with self._turn:
            patient_until = time.monotonic() + _PATIENCE
            while self._is_full() or (self.behind and self.behind._is_crowded and time.monotonic() < patient_until):
                self._freed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(_SLOW / 4):
                        await self._freed.wait()
            call = pickle.dumps((job, arguments, keywords, self.limits))
            task = Task(call, self.name, self.niceness, self.settings.time_limit, self.settings.job_megabytes, near)
            running = asyncio.create_task(self.backend.execute(task))
            self._running[running] = time.monotonic()
            running.add_done_callback(self._free)
        try:
            answer: Any = pickle.loads(await asyncio.shield(running))
        except asyncio.CancelledError:
            asyncio.get_running_loop().call_later(self.grace, running.cancel)
            raise
        if isinstance(answer, Exception):
            raise answer
        value: T = answer
        return value

    @property
    def _is_crowded(self) -> bool:
        return self._admitted > self.backend.size

    async def hesitate(self) -> None:
        """Behind a long queue, most requests are outdated before their turn. Those then cost nothing but this wait."""
        if self._admitted > _LONG_QUEUE * self.backend.size:
            await asyncio.sleep(_HESITATION)

    def _is_full(self) -> bool:
        """A few slow analyses must not stop everybody's quick ones. Work that can wait gets no such room."""
        size, recently = max(self.backend.size, 1), time.monotonic() - _SLOW
        quick = sum(start > recently for start in self._running.values())
        return quick >= size or len(self._running) >= size * (1 if self.niceness else _MOST_AT_ONCE)

    def _free(self, running: asyncio.Task[bytes]) -> None:
        del self._running[running]
        self._freed.set()
        if not running.cancelled():
            running.exception()  # or asyncio would log the error of a job that nobody waits for

    async def close(self) -> None:
        for running in self._running:
            running.cancel()
        await asyncio.gather(*self._running, return_exceptions=True)
