"""Reads text with a row on each line, and says what it decided on the way."""

import io
import re
from dataclasses import replace

import pandas as pd

from oddsmith.app.kinds import LONGEST_NAME
from oddsmith.app.tables import summaries
from oddsmith.app.tables.columns import Column, Dialect, read_column, relabelled
from oddsmith.app.tables.layout import Layout, find_layout
from oddsmith.app.tables.preparation import Reading
from oddsmith.app.tables.table import Table, check_width
from oddsmith.engine.errors import InputError


def read_text(text: str, reading: Reading) -> Table:
    layout = find_layout(text, reading)
    check_width(layout.width)
    notes = [f"The column names are taken from row {layout.header + 1}."] if layout.header else []
    if layout.first > layout.header + 1:
        notes.append(f"The data start at row {layout.first + 1}; the rows between it and the names are left out.")
    dialect = Dialect(layout.separator, frozenset(layout.marks), reading.decimal)
    mark = reading.decimal or ("." if layout.separator == "," or layout.marks == {"."} else ",")
    frame = _frame(text, layout, "." if mark == layout.separator else mark, reading.last_row)
    count = len(frame)
    frame = frame if reading.summary_rows == "cases" else summaries.left_out(frame, notes)
    if frame.empty:
        raise InputError("The file has a row of names but no data under it.")
    names = _names(layout, frame, notes)
    columns = {name: read_column(name, frame[index], dialect) for index, name in names.items()}
    found = {
        "separator": layout.separator,
        "header_row": layout.header + 1,
        "first_row": layout.first + 1,
        "last_row": int(frame.index[-1]),
        "na_labels": _read_na(columns, names, frame, reading.na_labels, notes),
        "summary_rows": reading.summary_rows or ("left out" if len(frame) < count else None),
        "decimal": reading.decimal or (min(layout.marks) if len(layout.marks) == 1 else None),
    }
    return Table(frame.index.to_numpy(), columns, reading.model_copy(update=found), notes)


def _frame(text: str, layout: Layout, mark: str, last_row: int | None) -> pd.DataFrame:
    """The rows that hold anything, indexed by their number in the file."""
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=layout.separator,
            decimal=mark,
            nrows=last_row and max(last_row - layout.first, 1),
            names=range(layout.width + 1),
            skiprows=layout.first,
            skipinitialspace=True,
            skip_blank_lines=False,
            keep_default_na=False,
            na_values=[""],
            index_col=False,
            low_memory=False,
        )
    except pd.errors.ParserError as error:
        if long := re.search(r"in line (\d+), saw", str(error)):
            raise _too_long(int(long[1]), layout) from None
        raise InputError("A quotation mark in the file is never closed, so its rows cannot be told apart.") from None
    frame.index += layout.first + 1
    filled = frame.notna()
    if (beyond := filled.iloc[:, len(layout.names) :].any(axis=1)).any():
        raise _too_long(frame.index[int(beyond.argmax())], layout)
    return frame[filled.any(axis=1)]


def _too_long(row: int, layout: Layout) -> InputError:
    return InputError(
        f"Row {row} has more cells than the {len(layout.names)} that row {layout.header + 1} names. "
        "Name every column, and put quotation marks around values that contain the separator."
    )


def _names(layout: Layout, frame: pd.DataFrame, notes: list[str]) -> dict[int, str]:
    names: dict[int, str] = {}
    for index, written in enumerate(layout.names):
        if written or frame[index].notna().any():
            if len(written) > LONGEST_NAME:  # such as a survey's whole question
                written = written[: LONGEST_NAME - 20] + "…"
            name = written or f"column {index + 1}"
            while name in names.values():
                name += f" ({index + 1})"
            if written and name != written:
                notes.append(f"Two columns are called “{written}”. The later one is “{name}” here.")
            names[index] = name
    return names


def _read_na(
    columns: dict[str, Column], names: dict[int, str], frame: pd.DataFrame, chosen: str | None, notes: list[str]
) -> str | None:
    """NA among labels can be a group, such as North America. It is missing only if the number columns use it so."""
    doubtful = [column for column in columns.values() if column.kind == "text" and "NA" in column.labels[0]]
    if not doubtful:
        return None
    used = (columns[name].kind == "number" and (frame[index] == "NA").any() for index, name in names.items())
    decision = chosen or ("missing" if any(used) else "group")
    for column in doubtful:
        if decision == "missing":
            columns[column.name] = replace(
                column, texts=relabelled(column.labels, lambda text: None if text == "NA" else text)
            )
        notes.append(f"“NA” in “{column.name}” is read as {'missing' if decision == 'missing' else 'a group'}.")
    return decision
