import json
from pathlib import Path

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from helpers import example, linear, record

from oddsmith.app import analysis, pages
from oddsmith.app.result import Record
from oddsmith.app.store.schema import metadata
from oddsmith.app.store.store import Store

SHARED = {"base": "/r/id", "part": 0, "editable": False, "with_rows": False}


@pytest.fixture
def store(tmp_path):
    made = Store(f"sqlite:///{tmp_path / 'store.sqlite3'}")
    made.migrate()
    yield made
    made.engine.dispose()


def test_the_migrations_build_the_schema(store):
    store.migrate()
    with store.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_a_stored_result_comes_back_whole_and_cannot_change(store):
    first, second = (
        record(linear("weight", "group"), text, example("plant_growth")) for text in ("ctrl > 5", "ctrl < 5")
    )
    key = store.add_analysis(first)
    store.finish_analysis(key, second)
    store.fail_analyses({"message": "stopped"})
    assert store.analysis(key).error is None
    assert store.record(key).result == first.result
    assert store.record(key).to_json() == first.to_json()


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
    assert "<table>" in pages.render(None, "result/all.html", record=stored, whole=stored, **SHARED).body.decode()
    again = analysis.analyse(stored.spec, stored.prepared).result
    assert [row.log_bf_u for row in again.rows] == pytest.approx(
        [row.log_bf_u for row in stored.result.rows], abs=0.005
    )
    assert [each.name for each in again.parameters] == [each.name for each in stored.result.parameters]
