"""What is shown and stored about an upload, beside the file itself."""

import numpy as np
from pydantic import BaseModel

from oddsmith.app.tables.columns import Column, Kind
from oddsmith.app.tables.reader import Table


class ColumnDescription(BaseModel):
    """`distinct` counts the different values in the first 10,000 rows."""

    name: str
    kind: Kind
    missing: int
    distinct: int
    hint: str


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
    return ColumnDescription(name=column.name, kind=column.kind, missing=column.missing, distinct=distinct, hint=hint)
