"""Reads and writes the database. Every call blocks, so the web process makes them in threads."""

import json
import secrets
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from oddsmith.app.result import Record
from oddsmith.app.settings import Settings
from oddsmith.app.store.schema import analyses, datasets, workspaces
from oddsmith.app.tables.description import Description

Form = dict[str, list[str]]


class NotFoundError(Exception):
    pass


@dataclass(frozen=True)
class Analysis:
    id: str
    created: datetime
    record: Record | None
    error: dict[str, Any] | None


@dataclass(frozen=True)
class Workspace:
    """`based_on` is a shared result or a registration. `run` is a plan's last run: its id, and its spec's digest."""

    id: str
    kind: str
    dataset: str | None
    based_on: str | None
    form: Form
    run: list[str] | None


def new_id() -> str:
    """128 random bits."""
    return secrets.token_urlsafe(16)


def _configure_sqlite(connection: Any, _: object) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")


class Store:
    def __init__(self, url: str) -> None:
        self.engine = sa.create_engine(url, connect_args={"timeout": 30}, hide_parameters=True)
        sa.event.listen(self.engine, "connect", _configure_sqlite)

    @classmethod
    def open(cls, settings: Settings) -> "Store":
        """Made or migrated, as needed."""
        settings.data_dir.expanduser().mkdir(mode=0o700, parents=True, exist_ok=True)
        store = cls(settings.database_url)
        store.migrate()
        return store

    def migrate(self) -> None:
        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN")  # or SQLite commits each table by itself, and a crash leaves half
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    def _write(self, statement: sa.Executable) -> None:
        with self.engine.begin() as connection:
            connection.execute(statement)

    def _read(self, table: sa.Table, key: str, *names: str) -> Any:
        with self.engine.connect() as connection:
            row = connection.execute(sa.select(*(table.c[name] for name in names)).where(table.c.id == key)).first()
        if row is None:
            what = {"datasets": "dataset", "analyses": "result", "workspaces": "workspace"}[table.name]
            raise NotFoundError(f"This server has no {what} with that id. Check that it was copied whole.")
        return row

    def add_dataset(self, key: str, description: Description, content: bytes) -> None:
        self._write(datasets.insert().values(id=key, description=description.model_dump_json(), content=content))

    def description(self, key: str) -> Description:
        return Description.model_validate_json(self._read(datasets, key, "description").description)

    def save_description(self, key: str, description: Description) -> None:
        self._write(datasets.update().where(datasets.c.id == key).values(description=description.model_dump_json()))

    def uploaded(self, key: str) -> datetime:
        created: datetime = self._read(datasets, key, "created").created
        return created

    def content(self, key: str) -> bytes:
        return bytes(self._read(datasets, key, "content").content)

    def add_analysis(self, record: Record | None) -> str:
        """With no record, the analysis is running."""
        key = new_id()
        self._write(analyses.insert().values(id=key, record=record and record.to_json()))
        return key

    def finish_analysis(self, key: str, record: Record) -> None:
        self._write(analyses.update().where(analyses.c.id == key, _RUNNING).values(record=record.to_json()))

    def fail_analyses(self, error: dict[str, Any], key: str | None = None) -> None:
        """One running analysis, or all of them."""
        chosen = sa.true() if key is None else analyses.c.id == key
        self._write(analyses.update().where(chosen, _RUNNING).values(error=json.dumps(error)))

    def analysis(self, key: str) -> Analysis:
        row = self._read(analyses, key, "created", "record", "error")
        return Analysis(key, row.created, row.record and Record.from_json(row.record), json.loads(row.error or "null"))

    def record(self, key: str) -> Record:
        if (record := self.analysis(key).record) is None:
            raise NotFoundError("That analysis has no result.")
        return record

    def add_workspace(self, kind: str, form: Form, dataset: str | None = None, based_on: str | None = None) -> str:
        key = new_id()
        self._write(
            workspaces.insert().values(id=key, kind=kind, dataset=dataset, based_on=based_on, form=json.dumps(form))
        )
        return key

    def workspace(self, key: str) -> Workspace:
        row = self._read(workspaces, key, "kind", "dataset", "based_on", "form", "run")
        return Workspace(key, row.kind, row.dataset, row.based_on, json.loads(row.form), json.loads(row.run or "null"))

    def find_workspace(self, dataset: str, kind: str) -> str | None:
        query = sa.select(workspaces.c.id).where(workspaces.c.dataset == dataset, workspaces.c.kind == kind)
        with self.engine.connect() as connection:
            key: str | None = connection.scalar(query.order_by(workspaces.c.created))
        return key

    def save_form(self, key: str, form: Form) -> Workspace:
        self._write(workspaces.update().where(workspaces.c.id == key).values(form=json.dumps(form)))
        return self.workspace(key)

    def save_run(self, key: str, analysis: str, digest: str) -> None:
        self._write(workspaces.update().where(workspaces.c.id == key).values(run=json.dumps([analysis, digest])))

    def save_draft(self, key: str, record: Record) -> None:
        """The result that the workspace now shows, from which its plots are drawn."""
        self._write(workspaces.update().where(workspaces.c.id == key).values(record=record.to_json()))

    def draft(self, key: str) -> tuple[Record, str | None]:
        """With the workspace's dataset."""
        if (row := self._read(workspaces, key, "record", "dataset")).record is None:
            raise NotFoundError("This workspace has no result yet.")
        return Record.from_json(row.record), row.dataset


_RUNNING = analyses.c.record.is_(None) & analyses.c.error.is_(None)
