"""What a release has stored opens, whole, in this one. Add to the samples, and never make them anew."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from calls import PLANTS
from servers import Server

from oddsmith.app import analysis, pages
from oddsmith.app.result import Record
from oddsmith.app.store import admin

SHARED = {"base": "/r/id", "part": 0, "editable": False, "with_rows": False}
DATABASES = sorted(Path(__file__).with_name("databases").glob("*.sqlite3"))
SECRET = "fixture-secret-0123456789"


def assert_holds(now, stored):
    """Later releases may add fields, but must lose none."""
    if isinstance(stored, dict | list):
        for key in stored if isinstance(stored, dict) else range(len(stored)):
            assert_holds(now[key], stored[key])
    else:
        assert now == stored


@pytest.mark.parametrize("path", sorted(Path(__file__).with_name("records").glob("*.json")), ids=lambda path: path.stem)
def test_records_of_released_formats_open_and_can_be_rerun(path):
    stored = Record.from_json(path.read_text(encoding="utf-8"))
    assert_holds(json.loads(stored.to_json()), json.loads(path.read_text(encoding="utf-8")))
    assert "<table>" in pages.text("result/all.html", record=stored, whole=stored, **SHARED)
    again = analysis.analyse(stored.spec, stored.prepared).result
    assert [row.log_bf_u for row in again.rows] == pytest.approx(
        [row.log_bf_u for row in stored.result.rows], abs=0.005
    )
    assert [each.name for each in again.parameters] == [each.name for each in stored.result.parameters]


def stored_rows(path, table):
    with closing(sqlite3.connect(f"{path.as_uri()}?immutable=1", uri=True)) as connection:
        connection.row_factory = sqlite3.Row
        has_table = connection.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone()
        return list(map(dict, connection.execute(f"SELECT * FROM {table}"))) if has_table else []


def test_there_is_a_sample_of_the_current_revision(store):
    with store.database.reading() as connection:
        revision = connection.exec_driver_sql("SELECT version_num FROM alembic_version").scalar()
    assert stored_rows(DATABASES[-1], "alembic_version") == [{"version_num": revision}]


@pytest.mark.parametrize("path", DATABASES, ids=lambda path: path.stem)
def test_a_database_of_a_released_revision_is_served(path, tmp_path):
    (tmp_path / "data").mkdir()
    shutil.copy(path, tmp_path / "data" / "oddsmith.sqlite3")
    with Server(tmp_path, upload_days=1e-9) as server:  # which is for new uploads
        client = server.other_client(cookies={"oddsmith": SECRET})
        for row in stored_rows(path, "analyses"):
            reply = client.get(f"/r/{row['id']}.json").json()
            assert_holds(
                reply, {"result": json.loads(row["record"])["result"]} if row["record"] else {"status": "failed"}
            )
            assert client.get(f"/r/{row['id']}").status_code == (200 if row["record"] else 422)
            assert server.client.post(f"/mine/analyses/{row['id']}/delete").status_code == 403
        for row in stored_rows(path, "workspaces"):
            form = json.loads(row["form"])
            assert client.get(f"/w/{row['id']}").status_code == 200
            assert 'id="sentence"' in client.post(f"/w/{row['id']}/live", data=form).text
        for row in stored_rows(path, "collections"):
            assert client.get(f"/c/{row['id']}").text.count('class="sentence"') == 2
        [upload] = stored_rows(path, "datasets")
        assert client.post(f"/api/datasets/{upload['id']}/description", json={}).json()["rows"] == 30
        assert client.post(f"/mine/datasets/{upload['id']}/delete").status_code == 303


@pytest.mark.parametrize("path", DATABASES, ids=lambda path: path.stem)
def test_a_database_of_a_released_revision_is_restored(path, store):
    admin.restore(store, str(path))
    assert [store.content(row["id"]) for row in stored_rows(path, "datasets")] == [PLANTS]
    for row in stored_rows(path, "analyses"):
        restored = store.analysis(row["id"])
        assert_holds(restored.record and json.loads(restored.record.to_json()), json.loads(row["record"] or "null"))
        assert str(restored.created) == row["created"]
