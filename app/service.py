"""The app's operations, for the routes to call: each sends its work to a worker and its writes to a thread."""

import asyncio
import logging
import time
from collections import OrderedDict
from collections.abc import Awaitable, Callable, Hashable
from functools import partial
from typing import Any, TypeVar

from oddsmith.app import analysis, jobs, lookup
from oddsmith.app.plots import catalogue
from oddsmith.app.preview import Preview, preview
from oddsmith.app.result import Prepared, Record
from oddsmith.app.runs import Run
from oddsmith.app.series import planning
from oddsmith.app.series.kinds import Planning
from oddsmith.app.settings import Settings
from oddsmith.app.single import Trajectory
from oddsmith.app.spec import Spec
from oddsmith.app.store.store import NotFoundError, Store, new_id
from oddsmith.app.tables.description import Description
from oddsmith.app.tables.preparation import Preparation
from oddsmith.app.workers import WorkerError, Workers
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.sensitivity import Sensitivity

T = TypeVar("T")

_REMEMBERED = 256


def error_body(error: Exception) -> dict[str, Any]:
    if isinstance(error, InputError):
        return {"message": error.message, **(vars(error.place) if error.place else {})}
    return {"message": str(error)}


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.store = settings, Store.open(settings)
        self.store.fail_analyses({"message": "The server stopped before this analysis was done. Send it again."})
        # Plots and simulations have workers of their own, so that the next table never queues behind them.
        self.workers = Workers(settings.workers, settings.time_limit)
        self._extras = Workers(settings.workers, settings.time_limit, niceness=10)
        self._simulators = Workers(settings.workers, settings.time_limit, niceness=15)
        self._remembered: OrderedDict[Hashable, Any] = OrderedDict()
        self.runs: dict[str, Run] = {}

    async def start(self) -> None:
        await asyncio.gather(self.workers.run(int), self._extras.run(int))

    async def close(self) -> None:
        for task in filter(None, [run.task for run in self.runs.values()]):
            task.cancel()
        await asyncio.gather(
            *(asyncio.to_thread(pool.close) for pool in (self.workers, self._extras, self._simulators))
        )
        self.store.engine.dispose()

    async def _remember(self, key: Hashable, compute: Callable[[], Awaitable[T]]) -> T:
        value: T = self._remembered.pop(key) if key in self._remembered else await compute()
        self._remembered[key] = value
        if len(self._remembered) > _REMEMBERED:
            self._remembered.popitem(last=False)
        return value

    def _upload(self, dataset: str) -> jobs.Upload:
        return jobs.Upload(self.settings.database_url, dataset)

    async def upload(self, name: str, content: bytes) -> tuple[str, Description]:
        key = new_id()
        description = await self.workers.run(jobs.inspect, key, name, content)
        await asyncio.to_thread(self.store.add_dataset, key, description, content)
        return key, description

    async def describe(self, dataset: str, preparation: Preparation) -> Description:
        """Nothing is stored."""
        name = (await asyncio.to_thread(self.store.description, dataset)).name
        return await self.workers.run(jobs.redescribe, self._upload(dataset), name, preparation)

    async def change_preparation(self, dataset: str, preparation: Preparation) -> Description:
        """For all the upload's workspaces. A preparation that fails changes nothing."""
        description = await self.describe(dataset, preparation)
        await asyncio.to_thread(self.store.save_description, dataset, description)
        return description

    async def _prepare(self, spec: Spec) -> Prepared:
        async def from_dataset(dataset: str) -> Prepared:
            try:
                await asyncio.to_thread(self.store.description, dataset)
            except NotFoundError as error:
                raise InputError(str(error)) from None
            return await self.workers.run(jobs.prepare, self._upload(dataset), spec)

        prepared = Prepared()
        if spec.dataset and spec.model.selection:
            key = spec.dataset, spec.model.selection, spec.preparation.model_dump_json()
            prepared = await self._remember(key, partial(from_dataset, spec.dataset))
        return await asyncio.to_thread(lookup.completed, self.store, spec, prepared) if spec.needs_store else prepared

    async def preview(self, spec: Spec) -> Preview:
        return await self.workers.run(preview, spec, await self._prepare(spec))

    async def analyse(self, spec: Spec, run: Run | None = None) -> Record:
        prepared, start = await self._prepare(spec), time.perf_counter()
        if not isinstance(spec.model, Planning):
            return await self.workers.run(analysis.analyse, spec, prepared)
        chunks = await self.workers.run(planning.chunks, spec, prepared)
        simulate = partial(planning.simulate, spec, prepared)
        logs = await (run or Run()).each(
            lambda chunk: self._simulators.run(simulate, chunk), chunks, self.settings.workers
        )
        done = list(zip(chunks, logs, strict=True))
        return await self.workers.run(planning.conclude, spec, prepared, done, time.perf_counter() - start)

    async def submit(self, spec: Spec, wait: float) -> str:
        """Store an analysis and give its id. Past the wait it is stored as running, and finishes by itself."""
        run = Run()
        computing = asyncio.create_task(self.analyse(spec, run))
        await asyncio.wait([computing], timeout=wait)
        if computing.done():
            return await asyncio.to_thread(self.store.add_analysis, computing.result())
        key = await asyncio.to_thread(self.store.add_analysis, None)
        self.runs[key], run.task = run, asyncio.create_task(self._finish(key, computing))
        run.task.add_done_callback(lambda _: (self.runs.pop(key), computing.cancel()))
        return key

    def progress(self, key: str) -> float:
        return run.progress if (run := self.runs.get(key)) else 0

    async def cancel(self, key: str) -> None:
        if (run := self.runs.get(key)) and run.task:
            run.task.cancel()
            await asyncio.to_thread(self.store.fail_analyses, {"message": "This analysis was cancelled."}, key)

    async def _finish(self, key: str, computing: Awaitable[Record]) -> None:
        try:
            await asyncio.to_thread(self.store.finish_analysis, key, await computing)
        except (InputError, WorkerError) as error:
            if isinstance(error, WorkerError):
                logging.getLogger("oddsmith").exception("A job failed")
            await asyncio.to_thread(self.store.fail_analyses, error_body(error), key)

    async def extra(self, job: Callable[..., T], *arguments: object) -> T:
        """Work on a result, which can wait for the tables."""
        return await self._extras.run(job, *arguments)

    async def sensitivity(self, record: Record) -> Sensitivity:
        key = "sensitivity", catalogue.digest("sensitivity", record)
        return await self._remember(key, lambda: self._extras.run(analysis.check_prior, record))

    async def trajectory(self, dataset: str | None, record: Record, part: int) -> Trajectory:
        if dataset is None:
            raise InputError("Following the rows as they come in needs a dataset.")
        return await self._extras.run(jobs.trajectory, self._upload(dataset), record, part)

    async def plot(self, kind: str, whole: Record, part: int, dataset: str | None) -> bytes:
        """The plots that show rows are only for callers who have the `dataset`."""
        record, rows = whole.part(part), dataset if kind in catalogue.OF_ROWS else None

        async def draw() -> bytes:
            if rows:
                return await self._extras.run(jobs.draw_rows, self._upload(rows), kind, whole, part)
            check = await self.sensitivity(record) if kind in catalogue.OF_PRIOR_CHECK else None
            return await self._extras.run(catalogue.draw, kind, record, check)

        if kind not in catalogue.available(record, dataset is not None):
            raise NotFoundError("This result has no such plot.")
        return await self._remember((kind, "plot", catalogue.digest(kind, record), rows), draw)
