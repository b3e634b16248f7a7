"""What is shown and stored about an upload, beside the file itself."""

import numpy as np
from pydantic import BaseModel

from oddsmith.app.tables.columns import Column, Kind
from oddsmith.app.tables.reader import Table

MOST_LEVELS = 50


class ColumnDescription(BaseModel):
    """`distinct` counts the different values in the first 10,000 rows. `levels` lists them where they are few."""

    name: str
    kind: Kind
    missing: int
    distinct: int
    hint: str
    levels: list[str]


class Description(BaseModel):
    name: str
    rows: int
    columns: list[ColumnDescription]
    notes: list[str]


def describe(name: str, table: Table) -> Description:
    columns = [_column(column) for column in table.columns.values()]
    return Description(name=name, rows=table.rows, columns=columns, notes=table.notes)


def _column(column: Column) -> ColumnDescription:
    if column.values is None:
        levels = column.labels[0]
        distinct, hint = len(levels), ", ".join(levels[:6])[:80]
    else:
        values = column.values[~np.isnan(column.values)]
        distinct = len(np.unique(values[:10_000]))
        hint = f"{values.min():.6g} to {values.max():.6g}" if distinct else "empty"
    few = column.sorted_levels if distinct <= MOST_LEVELS and len(column.labels[0]) <= MOST_LEVELS else []
    return ColumnDescription(
        name=column.name, kind=column.kind, missing=column.missing, distinct=distinct, hint=hint, levels=few
    )
