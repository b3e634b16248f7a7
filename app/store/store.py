"""Reads and writes uploads, workspaces and results. Every call blocks, so the web process makes them in threads."""

import json
import re
import secrets
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import cache, lru_cache
from typing import Any

import sqlalchemy as sa

from oddsmith.app.errors import ForbiddenError, NotFoundError
from oddsmith.app.result import Record
from oddsmith.app.store.database import Database
from oddsmith.app.store.schema import analyses, datasets, files, now, renderings, workspaces
from oddsmith.app.tables.description import Description

Form = dict[str, list[str]]
Wanted = str | sa.ColumnElement[bool]  # a column's name, or a condition on the row

SILENCE = timedelta(seconds=10)  # after which a running analysis counts as lost with its server
STOPPED = {"message": "The server stopped before this analysis was done. Send it again."}
RUNNING = analyses.c.record.is_(None) & analyses.c.error.is_(None)
_HAS_RECORD = analyses.c.record.is_not(None)
_EDIT = workspaces.update().where(workspaces.c.id == sa.bindparam("key"))  # built once, as each keystroke needs it
_EDIT_UNCHANGED = _EDIT.where(workspaces.c.form == sa.bindparam("seen"))
_KEY = re.compile(r"[\w-]{22}", re.ASCII)
_NAMES = {"datasets": "dataset", "files": "dataset", "analyses": "result"}


@dataclass(frozen=True)
class Analysis:
    id: str
    created: datetime
    owner: str | None
    record: Record | None
    error: dict[str, Any] | None
    progress: float


@dataclass(frozen=True)
class Dataset:
    id: str
    created: datetime
    expires: datetime | None
    description: Description


@dataclass(frozen=True)
class Workspace:
    """`based_on` is a shared result or a registration. `run` is a plan's last run: its id, and its spec's digest."""

    id: str
    owner: str | None
    kind: str
    dataset: str | None
    based_on: str | None
    form: Form
    run: list[str] | None


def new_id() -> str:
    """128 random bits."""
    return secrets.token_urlsafe(16)


def missing(table: sa.Table) -> NotFoundError:
    gone = "have expired or been deleted" if table in (datasets, files, workspaces) else "have been deleted"
    what = _NAMES.get(table.name, table.name.removesuffix("s"))
    return NotFoundError(f"This server has no {what} with that id. It may {gone}, or the id was not copied whole.")


@cache
def _by_id(table: sa.Table, wanted: tuple[Wanted, ...]) -> sa.Executable:
    columns = (table.c[each] if isinstance(each, str) else each for each in wanted)
    return sa.select(*columns).where(table.c.id == sa.bindparam("key"))


_recent = lru_cache(32)(Record.from_json)  # a result's plots are asked for together


def _outcome(record: Record | None) -> dict[str, Any]:
    return {"record": record.to_json(), "label": record.label} if record else {"heartbeat": now(), "progress": 0}


