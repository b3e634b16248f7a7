"""What an owner has stored: listing it, deleting it, and letting uploads expire."""

import json
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, Literal

import sqlalchemy as sa

from oddsmith.app.errors import ForbiddenError
from oddsmith.app.store.schema import analyses, collections, datasets, now, renderings, workspaces
from oddsmith.app.store.store import RUNNING, SILENCE, Store

Kind = Literal["datasets", "workspaces", "analyses", "collections"]
TABLES: dict[Kind, sa.Table] = {
    "datasets": datasets,
    "workspaces": workspaces,
    "analyses": analyses,
    "collections": collections,
}
PAGE = 100
_RENDERINGS_KEPT = timedelta(days=30)


@dataclass(frozen=True)
class Holding:
    """`path` leads to its page, where it has one. A workspace's `label` is its kind."""

    id: str
    label: str
    created: datetime
    path: str | None
    expires: datetime | None = None


def listed(store: Store, owner: str, page: int = 0) -> dict[Kind, list[Holding]]:
    """The newest first. The workspaces of an upload are reached through it."""

    def rows(table: sa.Table, *columns: sa.ColumnElement[Any], where: Any = sa.true()) -> list[Any]:  # noqa: B008
        query = sa.select(table.c.id, table.c.created, *columns).where(table.c.owner == owner, where)
        return store.database.rows(query.order_by(table.c.created.desc()).offset(page * PAGE).limit(PAGE))

    latest = sa.select(workspaces.c.id).where(workspaces.c.dataset == datasets.c.id)
    workspace = latest.order_by(workspaces.c.created.desc()).limit(1).scalar_subquery().label("workspace")
    unexpired = datasets.c.expires.is_(None) | (datasets.c.expires > now())
    state = sa.case((RUNNING & (analyses.c.heartbeat >= now() - SILENCE), "Still running"), else_="Did not finish")
    return {
        "datasets": [
            Holding(
                row.id,
                json.loads(row.description)["name"],
                row.created,
                row.workspace and f"/w/{row.workspace}",
                row.expires,
            )
            for row in rows(datasets, datasets.c.description, datasets.c.expires, workspace, where=unexpired)
        ],
        "workspaces": [
            Holding(row.id, row.kind, row.created, f"/w/{row.id}")
            for row in rows(workspaces, workspaces.c.kind, where=workspaces.c.dataset.is_(None))
        ],
        "analyses": [
            Holding(row.id, row.label or row.state, row.created, f"/r/{row.id}")
            for row in rows(analyses, analyses.c.label, state.label("state"))
        ],
        "collections": [
            Holding(row.id, row.label, row.created, f"/c/{row.id}") for row in rows(collections, collections.c.label)
        ],
    }


def require_owner(store: Store, kind: Kind, key: str, owner: str) -> None:
    """An upload or workspace without one belongs to whoever knows its id. Not so a result, whose id is shared."""
    found = store.read(TABLES[kind], key, "owner").owner
    if found != owner and (found or kind == "analyses"):
        raise ForbiddenError("Only the browser that made this, or a caller with its secret, can do that.")


def delete(store: Store, kind: Kind, key: str) -> None:
    """With the workspaces that stand on it, which hold parts of it."""
    first: list[sa.Executable] = []
    if kind == "datasets":
        first = [workspaces.delete().where(workspaces.c.dataset == key)]
    elif kind == "analyses":
        standing = workspaces.c.based_on == key
        first = [
            workspaces.delete().where(standing, workspaces.c.kind == "shared"),
            workspaces.update().where(standing).values(based_on=None, record=None),
        ]
    store.database.write(*first, TABLES[kind].delete().where(TABLES[kind].c.id == key))


def expire(store: Store) -> list[str]:
    """Deletes the uploads whose time is up, and gives their ids. Old plots go too."""
    keys = [row.id for row in store.database.rows(sa.select(datasets.c.id).where(datasets.c.expires <= now()))]
    for key in keys:
        delete(store, "datasets", key)
    store.database.write(renderings.delete().where(renderings.c.created < now() - _RENDERINGS_KEPT))
    return keys


def hand_over(store: Store, giver: str, taker: str) -> bool:
    """Unless the taker has nothing, which means that the key was mistyped."""
    if not any(listed(store, taker).values()):
        return False
    store.database.write(
        *(table.update().where(table.c.owner == giver).values(owner=taker) for table in TABLES.values())
    )
    return True
