"""Jobs that read an upload. A worker keeps the last table that it read."""

from functools import cache

from oddsmith.app import analysis, building, single
from oddsmith.app.kinds import Kind, Linear
from oddsmith.app.plots.catalogue import draw
from oddsmith.app.result import Prepared, Record
from oddsmith.app.spec import parse_spec
from oddsmith.app.store.store import Store
from oddsmith.app.tables.description import Description, describe
from oddsmith.app.tables.reader import Table, read_table

_tables: dict[str, Table] = {}


@cache
def _store(url: str) -> Store:
    return Store(url)


def _load(dataset: str, content: bytes) -> Table:
    _tables.clear()
    return _tables.setdefault(dataset, read_table(content))


def inspect(dataset: str, name: str, content: bytes) -> Description:
    return describe(name, _load(dataset, content))


def _table(database_url: str, dataset: str) -> Table:
    return _tables.get(dataset) or _load(dataset, _store(database_url).content(dataset))


def prepare(database_url: str, dataset: str, model: Kind) -> Prepared:
    return building.prepare(model, _table(database_url, dataset))


def trajectory(database_url: str, dataset: str, record: Record, part: int) -> single.Trajectory:
    return single.trajectory(record, part, _table(database_url, dataset))


def warm_up() -> None:
    """One small analysis and plot, which loads the parser, the fonts and the sampler's points."""
    model = Linear(kind="linear", outcomes=["y"], factors=["g"])
    table = read_table(b"g,y\na,1\na,2\nb,2\nb,4\nc,4\nc,5\n")
    spec = parse_spec({"model": model, "hypotheses": "a < b < c; 2a < b < c - a"})
    draw("parameters", analysis.analyse(spec, building.prepare(model, table)))
