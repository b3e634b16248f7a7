"""Jobs that read an upload. A worker keeps its last tables, as read and as prepared."""

import threading
import time
from dataclasses import dataclass
from functools import cache

from oddsmith.app import analysis, building, single
from oddsmith.app.errors import AppError
from oddsmith.app.kinds import Linear
from oddsmith.app.plots import catalogue
from oddsmith.app.plots.catalogue import Look
from oddsmith.app.result import Prepared, Record
from oddsmith.app.spec import Spec, parse_spec
from oddsmith.app.tables.description import Description, describe
from oddsmith.app.tables.preparation import Preparation, Reading
from oddsmith.app.tables.preparing import prepared
from oddsmith.app.tables.reader import read_table
from oddsmith.app.tables.table import Table

_MOST_TABLES, _MOST_CELLS = 32, 5_000_000  # that are kept while another is read
_KEPT_SECONDS = 600  # so that a deleted upload leaves the workers' memory too


@dataclass(frozen=True)
class Upload:
    """A job first goes without the `content`, since its worker may hold the table already."""

    dataset: str
    content: bytes | None = None


class NotHeldError(AppError):
    """Send the job again, with the upload's content."""


@dataclass
class _Held:
    table: Table
    preparation: str = ""
    prepared: Table | None = None


_held: dict[tuple[str, Reading], _Held] = {}  # the one last used comes last


@cache
def _keep_forgetting() -> None:
    def forget() -> None:
        while True:
            time.sleep(_KEPT_SECONDS)
            _held.clear()

    threading.Thread(target=forget, daemon=True).start()


def _make_room() -> None:
    cells = 0
    for count, (key, held) in enumerate(reversed(_held.copy().items()), 1):
        cells += held.table.rows * len(held.table.columns)
        if count >= _MOST_TABLES or cells > _MOST_CELLS:
            _held.pop(key, None)


def _read(upload: Upload, reading: Reading) -> _Held:
    if not (held := _held.pop(key := (upload.dataset, reading), None)):
        if upload.content is None:
            raise NotHeldError
        _make_room()
        held = _Held(read_table(upload.content, reading))
        _keep_forgetting()
    _held[key] = held
    return held


def _table(upload: Upload, given: Preparation) -> Table:
    held, text = _read(upload, given.reading), given.preparation.model_dump_json()
    if held.prepared is None or held.preparation != text:
        held.prepared, held.preparation = prepared(held.table, given.preparation), text
    return held.prepared


def inspect(upload: Upload, name: str, preparation: Preparation) -> Description:
    return describe(name, _table(upload, preparation), preparation)


def prepare(upload: Upload, spec: Spec) -> Prepared:
    return building.prepare(spec.model, _table(upload, spec))


def trajectory(upload: Upload, record: Record, part: int) -> single.Trajectory:
    return single.trajectory(record, part, _table(upload, record.spec))


def draw_rows(upload: Upload, kind: str, record: Record, part: int, look: Look) -> bytes:
    """One of the plots that show rows."""
    shown = trajectory(upload, record, part) if kind == "trajectory" else _table(upload, record.spec)
    return catalogue.draw(kind, record.part(part), shown, look)


def warm_up() -> None:
    """One small analysis and plot, which loads the parser, the fonts and the sampler's points."""
    model = Linear(kind="linear", outcomes=["y"], factors=["g"])
    table = read_table(b"g,y\na,1\na,2\nb,2\nb,4\nc,4\nc,5\n")
    spec = parse_spec({"model": model, "hypotheses": "a < b < c; 2a < b < c - a"})
    catalogue.draw("parameters", analysis.analyse(spec, building.prepare(model, table)))
