"""What is shown and stored about an upload, beside the file itself. Only its owner sees it."""

import numpy as np
from pydantic import BaseModel

from oddsmith.app.result import StepReport
from oddsmith.app.tables.columns import Column, Kind, written
from oddsmith.app.tables.doubts import Doubt, doubts
from oddsmith.app.tables.preparation import Preparation, Reading
from oddsmith.app.tables.table import Table

MOST_LEVELS = 50
_FIRST_ROWS, _BINS = 8, 14


class ColumnDescription(BaseModel):
    """`distinct` counts the different values in the first 10,000 rows. `levels` lists them where they are few."""

    name: str
    kind: Kind
    missing: int
    distinct: int
    hint: str
    levels: list[str]
    histogram: list[int]
    first: list[str]
    within: dict[str, str]
    is_count: bool


class Description(BaseModel):
    """After the `preparation`. `notes` say what the reader `decided`, and repeat the `doubts`."""

    name: str
    rows: int
    columns: list[ColumnDescription]
    first_rows: list[int]
    notes: list[str]
    doubts: list[Doubt]
    decided: Reading
    sheets: list[str]
    preparation: Preparation
    steps: list[StepReport]


def describe(name: str, table: Table, preparation: Preparation) -> Description:
    found = doubts(table)
    return Description(
        name=name,
        rows=table.rows,
        columns=[_column(column) for column in table.columns.values()],
        first_rows=table.numbers[:_FIRST_ROWS].tolist(),
        notes=table.notes + [doubt.message for doubt in found],
        doubts=found,
        decided=table.decided,
        sheets=table.sheets,
        preparation=preparation,
        steps=table.steps,
    )


def _column(column: Column) -> ColumnDescription:
    if column.values is None:
        levels, codes = column.labels
        distinct, hint, counts = len(levels), ", ".join(levels[:6])[:80], np.bincount(codes + 1)[1 : _BINS + 1]
        first = [levels[code][:80] if code >= 0 else "" for code in codes[:_FIRST_ROWS].tolist()]
    else:
        values = column.values[~np.isnan(column.values)]
        distinct = len(np.unique(values[:10_000]))
        lowest, highest = (values.min(), values.max()) if distinct else (0, 0)
        hint = f"{lowest:.6g} to {highest:.6g}" if distinct else "empty"
        hint += f": {', '.join(column.texts[0][:6])}"[:70] if column.texts else ""
        bins = max(min(distinct, _BINS), 1)
        places = (values / 2 - lowest / 2) / ((highest / 2 - lowest / 2) or 1) * bins
        counts = np.bincount(np.minimum(places.astype(int), bins - 1), minlength=bins)
        first = [
            "" if np.isnan(value) else written(float(f"{value:.15g}")) for value in column.values[:_FIRST_ROWS].tolist()
        ]
    few = column.sorted_levels if distinct <= MOST_LEVELS and len(column.labels[0]) <= MOST_LEVELS else []
    return ColumnDescription(
        name=column.name,
        kind=column.kind,
        missing=int(column.absent.sum()),
        distinct=distinct,
        hint=hint,
        levels=few,
        histogram=[] if column.problem else counts.tolist(),
        first=first,
        within=column.within,
        is_count=column.values is not None
        and not ((column.values < 0) | (np.modf(column.values[:10_000])[0] > 0).any()).any(),
    )
