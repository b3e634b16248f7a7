"""Jobs that read an upload. A worker keeps the last table that it read, as read and as prepared."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache

from oddsmith.app import analysis, building, single
from oddsmith.app.kinds import Linear
from oddsmith.app.plots import catalogue
from oddsmith.app.result import Prepared, Record
from oddsmith.app.spec import Spec, parse_spec
from oddsmith.app.store.store import Store
from oddsmith.app.tables.description import Description, describe
from oddsmith.app.tables.preparation import Preparation, Reading
from oddsmith.app.tables.preparing import prepared
from oddsmith.app.tables.reader import read_table
from oddsmith.app.tables.table import Table

_tables: dict[tuple[str, Reading], Table] = {}


@dataclass(frozen=True)
class Upload:
    """Where a worker finds a dataset."""

    database_url: str
    id: str


@cache
def _store(url: str) -> Store:
    return Store(url)


def _read(dataset: str, reading: Reading, content: Callable[[], bytes]) -> Table:
    if (dataset, reading) not in _tables:
        _tables.clear()
        _prepared.cache_clear()
        _tables[dataset, reading] = read_table(content(), reading)
    return _tables[dataset, reading]


@lru_cache(1)
def _prepared(upload: Upload, text: str) -> Table:
    preparation = Preparation.model_validate_json(text)
    return prepared(
        _read(upload.id, preparation.reading, lambda: _store(upload.database_url).content(upload.id)), preparation
    )


def _table(upload: Upload, given: Preparation) -> Table:
    return _prepared(upload, given.preparation.model_dump_json())


def inspect(dataset: str, name: str, content: bytes) -> Description:
    return describe(name, _read(dataset, Reading(), lambda: content), Preparation())


def redescribe(upload: Upload, name: str, preparation: Preparation) -> Description:
    return describe(name, _table(upload, preparation), preparation)


def prepare(upload: Upload, spec: Spec) -> Prepared:
    return building.prepare(spec.model, _table(upload, spec))


def trajectory(upload: Upload, record: Record, part: int) -> single.Trajectory:
    return single.trajectory(record, part, _table(upload, record.spec))


def draw_rows(upload: Upload, kind: str, record: Record, part: int) -> bytes:
    """One of the plots that show rows."""
    shown = trajectory(upload, record, part) if kind == "trajectory" else _table(upload, record.spec)
    return catalogue.draw(kind, record.part(part), shown)


def warm_up() -> None:
    """One small analysis and plot, which loads the parser, the fonts and the sampler's points."""
    model = Linear(kind="linear", outcomes=["y"], factors=["g"])
    table = read_table(b"g,y\na,1\na,2\nb,2\nb,4\nc,4\nc,5\n")
    spec = parse_spec({"model": model, "hypotheses": "a < b < c; 2a < b < c - a"})
    catalogue.draw("parameters", analysis.analyse(spec, building.prepare(model, table)))
