"""Real worker processes: here, and on a Dask cluster where there is one."""

import asyncio
import os
import re
import signal
import sys
import time
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from oddsmith.app.errors import BusyError, WorkerError
from oddsmith.app.memory import Memory
from oddsmith.app.routes.common import while_wanted
from oddsmith.app.routes.errors import DroppedError
from oddsmith.app.settings import Settings
from oddsmith.app.workers import pool
from oddsmith.engine.errors import InputError

pytestmark = [
    pytest.mark.skipif(sys.platform != "linux", reason="signals and the memory limit are Linux's"),
    pytest.mark.xdist_group("cluster"),
]


@pytest.fixture(params=["local", "dask"])
def play(request):
    """Runs a scenario with a lane, under the given settings."""
    scheduler = request.getfixturevalue("scheduler") if request.param == "dask" else None

    def run(scenario, **given):
        async def whole():
            settings = Settings(**{"workers": 2, "time_limit": 600, "dask_scheduler": scheduler, **given})
            await (backend := pool.backend(settings)).start()
            lane = pool.Lane(request.node.name, backend, settings, settings.limits)
            try:
                return await asyncio.wait_for(scenario(lane), 120)
            finally:
                await lane.close()
                await backend.close()

        return asyncio.run(whole())

    return run


async def gone(pid):
    while psutil.pid_exists(pid):
        await asyncio.sleep(0.02)


@pytest.mark.parametrize(
    ("job", "arguments", "kind", "words"),
    [
        (os._exit, [1], WorkerError, "was stopped"),
        (signal.raise_signal, [signal.SIGKILL], WorkerError, "was stopped"),
        (int, ["no number"], WorkerError, r"unexpectedly \(ValueError\)"),
        (signal.raise_signal, [signal.SIGSTOP], InputError, "limit of 2 seconds"),
        (re.match, ["(a+)+$", "a" * 60 + "b"], InputError, "limit of 2 seconds"),
        (np.ones, [10**8], InputError, "limit of 300 MB"),
    ],
    ids=["exits", "killed", "raises", "frozen", "spins", "greedy"],
)
def test_a_failing_job_fails_alone(play, job, arguments, kind, words):
    async def scenario(lane):
        async def others():
            return [await lane.run(time.sleep, 0.1) for _ in range(8)]

        with pytest.raises(kind, match=words):
            beside = asyncio.create_task(others())
            await lane.run(job, *arguments)
        return await beside, await asyncio.gather(lane.run(int, "7"), lane.run(int, "8"))

    assert play(scenario, time_limit=2, job_megabytes=300) == ([None] * 8, [7, 8])


def test_a_worker_that_dies_while_idle_fails_nobody(play):
    async def scenario(lane):
        os.kill(first := await lane.run(os.getpid), signal.SIGKILL)
        await gone(first)
        return first, await lane.run(os.getpid)

    assert len({*play(scenario), os.getpid()}) == 3


def test_a_superseded_request_is_dropped_and_its_worker_killed(play):
    async def scenario(lane):
        request, slot, pid = SimpleNamespace(receive=asyncio.Event().wait), ({}, "workspace"), await lane.run(os.getpid)
        first = asyncio.create_task(while_wanted(request, lane.run(time.sleep, 500), slot))
        await asyncio.sleep(0.5)
        second = await while_wanted(request, lane.run(int, "7"), slot)
        with pytest.raises(DroppedError):
            await first
        await gone(pid)
        return second, slot[0]

    assert play(scenario) == (7, {})


def test_slow_jobs_on_every_core_let_a_quick_one_pass(play):
    async def scenario(lane):
        slow = [asyncio.create_task(lane.run(time.sleep, 500)) for _ in range(lane.backend.size)]
        await asyncio.sleep(0)
        return await lane.run(int, "7"), [each.cancel() for each in slow]

    assert play(scenario) == (7, [True, True])


def test_a_full_queue_refuses_until_there_is_room():
    lane = pool.Lane("lane", None, settings := Settings(queue_length=1), settings.limits)
    for _ in range(2):
        with lane.admitted(), pytest.raises(BusyError, match="queue of 1 is full"), lane.admitted():
            pass


def test_those_who_ask_together_share_one_computation_and_memory_stays_bounded():
    memory, computed = Memory(), []

    async def compute():
        computed.append(1)
        await asyncio.sleep(0.01)
        return bytes(12_000_000)

    async def scenario():
        leaving, *staying = (asyncio.create_task(memory.get(("a",), compute)) for _ in range(3))
        await asyncio.sleep(0)
        leaving.cancel()
        await asyncio.gather(*staying)
        counts = [len(computed)]
        for key in "abca":
            await memory.get((key,), compute)
            counts.append(len(computed))
        return counts

    assert asyncio.run(scenario()) == [1, 1, 2, 3, 4]
