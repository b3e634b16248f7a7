"""What whoever runs the server can do from the command line."""

import shutil
import tempfile
from contextlib import closing, suppress
from pathlib import Path

from oddsmith.app.errors import NotFoundError, UnavailableError
from oddsmith.app.store import holdings
from oddsmith.app.store.database import Database, sqlite_url
from oddsmith.app.store.store import Store
from oddsmith.engine.errors import InputError


def backup(store: Store, name: str) -> None:
    """The file appears only once it is whole."""
    if (path := Path(name)).exists():
        raise InputError(f"{path} exists already.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        (partial := Path(folder, "partial")).touch(0o600)
        with closing(Database(sqlite_url(partial))) as target:
            target.migrate()
            store.database.copy_to(target)
        partial.rename(path)


def restore(store: Store, name: str) -> None:
    """From a copy of the file, which an earlier release may have written and which must stay as it is."""
    if Path(f"{name}-wal").exists():
        raise InputError(
            f"{name} is in use, or its server did not stop cleanly. Restore from an “oddsmith backup” of it."
        )
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(shutil.copyfile(name, Path(folder, "backup")))
        with closing(Database(sqlite_url(copy))) as source:
            try:
                source.migrate()
            except UnavailableError:
                raise InputError(f"{name} is no backup of Oddsmith's.") from None
            source.copy_to(store.database)


def delete(store: Store, address: str) -> None:
    """By an id or a link. A workspace takes its upload with it."""
    key = address.partition("?")[0].rstrip("/").rpartition("/")[2]
    with suppress(NotFoundError):
        key = store.read(holdings.TABLES["workspaces"], key, "dataset").dataset or key
    for kind, table in holdings.TABLES.items():
        with suppress(NotFoundError):
            store.read(table, key, "id")
            holdings.delete(store, kind, key)
            store.database.scrub()
            return
    raise InputError("Nothing is stored under that id.")
