"""Small tables pasted into the page: group statistics, and estimates with their covariance matrix."""

import re
from itertools import combinations
from typing import Any

from oddsmith.app.tables import cells
from oddsmith.app.tables.layout import find_separator, split_rows
from oddsmith.engine.errors import InputError

_STATISTIC = re.compile(r"(n)|(mean|m|sd|r)(?:[ _.:]+(.+))?|(.+?)[ _.:]+(mean|m|sd)", re.I)


def typed_number(text: str, what: str, mark: cells.Mark | None = None) -> float:
    """A number typed with either decimal mark. Without a `mark` to go by, 1,250 is refused."""
    text = cells.clean(text)
    point, comma = cells.number(text, "."), cells.number(text, ",")
    if point is None or (comma is not None and "," in text and mark == ","):
        if comma is None:
            raise InputError(f"{what} is “{text}”, which is not a number." if text else f"{what} is missing.")
        return comma
    if comma is not None and point != comma and ("," in text or mark == ","):
        raise InputError(f"{what} is “{text}”, which can be read two ways. Use a decimal point and no other mark.")
    return point


def grid(text: str, separator: str | None = None) -> tuple[list[list[str]], cells.Mark | None]:
    rows = [row for row in split_rows(text, separator or find_separator(text)) if any(row)]
    marks = cells.proven_marks(cell for row in rows for cell in row)
    return rows, marks.pop() if len(marks) == 1 else None


def group_statistics(text: str, with_n: bool = True) -> dict[str, Any]:
    """A `summary` model from a table with a row a group, and columns for the factors, n, means, SDs and r."""
    rows, mark = grid(text)
    if len(rows) < 2:
        raise InputError("Paste a row of column names, and under it a row for each group.")
    header = rows[0][: max(index for index, name in enumerate(rows[0]) if name) + 1]
    columns, factors = _statistic_columns(header)
    outcomes = [outcome for statistic, outcome in columns if statistic == "mean"]
    for needed in [
        *[("n", "")] * with_n,
        *((statistic, outcome) for outcome in outcomes or [""] for statistic in ("mean", "sd")),
    ]:
        if needed not in columns:
            raise InputError(f"The table needs a column called “{' '.join(needed).strip()}”.")
    groups = []
    for number, row in enumerate(rows[1:], 2):
        if any(row[len(header) :]) or len(row) < len(header):
            raise InputError(f"Row {number} has {len(row)} cells, but the first row names {len(header)}.")
        values = {key: typed_number(row[at], f"“{header[at]}” in row {number}", mark) for key, at in columns.items()}
        groups.append(
            {
                "name": [row[index] for index in factors],
                "n": values.get(("n", "")),
                "mean": [values["mean", outcome] for outcome in outcomes],
                "sd": [values["sd", outcome] for outcome in outcomes],
                "correlations": _correlations(values, outcomes),
            }
        )
    named = [outcome or "outcome" for outcome in outcomes]
    return {
        "kind": "summary",
        "factors": [header[index] or "group" for index in factors],
        "outcomes": named,
        "groups": groups,
    }


def _statistic_columns(header: list[str]) -> tuple[dict[tuple[str, str], int], list[int]]:
    """The column of each (statistic, outcome), and the other columns, which are factors."""
    columns: dict[tuple[str, str], int] = {}
    factors = []
    for index, name in enumerate(header):
        if match := _STATISTIC.fullmatch(name):
            statistic = (match[1] or match[2] or match[5]).lower()
            key = "mean" if statistic == "m" else statistic, match[3] or match[4] or ""
            if columns.setdefault(key, index) != index:
                raise InputError(f"The column “{name}” is there twice. Name each outcome: mean before, mean after.")
        else:
            factors.append(index)
    return columns, factors


def _correlations(values: dict[tuple[str, str], float], outcomes: list[str]) -> list[list[float]]:
    matrix = [[1.0] * len(outcomes) for _ in outcomes]
    for (row, first), (column, second) in combinations(enumerate(outcomes), 2):
        spellings = [f"{a}{gap}{b}" for a, b in ((first, second), (second, first)) for gap in " _.:"]
        found = [values["r", pair] for pair in [*spellings, ""] if ("r", pair) in values]
        if not found:
            raise InputError(f"The table needs a column “r {first} {second}”, or one column “r” for all pairs.")
        matrix[row][column] = matrix[column][row] = found[0]
    return matrix


def estimates(values_text: str, covariance_text: str) -> dict[str, Any]:
    """Names, values and covariance from a line for each estimate, and a full or lower-triangular matrix."""
    rows, mark = _loose_grid(values_text)
    if (
        len(rows) == 2
        and len(rows[0]) == len(rows[1])
        and all(map(cells.is_number, rows[1]))
        and not cells.is_number(rows[0][-1])
    ):
        rows = [list(pair) for pair in zip(*rows, strict=True)]  # names above values, as R prints them
    if rows and not any(map(cells.is_number, rows[0])):
        rows = rows[1:]
    if not rows:
        raise InputError("Paste a line for each estimate: its name, then its value.")
    if odd := next((row for row in rows if len(row) != 2), None):
        raise InputError(f"The line “{' '.join(odd)}” must hold just a name and an estimate.")
    names = [name for name, _ in rows]
    values = [typed_number(value, f"The estimate of “{name}”", mark) for name, value in rows]
    return {"kind": "estimates", "names": names, "values": values, "covariance": _covariance(covariance_text, names)}


def _loose_grid(text: str) -> tuple[list[list[str]], cells.Mark | None]:
    """Rows of any length, as programs print them."""
    spaced = re.search(r"[^\s,] +[^\s,]", text) and not re.search(", ", text)
    separator = next((each for each in "\t;" if each in text), " " if spaced or "," not in text else ",")
    rows, mark = grid(text, separator)
    return [[cell for cell in row if cell] for row in rows], mark


def _covariance(text: str, names: list[str]) -> list[list[float]]:
    rows, mark = _loose_grid(text)
    heading = rows.pop(0)[-len(names) :] if rows and not any(map(cells.is_number, rows[0])) else []
    if len(rows) != len(names):
        raise InputError(f"There are {len(names)} estimates, but the covariance matrix has {len(rows)} rows.")
    labels = [row.pop(0) for row in rows if not cells.is_number(row[0])]
    if all(sorted(own) == sorted(names) for own in (heading, labels)) and heading != labels:
        raise InputError("The covariance matrix must have its rows and columns in the same order.")
    known = next((own for own in (labels, heading) if sorted(own) == sorted(names)), names)
    if any(label in names and names.index(label) != index for index, label in enumerate(labels)) and known is names:
        raise InputError("The rows of the covariance matrix are not named as the estimates are.")
    numbers = [
        [typed_number(cell, f"A value in row {at} of the matrix", mark) for cell in row]
        for at, row in enumerate(rows, 1)
    ]
    lengths, size = list(map(len, numbers)), len(names)
    if lengths == list(range(1, size + 1)):
        numbers = [[numbers[max(row, column)][min(row, column)] for column in range(size)] for row in range(size)]
    elif lengths != [size] * size:
        raise InputError(f"Give the covariance matrix whole ({size} values a row) or as its lower triangle.")
    order = [known.index(name) for name in names] if known is not names else range(size)
    return [[numbers[row][column] for column in order] for row in order]
