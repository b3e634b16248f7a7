"""Where the table stands in a text file: its separator, its header row and its first row of data."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

from oddsmith.app.tables import cells
from oddsmith.app.tables.preparation import Reading
from oddsmith.engine.errors import InputError

_SAMPLE_ROWS, _SAMPLE_CHARACTERS = 200, 1_000_000
_SEPARATORS = ("\t", ";", ",", "|")


@dataclass(frozen=True)
class Layout:
    """Rows count from 0. `marks` are the decimal marks that the first rows prove."""

    separator: str
    names: list[str]
    header: int
    first: int
    width: int
    marks: set[cells.Mark]


def split_rows(text: str, separator: str, most: int | None = None) -> list[list[str]]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=separator, skipinitialspace=True)
    try:
        return [[cells.clean(cell) for cell in row] for row in islice(reader, most)]
    except csv.Error:
        raise InputError(f"Row {reader.line_num} cannot be read. Is a quotation mark left open before it?") from None


def find_separator(text: str) -> str:
    """The one that gives the most rows the same number of cells."""
    if declared := re.match(r'"?sep=([^\w\s"]|\t)"?\s*[\r\n]', text):
        return declared[1]
    lines = [line.strip() for line in text.splitlines()[:_SAMPLE_ROWS] if line.strip()]
    if len(lines) > 1 and "," not in lines[0] and all(cells.is_number(line) for line in lines[1:]):
        return ";"  # one column, whose commas are decimal
    agreement = {}
    for separator in (*_SEPARATORS, " "):
        widths = Counter(len(row) for row in split_rows(text, separator, _SAMPLE_ROWS) if any(row))
        agreement[separator] = max((rows for width, rows in widths.items() if width > 1), default=0) / max(
            widths.total(), 1
        )
    best = max(_SEPARATORS, key=agreement.__getitem__)
    return " " if agreement[best] < 0.5 and agreement[" "] > 0.9 else best


def find_layout(text: str, reading: Reading) -> Layout:
    sample = text[:_SAMPLE_CHARACTERS]
    separator = reading.separator or find_separator(sample)
    rows = split_rows(sample, separator, _SAMPLE_ROWS)
    if not any(map(any, rows)):
        raise InputError("The file is empty.")
    header = reading.header_row - 1 if reading.header_row else _header_row(rows)
    if header >= len(rows) or (reading.first_row or header + 2) < header + 2:
        raise InputError("The row with the names must be in the file, and above the first row of data.")
    names, body = rows[header], rows[header + 1 :]
    numeric = [index for index in range(len(names)) if _mostly_numbers(_column(body, index))]
    others = [index for index, name in enumerate(names) if name and index not in numeric]
    numbered = numeric and all(cells.is_number(names[index]) or cells.is_missing(names[index]) for index in numeric)
    if (
        numbered
        and not reading.header_row
        and any(names[index] for index in numeric)
        and (not others or any(names[index] in _column(body, index) for index in others))
    ):
        raise InputError(f"Row {header + 1} holds values, not names. Add a first row that names each column.")
    first = reading.first_row - 1 if reading.first_row else header + 1 + _label_rows(body, numeric)
    marks = cells.proven_marks(cell for index in numeric for cell in _column(rows[first:], index))
    return Layout(separator, names, header, first, max(map(len, rows[header:])), marks)


def _column(rows: list[list[str]], index: int) -> list[str]:
    return [row[index] for row in rows if index < len(row) and not cells.is_missing(row[index])]


def _mostly_numbers(texts: list[str]) -> bool:
    return 2 * sum(map(cells.is_number, texts)) > len(texts)


def _header_row(rows: list[list[str]]) -> int:
    """The fullest row above the first full row with a number. Title rows above it fill few cells."""
    filled = [
        0 if row and row[0].startswith(("# ", "sep=")) else sum(not cells.is_missing(cell) for cell in row)
        for row in rows
    ]
    width = sorted(count for count in filled if count)[-1 - sum(map(bool, filled)) // 4] if any(filled) else 0
    full = (index for index, row in enumerate(rows) if filled[index] > 0.7 * width and any(map(cells.is_number, row)))
    data = next(full, None)
    if data is None:
        return next(index for index, count in enumerate(filled) if count >= width)
    best = max(range(data), key=filled.__getitem__, default=data)
    return best if 2 * filled[best] > width or (filled[best] == width - 1 > 0 and not rows[best][0]) else data


def _label_rows(body: list[list[str]], numeric: list[int]) -> int:
    """How many rows under the header hold question texts or units, as survey exports have, or only dashes."""
    for index, row in enumerate(body[:3]):
        if any('"ImportId"' in cell for cell in row):
            return index + 1
    if body and any(body[0]) and all(map(cells.is_rule, filter(None, body[0]))):
        return 1
    texts = [text for index in numeric for text in _column(body[:1], index)]
    return int(len(texts) > 1 and not any(character.isdigit() for text in texts for character in text[:2]))
