"""Jobs that read an upload. A worker keeps the last table that it read, as read and as prepared."""

import threading
from dataclasses import dataclass

from oddsmith.app import analysis, building, single
from oddsmith.app.errors import AppError
from oddsmith.app.kinds import Linear
from oddsmith.app.plots import catalogue
from oddsmith.app.result import Prepared, Record
from oddsmith.app.spec import Spec, parse_spec
from oddsmith.app.tables.description import Description, describe
from oddsmith.app.tables.preparation import Preparation, Reading
from oddsmith.app.tables.preparing import prepared
from oddsmith.app.tables.reader import read_table
from oddsmith.app.tables.table import Table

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
    key: tuple[str, Reading]
    table: Table
    preparation: str = ""
    prepared: Table | None = None


_held: list[_Held] = []
_forgetting: list[threading.Timer] = []


def _read(upload: Upload, reading: Reading) -> _Held:
    if found := [each for each in _held if each.key == (upload.dataset, reading)]:
        return found[0]
    if upload.content is None:
        raise NotHeldError
    _held.clear()
    _held.append(held := _Held((upload.dataset, reading), read_table(upload.content, reading)))
    for timer in _forgetting:
        timer.cancel()
    _forgetting[:] = [timer := threading.Timer(_KEPT_SECONDS, _held.clear)]
    timer.daemon = True
    timer.start()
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