class Store:
    def __init__(self, database: Database) -> None:
        self.database, self._write = database, database.write

    def read(self, table: sa.Table, key: str, *wanted: Wanted) -> Any:
        if not _KEY.fullmatch(key) or not (rows := self.database.rows(_by_id(table, wanted), key=key)):
            raise missing(table)
        return rows[0]

    def add(self, table: sa.Table, owner: str | None, **values: object) -> str:
        self._write(table.insert().values(id=(key := new_id()), owner=owner, **values))
        return key

    def add_dataset(self, dataset: Dataset, owner: str, content: bytes) -> None:
        values = vars(dataset) | {"owner": owner, "description": dataset.description.model_dump_json()}
        self._write(datasets.insert().values(values), files.insert().values(id=dataset.id, content=content))

    def _unexpired(self, key: str, *names: str) -> Any:
        if (row := self.read(datasets, key, "expires", *names)).expires and row.expires <= now():
            raise missing(datasets)
        return row

    def dataset(self, key: str) -> Dataset:
        row = self._unexpired(key, "created", "description")
        return Dataset(key, row.created, row.expires, Description.model_validate_json(row.description))

    def uploaded(self, key: str) -> datetime:
        created: datetime = self._unexpired(key, "created").created
        return created

    def save_description(self, key: str, description: Description) -> None:
        self._write(datasets.update().where(datasets.c.id == key).values(description=description.model_dump_json()))

    def content(self, key: str) -> bytes:
        return bytes(self.read(files, key, "content").content)

    def add_analysis(self, record: Record | None, owner: str | None) -> str:
        """With no record, the analysis is running."""
        return self.add(analyses, owner, **_outcome(record))

    def finish_analysis(self, key: str, record: Record) -> None:
        self._write(analyses.update().where(analyses.c.id == key, RUNNING).values(_outcome(record)))

    def fail_analysis(self, key: str, error: dict[str, Any]) -> bool:
        """Whether it was still running."""
        return bool(self._write(analyses.update().where(analyses.c.id == key, RUNNING).values(error=json.dumps(error))))

    def beat(self, progress: Mapping[str, float]) -> list[str]:
        """Shows that these analyses are still under way. Gives those that have been cancelled or deleted."""
        update = analyses.update().where(analyses.c.id == sa.bindparam("key"), RUNNING).values(heartbeat=now())
        with self.database.writing() as connection:
            return [
                key
                for key, own in progress.items()
                if not connection.execute(update, {"key": key, "progress": own}).rowcount
            ]

    def analysis(self, key: str) -> Analysis:
        row = self.read(analyses, key, "created", "owner", "record", "error", "progress", "heartbeat")
        record, error = row.record and Record.from_json(row.record), json.loads(row.error or "null")
        if not record and not error and (not row.heartbeat or row.heartbeat < now() - SILENCE):
            error = STOPPED
        return Analysis(key, row.created, row.owner, record, error, row.progress or 0)

    def has_record(self, key: str) -> bool:
        """Quick, as the record is not read. Raises where there is no such analysis."""
        return bool(self.read(analyses, key, _HAS_RECORD)[0])

    def record(self, key: str) -> Record:
        if (record := self.analysis(key).record) is None:
            raise NotFoundError("That analysis has no result.")
        return record

    def rendering(self, analysis: str, name: str) -> bytes | None:
        query = sa.select(renderings.c.content).where(renderings.c.analysis == analysis, renderings.c.name == name)
        return next((bytes(row.content) for row in self.database.rows(query)), None)

    def add_rendering(self, analysis: str, name: str, content: bytes) -> None:
        self._write(renderings.insert().values(analysis=analysis, name=name, content=content))

    def add_workspace(
        self, owner: str | None, kind: str, form: Form, dataset: str | None = None, based_on: str | None = None
    ) -> str:
        return self.add(workspaces, owner, kind=kind, dataset=dataset, based_on=based_on, form=json.dumps(form))

    def _opened(self, key: str, owner: str, *names: str) -> Any:
        """One without an owner opens for whoever has its address."""
        if (row := self.read(workspaces, key, "owner", *names)).owner not in (None, owner):
            raise ForbiddenError(
                "This workspace opens only in the browser that made it. To show others a result, click Share there. "
                "To go on in this browser, bring your key from “My work” there."
            )
        return row

    def workspace(self, key: str, owner: str) -> Workspace:
        row = self._opened(key, owner, "kind", "dataset", "based_on", "form", "run")
        form, run = json.loads(row.form), json.loads(row.run or "null")
        return Workspace(key, row.owner, row.kind, row.dataset, row.based_on, form, run)

    def find_workspace(self, dataset: str, kind: str) -> str | None:
        query = sa.select(workspaces.c.id).where(workspaces.c.dataset == dataset, workspaces.c.kind == kind)
        return next((row.id for row in self.database.rows(query.order_by(workspaces.c.created))), None)

    def save_form(self, key: str, form: Form) -> None:
        self._write(_EDIT, key=key, form=json.dumps(form))

    def save_run(self, key: str, analysis: str, digest: str) -> None:
        self._write(_EDIT, key=key, run=json.dumps([analysis, digest]))

    def save_draft(self, workspace: Workspace, text: str) -> None:
        """The result from which the workspace's plots are drawn, unless the form has moved on meanwhile."""
        self._write(_EDIT_UNCHANGED, key=workspace.id, seen=json.dumps(workspace.form), record=text)

    def draft(self, key: str, owner: str) -> tuple[Record, str | None]:
        """With the workspace's dataset."""
        if (row := self._opened(key, owner, "record", "dataset")).record is None:
            raise NotFoundError("This workspace has no result yet.")
        if row.dataset:
            self._unexpired(row.dataset)
        return _recent(row.record), row.dataset
