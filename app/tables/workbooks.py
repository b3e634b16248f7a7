"""Reads a sheet of an Excel or OpenDocument workbook, by writing it out as text."""

import csv
import io
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import partial

from python_calamine import (
    CalamineSheet,
    CalamineWorkbook,
    PasswordError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from oddsmith.app.tables.columns import written
from oddsmith.app.tables.delimited import read_text
from oddsmith.app.tables.preparation import Reading
from oddsmith.app.tables.table import Table, check_bytes, check_width, refusing_damage
from oddsmith.engine.errors import InputError, listed


@refusing_damage("This file is damaged, or is no workbook. Open it and save it again as Excel or CSV.")
def read_workbook(content: bytes, reading: Reading) -> Table:
    """Unless a sheet is chosen, it is the first visible one that holds numbers."""
    try:
        parts = zipfile.ZipFile(io.BytesIO(content)).infolist() if content.startswith(b"PK") else []
        check_bytes(sum(part.file_size for part in parts))
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        is_excel = all(part.filename != "content.xml" for part in parts)  # calamine gives only Excel's merged cells
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sorted(sheets, key=lambda each: each.visible != SheetVisibleEnum.Visible)]
        if reading.sheet not in [None, *names] or not names:
            raise InputError(f"The workbook has no sheet “{reading.sheet or ''}”. Its sheets are {listed(names)}.")
        table = _first_table(
            partial(book.get_sheet_by_name, load_merged_cells=is_excel),
            [reading.sheet] if reading.sheet else names,
            reading,
        )
    except PasswordError:
        raise InputError("This workbook is protected by a password. Save a copy without one.") from None
    note = [f"The sheet “{table.decided.sheet}” is read, of {len(names)}."] * (len(names) > 1)
    return replace(table, sheets=names, notes=note + table.notes)


def _first_table(sheet: Callable[[str], CalamineSheet], names: list[str], reading: Reading) -> Table:
    outcomes: list[Table | InputError] = []
    for name in names:
        try:
            table = _read_sheet(sheet(name), reading)
            if any(column.kind == "number" for column in table.columns.values()):
                return table
            outcomes.append(table)
        except InputError as error:
            outcomes.append(InputError(f"Sheet “{name}”: {error}"))
    first = min(outcomes, key=lambda outcome: isinstance(outcome, InputError))
    if isinstance(first, InputError):
        raise first
    return first


def _read_sheet(sheet: CalamineSheet, reading: Reading) -> Table:
    bottom, right = sheet.end or (0, 0)
    check_width(right + 1)
    check_bytes(8 * bottom * right)
    rows, filled = sheet.to_python(skip_empty_area=False), 0
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or []:
        # A label that spans its group's rows belongs to each of them.
        if (
            left == right
            and top < len(rows)
            and left < len(rows[top])
            and isinstance(rows[top][left], str)
            and top > (sheet.start or (0, 0))[0]
        ):
            for row in rows[top + 1 : bottom + 1]:
                row[left], filled = rows[top][left], filled + 1
    text = io.StringIO()
    csv.writer(text).writerows([written(cell) if isinstance(cell, float) else cell for cell in row] for row in rows)
    table = read_text(
        text.getvalue(), reading.model_copy(update={"sheet": sheet.name, "separator": ",", "decimal": None})
    )
    notes = table.notes + ["Labels in merged cells are repeated for each of their rows."] * bool(filled)
    return replace(table, decided=table.decided.model_copy(update={"separator": None, "decimal": None}), notes=notes)
