"""Reads a text file of rows and columns, and says what it decided on the way."""

import io
import math
import re
from dataclasses import dataclass

import charset_normalizer
import numpy as np
import pandas as pd

from oddsmith.app.tables import cells
from oddsmith.app.tables.columns import Column, read_column
from oddsmith.app.tables.layout import Layout, find_layout
from oddsmith.engine.errors import InputError, listed

MOST_COLUMNS = 5000
_OTHER_FORMATS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"$FL2", b"$FL3", b"<stata_dta>", b"%PDF", b"\x1f\x8b")
_TOTALS = re.compile(
    r"(grand |sub ?)?(totals?|sum|mean|average|sd|gesamt|summe|mittelwert|totaal|gemiddelde|totale|moyenne):?", re.I
)


@dataclass(frozen=True)
class Table:
    rows: int
    columns: dict[str, Column]
    notes: list[str]

    def column(self, name: str) -> Column:
        """By its name, or apart from letter case where that is unique."""
        name = cells.clean(name)
        alike = [name] if name in self.columns else [own for own in self.columns if own.casefold() == name.casefold()]
        if len(alike) != 1:
            known = listed(list(self.columns), most=20)
            raise InputError(f"The data have no column “{name}”. The columns are {known}.")
        return self.columns[alike[0]]


def read_table(content: bytes) -> Table:
    # Almost any bytes are valid cp1252, and the library's ranking can prefer it for UTF-8 with a few symbols.
    readings = charset_normalizer.from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=math.inf)
    decoded = min(readings, key=lambda reading: reading.encoding == "cp1252", default=None)
    if decoded is None or content.startswith(_OTHER_FORMATS) or "\x00" in str(decoded):
        raise InputError("This is not a text file of rows and columns. Save it as “CSV UTF-8” and upload that.")
    text = str(decoded).removeprefix("\ufeff")
    layout = find_layout(text)
    if layout.width > MOST_COLUMNS:
        raise InputError(f"The file has {layout.width:,} columns, and at most {MOST_COLUMNS:,} can be read.")
    notes = [f"The column names are taken from row {layout.header + 1}."] if layout.header else []
    if layout.first > layout.header + 1:
        notes.append(f"The data start at row {layout.first + 1}; the rows above it describe the columns.")
    frame = _without_totals(_frame(text, layout), notes)
    if frame.empty:
        raise InputError("The file has a row of names but no data under it.")
    names = _names(layout, frame, notes)
    columns = {name: read_column(name, frame[index], layout, frozenset()) for index, name in names.items()}
    _read_na_as_missing(columns, names, frame, layout, notes)
    return Table(len(frame), columns, notes + [note for column in columns.values() for note in _doubts(column)])


def _frame(text: str, layout: Layout) -> pd.DataFrame:
    """The rows that hold anything, indexed by their number in the file."""
    try:
        frame = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=layout.separator,
            decimal="." if layout.separator == "," or layout.marks == {"."} else ",",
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


def _without_totals(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    """Drops the rows at the end that sum up the others or only hold a remark."""
    for _ in range(5):
        if len(frame) < 3 or not (label := _footer(frame)):
            break
        notes.append(f"Row {frame.index[-1]} ({label}) is not a case, and is left out.")
        frame = frame.iloc[:-1]
    return frame


def _footer(frame: pd.DataFrame) -> str | None:
    last = frame.iloc[-1].dropna()
    for index, cell in last.items():
        if isinstance(cell, str) and not cells.is_number(cell):
            remark = len(last) == 1 and " " in cell.strip() and frame.iloc[0].count() > 1
            if (remark or _TOTALS.fullmatch(cell.strip())) and (frame[index] == cell).sum() == 1:
                return f"“{cells.clean(cell)[:40]}”"
    numbers = frame[last.index].select_dtypes("number")
    if (
        numbers.shape[1] == len(last)
        and len(frame) > 6
        and (numbers.iloc[:-1].abs().max() < numbers.iloc[-1].abs()).all()
    ):
        return "the column sums" if np.allclose(numbers.iloc[:-1].sum(), numbers.iloc[-1], rtol=1e-9) else None
    return None


def _names(layout: Layout, frame: pd.DataFrame, notes: list[str]) -> dict[int, str]:
    names: dict[int, str] = {}
    for index, written in enumerate(layout.names):
        if written or frame[index].notna().any():
            name = written or f"column {index + 1}"
            while name in names.values():
                name += f" ({index + 1})"
            if written and name != written:
                notes.append(f"Two columns are called “{written}”. The later one is “{name}” here.")
            names[index] = name
    return names


def _read_na_as_missing(
    columns: dict[str, Column], names: dict[int, str], frame: pd.DataFrame, layout: Layout, notes: list[str]
) -> None:
    """NA among labels can be a group, such as North America. It is missing only if the number columns use it so."""
    doubtful = [
        index for index, name in names.items() if columns[name].kind == "text" and "NA" in columns[name].labels[0]
    ]
    used = doubtful and any(
        columns[name].kind == "number" and (frame[index] == "NA").any() for index, name in names.items()
    )
    for index in doubtful:
        name = names[index]
        if used:
            columns[name] = read_column(name, frame[index], layout, frozenset({"NA"}))
            notes.append(f"“NA” in “{name}” is read as missing, as in the number columns.")
        else:
            notes.append(f"“NA” in “{name}” is read as a group. If it means missing, empty those cells in the file.")


def _doubts(column: Column) -> list[str]:
    if column.kind == "text":
        spellings: dict[str, list[str]] = {}
        for level in column.labels[0][:200]:
            spellings.setdefault(level.casefold(), []).append(f"“{level}”")
        return [f"{listed(own)} are separate groups in “{column.name}”." for own in spellings.values() if len(own) > 1]
    if column.values is None:
        return [column.problem or ""]
    values = column.values[~np.isnan(column.values)]
    for code in {values.min(initial=0), values.max(initial=0)}:
        if re.fullmatch(r"-?9{2,}|-9", f"{code:.15g}"):
            rest = values[values != code]
            if len(rest) > 2 and np.abs(rest - code).min() > np.ptp(rest):
                return [f"{code:.0f} in “{column.name}” counts as a value. If it means missing, empty those cells."]
    return []
