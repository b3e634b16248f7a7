"""Runs jobs in worker processes, with a time limit, so that the event loop only ever waits."""

import asyncio
import multiprocessing
import os
import signal
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar

from pebble import ProcessExpired, ProcessPool
from threadpoolctl import threadpool_limits

from oddsmith.engine.errors import InputError

P = ParamSpec("P")
T = TypeVar("T")

_GRACE = 0.3  # seconds that an unwanted job may run on: most end sooner than a new worker would start


class WorkerError(Exception):
    """A job ended without an answer, through no fault in the input."""


def _start_worker(niceness: int) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    threadpool_limits(1)
    if hasattr(os, "nice"):
        os.nice(niceness)


def _call(job: Callable[..., T], arguments: tuple[Any, ...], keywords: dict[str, Any]) -> T:
    """An exception that cannot be unpickled would break the pool, so only known kinds leave a worker."""
    try:
        return job(*arguments, **keywords)
    except InputError:
        raise
    except Exception as error:
        raise WorkerError(f"The computation failed unexpectedly ({type(error).__name__}).") from error


class Workers:
    """A pool. With `niceness` above 0 its jobs yield the processor to those of other pools."""

    def __init__(self, count: int, time_limit: float, niceness: int = 0) -> None:
        forks = "forkserver" in multiprocessing.get_all_start_methods()
        context: Any = multiprocessing.get_context("forkserver" if forks else "spawn")
        if forks:
            context.set_forkserver_preload(["oddsmith.app.preload"])
        self._pool = ProcessPool(count, initializer=_start_worker, initargs=[niceness], context=context)
        self._time_limit = time_limit

    async def run(self, job: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        """Cancelling this drops the job from the queue, or kills it."""
        future = self._pool.schedule(_call, [job, arguments, keywords], timeout=self._time_limit)
        waiting: asyncio.Future[T] = asyncio.wrap_future(future)
        try:
            return await asyncio.shield(waiting)
        except asyncio.CancelledError:
            waiting.add_done_callback(lambda done: done.cancelled() or done.exception())
            asyncio.get_running_loop().call_later(_GRACE if future.running() else 0, future.cancel)
            raise
        except TimeoutError:
            message = (
                f"This took longer than the limit of {self._time_limit:g} seconds. Try fewer or simpler hypotheses."
            )
            raise InputError(message) from None
        except ProcessExpired:
            raise WorkerError("The computation was stopped, perhaps for lack of memory. Try again.") from None

    def close(self) -> None:
        self._pool.stop()  # type: ignore[no-untyped-call]
        self._pool.join()
