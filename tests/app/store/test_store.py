"""On SQLite, and on PostgreSQL where there is one."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import replace
from datetime import timedelta

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from calls import PLANTS
from helpers import example, linear, record

from oddsmith.app.errors import AppError, ForbiddenError, NotFoundError
from oddsmith.app.store import admin, holdings
from oddsmith.app.store.database import Database, sqlite_url
from oddsmith.app.store.schema import analyses, metadata, now
from oddsmith.app.store.store import SILENCE, STOPPED, Dataset, Store, new_id
from oddsmith.app.tables.description import describe
from oddsmith.app.tables.preparation import Preparation
from oddsmith.app.tables.reader import read_table
from oddsmith.engine.errors import InputError

FIRST, SECOND = (record(linear("weight", "group"), text, example("plant_growth")) for text in ("ctrl > 5", "ctrl < 5"))


def add_upload(store, content=PLANTS, days=None):
    description = describe("plants\0.csv", read_table(PLANTS), Preparation())
    store.add_dataset(Dataset(key := new_id(), now(), days and now() + timedelta(days), description), "me", content)
    return key


def test_the_migrations_build_the_schema_even_when_processes_start_together(database_url):
    code = f"from oddsmith.app.store.database import Database; Database({database_url!r}).migrate()"
    started = [subprocess.Popen([sys.executable, "-c", code]) for _ in range(3)]
    assert [each.wait() for each in started] == [0] * 3
    with closing(Database(database_url)) as database, database.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_stored_result_comes_back_whole_and_cannot_change(store):
    key = store.add_analysis(FIRST, "me")
    store.finish_analysis(key, SECOND)
    assert not store.fail_analysis(key, STOPPED)
    assert store.analysis(key).error is None
    assert store.record(key).result == FIRST.result
    assert store.record(key).to_json() == FIRST.to_json()


def test_a_run_lives_by_its_heartbeat(store):
    kept, cancelled, silent = (store.add_analysis(None, "me") for _ in range(3))
    store.fail_analysis(cancelled, {"message": "cancelled"})
    store.database.write(analyses.update().values(heartbeat=now() - 2 * SILENCE))
    assert store.beat({kept: 0.25, cancelled: 0.5}) == [cancelled]
    assert (store.analysis(kept).error, store.analysis(kept).progress) == (None, 0.25)
    assert store.analysis(silent).error == STOPPED


def test_many_write_at_once(store):
    with ThreadPoolExecutor(30) as threads:
        keys = list(threads.map(lambda n: store.add_workspace("me", "summary", {"n": [f"{n}\0"]}), range(120)))
    assert [store.workspace(key, "me").form for key in keys] == [{"n": [f"{n}\0"]} for n in range(120)]
    assert [len(holdings.listed(store, "me", page)["workspaces"]) for page in range(3)] == [100, 20, 0]


@pytest.mark.parametrize("key", ["", "\0" * 22, "\ud800", "' OR 1=1 --", "x" * 22])
def test_any_unknown_id_is_not_found(store, key):
    with pytest.raises(NotFoundError):
        store.analysis(key)


def test_an_outdated_draft_does_not_replace_a_newer_one(store):
    key = store.add_workspace("me", "summary", {"hypotheses": ["first"]})
    earlier = store.workspace(key, "me")
    store.save_form(key, later := {"hypotheses": ["second"]})
    store.save_draft(replace(earlier, form=later), SECOND.to_json())
    store.save_draft(earlier, FIRST.to_json())
    assert store.draft(key, "me")[0].result == SECOND.result
    with pytest.raises(ForbiddenError):
        store.draft(key, "you")


def test_deleting_a_result_takes_what_holds_parts_of_it(store):
    key, upload = store.add_analysis(FIRST, "me"), add_upload(store)
    trying, registered = (
        store.add_workspace("you", "shared", {}, None, key),
        store.add_workspace("me", "linear", {}, upload, key),
    )
    store.add_rendering(key, "plot", b"first")
    with pytest.raises(AppError):
        store.add_rendering(key, "plot", b"second")
    assert store.rendering(key, "plot") == b"first"
    holdings.delete(store, "analyses", key)
    assert store.rendering(key, "plot") is None and store.workspace(registered, "me").based_on is None
    with pytest.raises(NotFoundError):
        store.workspace(trying, "you")


def test_uploads_expire_and_free_their_room_but_results_stay(store):
    late, timely, lasting = add_upload(store, os.urandom(10**6), -1), add_upload(store, days=1), add_upload(store)
    store.add_workspace("me", "linear", {}, late)
    result, before = store.add_analysis(FIRST, "me"), store.database.used()
    with pytest.raises(NotFoundError, match="expired"):
        store.dataset(late)
    assert [each.id for each in holdings.listed(store, "me")["datasets"]] == [lasting, timely]
    assert holdings.expire(store) == [late]
    assert before - store.database.used() > 0.99e6
    assert store.content(timely) == store.content(lasting) == PLANTS and store.record(result).result == FIRST.result


def test_a_backup_holds_everything_and_never_overwrites(store, tmp_path):
    upload, result, file = add_upload(store), store.add_analysis(FIRST, "me"), str(tmp_path / "backup")
    store.add_workspace("me", "linear", {"a": ["b"]}, upload, result)
    admin.backup(store, file)
    with closing(Database(sqlite_url(tmp_path / "new"))) as database:
        database.migrate()
        admin.restore(copy := Store(database), file)
        assert holdings.listed(copy, "me") == holdings.listed(store, "me") and copy.content(upload) == PLANTS
    for action, words in [(admin.backup, "exists already"), (admin.restore, "not empty")]:
        with pytest.raises(InputError, match=words):
            action(store, file)


def test_the_host_can_delete_by_a_link(store):
    upload, result = add_upload(store), store.add_analysis(FIRST, "me")
    admin.delete(store, f"https://example.org/w/{store.add_workspace('me', 'linear', {}, upload)}")
    admin.delete(store, f"https://example.org/r/{result}?part=1")
    assert not any(holdings.listed(store, "me").values())
    with pytest.raises(InputError, match="Nothing is stored"):
        admin.delete(store, result)
