"""Reads a sheet of an Excel or OpenDocument workbook, by writing it out as text."""

import csv
import io
import re
import zipfile
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from xml.etree import ElementTree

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

Range = tuple[tuple[int, int], tuple[int, int]]

_OPEN = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@refusing_damage("This file is damaged, or is no workbook. Open it and save it again as Excel or CSV.")
def read_workbook(content: bytes, reading: Reading) -> Table:
    """Unless a sheet is chosen, it is the first visible one that holds numbers."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(content)) if content.startswith(b"PK") else None
        check_bytes(sum(part.file_size for part in archive.infolist()) if archive else 0)
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        is_open = archive and "content.xml" in archive.namelist()
        merged = _merged_in_open_document(archive.read("content.xml")) if archive and is_open else None
        sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
        names = [each.name for each in sorted(sheets, key=lambda each: each.visible != SheetVisibleEnum.Visible)]
        if reading.sheet not in [None, *names] or not names:
            raise InputError(f"The workbook has no sheet “{reading.sheet or ''}”. Its sheets are {listed(names)}.")

        def read(name: str) -> Table:
            sheet = book.get_sheet_by_name(name, load_merged_cells=merged is None)
            return _read_sheet(sheet, (sheet.merged_cell_ranges or []) if merged is None else merged[name], reading)

        table = _first_table(read, [reading.sheet] if reading.sheet else names)
    except PasswordError:
        raise InputError("This workbook is protected by a password. Save a copy without one.") from None
    note = [f"The sheet “{table.decided.sheet}” is read, of {len(names)}."] * (len(names) > 1)
    return replace(table, sheets=names, notes=note + table.notes)


def _merged_in_open_document(xml: bytes) -> dict[str, list[Range]]:
    """By the sheet's name. Calamine gives only Excel's."""
    found: dict[str, list[Range]] = defaultdict(list)
    if not re.search(rb'number-rows-spanned="(?!1")', xml):
        return found
    for sheet in ElementTree.fromstring(xml).iter(f"{_OPEN}table"):
        top = 0
        for row in sheet.iter(f"{_OPEN}table-row"):
            left = 0
            for cell in row:
                rows, columns = (int(cell.get(f"{_OPEN}number-{way}-spanned", 1)) for way in ("rows", "columns"))
                if rows > 1:
                    found[sheet.get(f"{_OPEN}name", "")].append(((top, left), (top + rows - 1, left + columns - 1)))
                left += int(cell.get(f"{_OPEN}number-columns-repeated", 1))
            top += int(row.get(f"{_OPEN}number-rows-repeated", 1))
    return found


def _first_table(read: Callable[[str], Table], names: list[str]) -> Table:
    outcomes: list[Table | InputError] = []
    for name in names:
        try:
            table = read(name)
            if any(column.kind == "number" for column in table.columns.values()):
                return table
            outcomes.append(table)
        except InputError as error:
            outcomes.append(InputError(f"Sheet “{name}”: {error}"))
    first = min(outcomes, key=lambda outcome: isinstance(outcome, InputError))
    if isinstance(first, InputError):
        raise first
    return first


def _read_sheet(sheet: CalamineSheet, merged: list[Range], reading: Reading) -> Table:
    bottom, right = sheet.end or (0, 0)
    check_width(right + 1)
    check_bytes(8 * bottom * right)
    rows, filled = sheet.to_python(skip_empty_area=False), 0
    for (top, left), (bottom, right) in merged:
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
