"""Worker processes on this machine. Each has a pipe of its own, so none can take another down with it."""

import asyncio
import os
import pickle
import signal
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from oddsmith.app import logs
from oddsmith.app.errors import LostWorkerError, UnavailableError
from oddsmith.app.workers import child, forking
from oddsmith.app.workers.task import Task
from oddsmith.engine.errors import InputError

_STARTING_SECONDS = 120


class _Worker:
    def __init__(self, first: Task) -> None:
        context = forking.context()
        self._pipe, theirs = context.Pipe()
        self.terms, self.near = _terms(first), first.near
        self._process = context.Process(target=child.serve, args=(theirs, *self.terms[1:]), daemon=True)
        self._thread = ThreadPoolExecutor(1)
        self._started = self._thread.submit(self._start, theirs)

    def _start(self, theirs: Any) -> None:
        with theirs:
            self._process.start()
        self._pipe.recv_bytes()

    def _exchange(self, call: bytes) -> bytes:
        self._pipe.send_bytes(call)
        return bytes(self._pipe.recv_bytes())

    @property
    def has_ended(self) -> bool:
        """Of an idle worker, whose pipe has nothing to report but its end."""
        try:
            return bool(self._pipe.poll())
        except OSError:
            return True

    async def run(self, task: Task) -> bytes:
        try:
            if not self._started.done():
                await asyncio.wait_for(asyncio.wrap_future(self._started), _STARTING_SECONDS)
            self._started.result()
        except (EOFError, OSError) as error:
            raise UnavailableError("No worker could be started. Try again in a minute.") from error
        self.near = task.near or self.near
        return await asyncio.wait_for(asyncio.wrap_future(self._thread.submit(self._exchange, task.call)), task.seconds)

    def discard(self, kill: bool) -> None:
        """Once its pipe is closed, a worker that is idle or still starting ends by itself."""
        if kill and self._process.pid:
            with suppress(OSError):  # not Process.kill, which does nothing once the fork server is gone
                os.kill(self._process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        self._thread.submit(self._pipe.close)
        self._thread.shutdown(wait=False)


def _terms(task: Task) -> tuple[str, int, float, float]:
    return task.lane, task.niceness, task.seconds, task.megabytes


class Local:
    """Starts a worker when none is idle. It can be used from several threads and event loops."""

    def __init__(self, size: int) -> None:
        self.size = size
        self._idle: list[_Worker] = []
        self._lock = threading.Lock()

    async def start(self) -> None:
        pass

    def _take(self, task: Task) -> _Worker:
        with self._lock:
            fitting = [worker for worker in reversed(self._idle) if worker.terms == _terms(task)]
            for worker in sorted(fitting, key=lambda each: each.near != task.near):
                self._idle.remove(worker)
                if not worker.has_ended:
                    return worker
                worker.discard(kill=False)
        return _Worker(task)

    async def execute(self, task: Task) -> bytes:
        worker = self._take(task)
        try:
            answer = await worker.run(task)
        except TimeoutError:
            worker.discard(kill=True)
            logs.note("job timed out", lane=task.lane)
            message = f"This took longer than the limit of {task.seconds:g} seconds. Try fewer or simpler hypotheses."
            return pickle.dumps(InputError(message))
        except (EOFError, OSError):
            worker.discard(kill=False)
            logs.fault("worker lost", lane=task.lane)
            return pickle.dumps(LostWorkerError("The computation was stopped, perhaps for lack of memory. Try again."))
        except BaseException:
            worker.discard(kill=True)
            raise
        with self._lock:
            self._idle.append(worker)
        return answer

    async def close(self) -> None:
        with self._lock:
            while self._idle:
                worker = self._idle.pop()
                worker.discard(kill=not worker.has_ended)
