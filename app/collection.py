"""Several results on one page. It holds their ids, so a result that is deleted leaves it."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from pydantic import Field

from oddsmith.app import lookup
from oddsmith.app.errors import NotFoundError
from oddsmith.app.kinds import Name, Notes, Strict, Title
from oddsmith.app.result import Record
from oddsmith.app.store.schema import collections
from oddsmith.app.store.store import Store


class Gathering(Strict):
    """`results` are links or ids of results on this server."""

    title: Title = ""
    notes: Notes = ""
    results: Annotated[list[Name], Field(min_length=1, max_length=50)]


@dataclass(frozen=True)
class Member:
    """Without a `record`, it has been deleted."""

    id: str
    part: int
    record: Record | None


@dataclass(frozen=True)
class Collection:
    id: str
    created: datetime
    title: str
    notes: str
    members: list[Member]


def add(store: Store, given: Gathering, owner: str) -> str:
    places = [lookup.linked(store, link)[:2] for link in given.results]
    kept = given.model_copy(update={"results": [f"{key}?part={part}" for key, part in dict.fromkeys(places)]})
    return store.add(collections, owner, label=given.title or "Several results", contents=kept.model_dump_json())


def load(store: Store, key: str) -> Collection:
    row = store.read(collections, key, "created", "label", "contents")
    kept, members = Gathering.model_validate_json(row.contents), []
    for link in kept.results:
        result, part = link.split("?part=")
        record = None
        with suppress(NotFoundError):
            record = store.record(result)
        members.append(Member(result, int(part), record))
    return Collection(key, row.created, row.label, kept.notes, members)
