import asyncio
import os
import time
from types import SimpleNamespace

import pytest

from oddsmith.app.routes.common import DroppedError, while_wanted
from oddsmith.app.workers import WorkerError, Workers


@pytest.fixture(scope="module")
def workers():
    pool = Workers(1, time_limit=600)
    yield pool
    pool.close()


@pytest.mark.parametrize(("job", "argument"), [(os._exit, 1), (int, "no number")])
def test_a_failing_job_fails_alone(workers, job, argument):
    with pytest.raises(WorkerError):
        asyncio.run(workers.run(job, argument))
    assert asyncio.run(workers.run(os.getpid)) != os.getpid()


def test_a_superseded_request_is_dropped_and_frees_its_worker(workers):
    async def scenario():
        request, slot = SimpleNamespace(receive=asyncio.Event().wait), ({}, "workspace")
        first = asyncio.create_task(while_wanted(request, workers.run(time.sleep, 500), slot))
        await asyncio.sleep(0.5)
        second = await asyncio.wait_for(while_wanted(request, workers.run(int, "7"), slot), 120)
        with pytest.raises(DroppedError):
            await first
        return second, slot[0]

    assert asyncio.run(scenario()) == (7, {})
