"""The connection to SQLite or PostgreSQL, and all in which the two differ. Every call blocks."""

import math
import shutil
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any

import sqlalchemy as sa
from alembic import command
from alembic.config import Config

from oddsmith.app.errors import DiskFullError, NotFoundError, UnavailableError
from oddsmith.app.settings import Settings
from oddsmith.app.store.schema import files, metadata
from oddsmith.engine.errors import InputError

_NO_ROOM = ("SQLITE_FULL", "SQLITE_IOERR_WRITE", "SQLITE_IOERR_SHMSIZE", "53100")
_MIGRATION_LOCK = 0x0DD5
_LARGE = (sa.Text, sa.LargeBinary)
_PAGES = sa.text(
    "SELECT (page_count - freelist_count) * page_size AS used, freelist_count * page_size AS freed "
    "FROM pragma_page_count, pragma_freelist_count, pragma_page_size"
)


def _configure_sqlite(connection: sqlite3.Connection, _: object) -> None:
    for pragma in ("journal_mode = WAL", "synchronous = FULL", "foreign_keys = ON", "secure_delete = ON"):
        connection.execute(f"PRAGMA {pragma}")


def sqlite_url(path: Path) -> sa.URL:
    return sa.URL.create("sqlite", database=str(path.expanduser().resolve()))


class Database:
    def __init__(self, address: str | sa.URL) -> None:
        url = sa.make_url(address)
        self.is_sqlite = url.drivername == "sqlite"
        options: dict[str, Any] = {"hide_parameters": True, "pool_size": 8, "max_overflow": 8}
        if self.is_sqlite:
            self.engine = sa.create_engine(url, connect_args={"timeout": 30}, **options)
            sa.event.listen(self.engine, "connect", _configure_sqlite)
        else:
            try:
                url = url.set(drivername="postgresql+psycopg")
                self.engine = sa.create_engine(url, connect_args={"connect_timeout": 5}, **options)
            except ImportError:
                raise InputError("PostgreSQL needs the extra “postgres”: pip install 'oddsmith[postgres]'.") from None
        # A lone query needs no transaction, which would treble its round trips to PostgreSQL.
        self._lone = self.engine if self.is_sqlite else self.engine.execution_options(isolation_level="AUTOCOMMIT")
        # SQLite's own writers wait by sleeping and trying again, which under load takes far longer than a queue.
        self._writer = threading.Lock() if self.is_sqlite else nullcontext()

    @classmethod
    def open(cls, settings: Settings) -> "Database":
        """Made or migrated, as needed."""
        if not settings.database_url:
            settings.data_dir.expanduser().mkdir(mode=0o700, parents=True, exist_ok=True)
        database = cls(settings.database_url or sqlite_url(settings.data_dir / "oddsmith.sqlite3"))
        database.migrate()
        return database

    def migrate(self) -> None:
        """In one transaction, and one process at a time."""
        config = Config()
        config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
        with self.writing() as connection:
            lock = "BEGIN IMMEDIATE" if self.is_sqlite else f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"
            connection.exec_driver_sql(lock)
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    @contextmanager
    def reading(self, is_lone: bool = False) -> Iterator[sa.Connection]:
        try:
            with (self._lone if is_lone else self.engine).connect() as connection:
                yield connection
        except sa.exc.IntegrityError:
            raise NotFoundError("What this builds on has just been deleted.") from None
        except (sa.exc.DBAPIError, sa.exc.TimeoutError) as error:
            cause = getattr(error, "orig", None)
            if getattr(cause, "sqlite_errorname", getattr(cause, "sqlstate", None)) in _NO_ROOM:
                raise DiskFullError from error
            raise UnavailableError("The database does not answer. Try again in a minute.") from error

    @contextmanager
    def writing(self) -> Iterator[sa.Connection]:
        with self._writer, self.reading() as connection, connection.begin():
            yield connection

    def write(self, *statements: sa.Executable, **values: object) -> int:
        """All or none. Gives the number of rows that the last one changed."""
        with self.writing() if self.is_sqlite or statements[1:] else self.reading(is_lone=True) as connection:
            return [connection.execute(statement, values).rowcount for statement in statements][-1]

    def rows(self, query: sa.Executable, **values: object) -> list[Any]:
        with self.reading(is_lone=True) as connection:
            return list(connection.execute(query, values))

    def used(self) -> int:
        """Bytes, without the room that deleting has freed."""
        if self.is_sqlite:
            return int(self.rows(_PAGES)[0].used)
        large = [each for table in metadata.sorted_tables for each in table.c if type(each.type) in _LARGE]
        sizes = [sa.select(sa.func.sum(sa.func.pg_column_size(each))).scalar_subquery() for each in large]
        return sum(filter(None, self.rows(sa.select(*sizes))[0]))

    def spare(self) -> float:
        """Bytes on SQLite's disk, less what deleting the largest upload would write to the log."""
        if not self.is_sqlite:
            return math.inf
        [(largest,)] = self.rows(sa.select(sa.func.max(sa.func.length(files.c.content))))
        log = Path(f"{self.engine.url.database}-wal")  # which has yet to be copied into the database
        pending = log.stat().st_size if log.exists() else 0
        return float(shutil.disk_usage(log.parent).free + self.rows(_PAGES)[0].freed - pending - 1.2 * (largest or 0))

    def scrub(self) -> bool:
        """SQLite overwrites what is deleted, but its log holds the older pages until it is emptied."""
        if not self.is_sqlite:
            return True
        with suppress(DiskFullError), self._writer:
            return not self.rows(sa.text("PRAGMA wal_checkpoint(TRUNCATE)"))[0][0]
        return False

    def check(self) -> None:
        """Raises unless a write is committed."""
        revision = sa.table("alembic_version", sa.column("version_num"))
        with self.writing() as connection:
            current = connection.scalars(revision.delete().returning(revision.c.version_num)).one()
            connection.execute(revision.insert().values(version_num=current))

    def copy_to(self, target: "Database") -> None:
        """As it stands at one moment, into a database of the same revision."""
        with self.reading() as source, target.writing() as copy:
            if any(copy.scalar(sa.select(sa.func.count()).select_from(table)) for table in metadata.sorted_tables):
                raise InputError("The database to copy into is not empty. Nothing was changed.")
            source.exec_driver_sql("BEGIN" if self.is_sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")
            for table in metadata.sorted_tables:
                for row in source.execute(table.select().execution_options(yield_per=1)).mappings():
                    copy.execute(table.insert(), dict(row))

    def close(self) -> None:
        self.engine.dispose()
