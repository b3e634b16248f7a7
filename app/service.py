"""The app's operations, for the routes to call: each sends its work to a worker and its writes to a thread."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from datetime import timedelta
from functools import partial
from typing import Any, Concatenate, ParamSpec, TypeVar

from oddsmith.app import analysis, live, lookup, statistics
from oddsmith.app.errors import AppError, LostWorkerError, NotFoundError
from oddsmith.app.forms.source import Source
from oddsmith.app.health import Health
from oddsmith.app.memory import Memory
from oddsmith.app.plots import catalogue
from oddsmith.app.plots.catalogue import Look
from oddsmith.app.preview import Preview, preview
from oddsmith.app.reports import bundle, exports
from oddsmith.app.result import Prepared, Record
from oddsmith.app.runs import Run, Runs
from oddsmith.app.series import planning
from oddsmith.app.series.kinds import Planning
from oddsmith.app.settings import Settings
from oddsmith.app.single import Trajectory
from oddsmith.app.spec import Spec
from oddsmith.app.store.database import Database
from oddsmith.app.store.schema import now
from oddsmith.app.store.store import Dataset, Store, new_id
from oddsmith.app.tables.description import Description
from oddsmith.app.tables.preparation import Preparation
from oddsmith.app.upkeep import Upkeep
from oddsmith.app.workers import jobs, pool
from oddsmith.engine.errors import InputError
from oddsmith.engine.evidence.sensitivity import Sensitivity
from oddsmith.engine.limits import CEILING

P = ParamSpec("P")
T = TypeVar("T")


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings, self._backend = settings, pool.backend(settings)
        self.store, self.memory = Store(Database.open(settings)), Memory()
        self.runs, self.upkeep = Runs(self.store), Upkeep(self.store, self.memory, settings.storage_megabytes)
        lane = partial(pool.Lane, backend=self._backend, settings=settings, limits=settings.limits)
        self._tables, self._probes = lane("tables"), lane("probes", grace=0)
        self._plans = lane("plans", niceness=15, grace=1, behind=self._tables)
        # A stored result keeps its plots, whatever the limits have become.
        self._extras = lane("extras", limits=CEILING, niceness=10, grace=3, behind=self._tables)
        self.health = Health(self.store.database, self._probes)

    async def start(self) -> None:
        await self._backend.start()
        self._chores = [asyncio.create_task(chore) for chore in (self.runs.keep_beating(), self.upkeep.keep_up())]
        with suppress(AppError):  # a cluster may come up later, and until then the health check fails
            await asyncio.gather(self._extras.run(int), *(self._tables.run(int) for _ in range(self._backend.size)))

    async def close(self, drain: float) -> None:
        await self.runs.drain(drain)
        for chore in self._chores:
            chore.cancel()
        await asyncio.gather(*(lane.close() for lane in (self._tables, self._probes, self._plans, self._extras)))
        await self._backend.close()
        self.store.database.close()

    async def _on_table(
        self,
        lane: pool.Lane,
        job: Callable[Concatenate[jobs.Upload, P], T],
        dataset: str,
        *rest: P.args,
        **more: P.kwargs,
    ) -> T:
        with suppress(jobs.NotHeldError):
            return await lane.run_near(dataset, job, jobs.Upload(dataset), *rest, **more)
        content = await asyncio.to_thread(self.store.content, dataset)
        return await lane.run_near(dataset, job, jobs.Upload(dataset, content), *rest, **more)

    async def upload(self, name: str, content: bytes, owner: str, days: float | None) -> Dataset:
        with self._tables.admitted():
            self.upkeep.take_room(len(content))
            upload = jobs.Upload(new_id(), content)
            try:
                description = await self._tables.run_near(upload.dataset, jobs.inspect, upload, name, Preparation())
            except LostWorkerError:  # a damaged file can crash a compiled reader
                raise InputError(
                    "Reading this file was stopped. It may be damaged or too large. Save it again as CSV."
                ) from None
        dataset = Dataset(upload.dataset, now(), now() + timedelta(days) if days else None, description)
        await asyncio.to_thread(self.store.add_dataset, dataset, owner, content)
        return dataset

    async def unpack(self, content: bytes) -> Spec | None:
        """The spec in the zip of a result, if it is one."""
        with self._tables.admitted():
            return await self._tables.run(bundle.unpack, content) if bundle.may_be(content) else None

    async def describe(self, dataset: str, preparation: Preparation) -> Description:
        """Nothing is stored."""
        with self._tables.admitted():
            name = (await asyncio.to_thread(self.store.dataset, dataset)).description.name
            return await self._on_table(self._tables, jobs.inspect, dataset, name, preparation)

    async def change_preparation(self, dataset: str, preparation: Preparation) -> Description:
        """For all the upload's workspaces. A preparation that fails changes nothing."""
        description = await self.describe(dataset, preparation)
        await asyncio.to_thread(self.store.save_description, dataset, description)
        return description

    async def _prepare(self, spec: Spec, is_there: bool = False) -> Prepared:
        """`is_there` says that the caller has just seen the dataset, which another process may else have deleted."""
        prepared = await self._tables.run(statistics.restored, spec) if spec.statistics else Prepared()
        if spec.dataset and spec.model.selection:
            key = spec.dataset, spec.model.selection, spec.preparation.model_dump_json()
            try:
                if not is_there:
                    await asyncio.to_thread(self.store.uploaded, spec.dataset)
                prepared = await self.memory.get(
                    key, partial(self._on_table, self._tables, jobs.prepare, spec.dataset, spec)
                )
            except NotFoundError as error:
                raise InputError(str(error)) from None
        return await asyncio.to_thread(lookup.completed, self.store, spec, prepared) if spec.needs_store else prepared

    async def preview(self, spec: Spec) -> Preview:
        with self._tables.admitted():
            return await self._tables.run(preview, spec, await self._prepare(spec))

    async def edit(self, source: Source, spec: Spec, context: dict[str, Any]) -> live.Reply:
        with self._tables.admitted():
            return await self._tables.run(live.update, source, spec, await self._prepare(spec, is_there=True), context)

    async def analyse(self, spec: Spec, run: Run | None = None) -> Record:
        if isinstance(spec.model, Planning):
            return await self._plan(spec, run or Run())
        with self._tables.admitted():
            return await self._tables.run(analysis.analyse, spec, await self._prepare(spec))

    async def _plan(self, spec: Spec, run: Run) -> Record:
        with self._plans.admitted():
            prepared, start = await self._prepare(spec), time.perf_counter()
            chunks = await self._tables.run(planning.chunks, spec, prepared)
            simulate, at_once = partial(planning.simulate, spec, prepared), max(self._backend.size, 1)
            logs = await run.each(lambda chunk: self._plans.run(simulate, chunk), chunks, at_once)
            done = list(zip(chunks, logs, strict=True))
            return await self._tables.run(planning.conclude, spec, prepared, done, time.perf_counter() - start)

    async def submit(self, spec: Spec, owner: str, wait: float) -> str:
        self.upkeep.require_room()
        return await self.runs.submit(partial(self.analyse, spec), owner, wait)

    async def keep(self, add: Callable[P, str], *arguments: P.args, **keywords: P.kwargs) -> str:
        """Something new in the store, if there is room. Gives its id."""
        self.upkeep.require_room()
        return await asyncio.to_thread(add, *arguments, **keywords)

    async def draft(self, key: str, owner: str) -> tuple[Record, str | None]:
        """For work on the result that a workspace shows."""
        await self._extras.hesitate()
        return await asyncio.to_thread(self.store.draft, key, owner)

    async def extra(self, job: Callable[P, T], *arguments: P.args, **keywords: P.kwargs) -> T:
        """Work on a result, which can wait for the tables."""
        with self._extras.admitted():
            return await self._extras.run(job, *arguments, **keywords)

    async def sensitivity(self, record: Record) -> Sensitivity:
        key = "sensitivity", catalogue.digest("sensitivity", record)
        return await self.memory.get(key, lambda: self.extra(analysis.check_prior, record))

    async def trajectory(self, dataset: str | None, record: Record, part: int) -> Trajectory:
        if dataset is None:
            raise InputError("Following the rows as they come in needs a dataset.")
        with self._extras.admitted():
            return await self._on_table(self._extras, jobs.trajectory, dataset, record, part)

    async def plot(self, kind: str, whole: Record, part: int, look: Look, dataset: str | None = None) -> bytes:
        """The plots that show rows are only for callers who have the `dataset`."""
        record, rows = whole.part(part), dataset if kind in catalogue.OF_ROWS else None

        async def draw() -> bytes:
            if rows:
                with self._extras.admitted():
                    return await self._on_table(self._extras, jobs.draw_rows, rows, kind, whole, part, look)
            check = await self.sensitivity(record) if kind in catalogue.OF_PRIOR_CHECK else None
            return await self.extra(catalogue.draw, kind, record, check, look)

        if kind not in catalogue.available(record, dataset is not None):
            raise NotFoundError("This result has no such plot.")
        return await self.memory.get((kind, look, catalogue.digest(kind, record), rows), draw)

    async def export(self, form: exports.Format, whole: Record, part: int, key: str | None = None) -> bytes:
        """A prior check that fails or takes long is left out. A stored result's file is remembered by its `key`."""
        check = None
        if exports.wants_check(form, record := whole.part(part)):
            with suppress(InputError, TimeoutError):
                check = await asyncio.wait_for(self.sensitivity(record), self.settings.time_limit / 3)
        write = partial(exports.export, form, whole, part, check)
        if key is None:
            return await self.extra(write)
        return await self.memory.get((key, form, part, check is None), lambda: self.extra(write))

    async def rendering(self, key: str, name: str, make: Callable[[Record], Coroutine[Any, Any, bytes]]) -> bytes:
        """Of a stored result, made once for all processes."""

        async def load() -> bytes:
            if (content := await asyncio.to_thread(self.store.rendering, key, name)) is None:
                content = await make(await asyncio.to_thread(self.store.record, key))
                with suppress(AppError):  # there is no room, or another process was first
                    self.upkeep.take_room(len(content))
                    await asyncio.to_thread(self.store.add_rendering, key, name, content)
            return content

        await asyncio.to_thread(self.store.has_record, key)  # raises if another process has deleted it
        return await self.memory.get((key, name), load)
