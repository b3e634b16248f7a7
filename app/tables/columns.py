"""One column, as numbers and as labels."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from oddsmith.app.tables import cells
from oddsmith.app.tables.layout import Layout
from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError

Kind = Literal["number", "text"]


@dataclass(frozen=True)
class Column:
    """A number column has `values`, or a `problem` that stands in their way. `texts` are the cells as written."""

    name: str
    kind: Kind
    values: Array | None = None
    texts: tuple[list[str], Array] | None = None
    problem: str | None = None

    def numbers(self) -> Array:
        """NaN where missing."""
        if self.values is None:
            raise InputError(self.problem or f"“{self.name}” holds text, not numbers. It can only be a factor.")
        return self.values

    @cached_property
    def labels(self) -> tuple[list[str], Array]:
        """The levels, and each row's level number or -1. Numbers are sorted; texts keep the order of the file."""
        if self.texts:
            return self.texts
        codes, levels = pd.factorize(self.numbers(), sort=True)
        return [repr(level + 0.0).removesuffix(".0") for level in np.asarray(levels).tolist()], codes

    @property
    def sorted_levels(self) -> list[str]:
        """In an order that the order of the rows cannot change."""
        return sorted(self.labels[0], key=lambda level: (level.casefold(), level)) if self.texts else self.labels[0]

    @property
    def missing(self) -> int:
        return int((self.labels[1] < 0).sum() if self.values is None else np.isnan(self.values).sum())


def read_column(name: str, series: "pd.Series[str]", layout: Layout, missing_words: frozenset[str]) -> Column:
    """The series is indexed by row number. `missing_words` mean "no value" in a text column too."""
    if series.dtype.kind in "iuf" and not np.isinf(values := series.to_numpy(dtype=float)).any():
        return Column(name, "number", values)
    codes, distinct = pd.factorize(series)
    texts = [cells.clean(str(text)) for text in np.asarray(distinct).tolist()]
    present = [text for text in texts if not cells.is_missing(text)]
    if not any(map(cells.is_number, present[:50])) and present:
        return Column(name, "text", texts=_labels(texts, codes, missing_words))
    marks = cells.proven_marks(present)
    mark = _decimal_mark(present, marks, layout)
    numbers = {text: cells.number(text, mark or ".") for text in present}
    strays = np.array([text in numbers and numbers[text] is None for text in texts] + [False])[codes]
    if mark and not strays.any():
        return Column(name, "number", np.array([numbers.get(text) for text in texts] + [None], dtype=float)[codes])
    labels = _labels(texts, codes, frozenset(texts).difference(present))
    if not mark:
        strays = np.array([cells.number(text, ".") != cells.number(text, ",") for text in texts] + [False])[codes]
    text = texts[codes[strays.argmax()]]
    if not cells.is_number(text) and 2 * strays.sum() > len(series):
        return Column(
            name, "text", texts=_labels(texts, codes, missing_words), problem=_problem(name, text, series, strays)
        )
    return Column(name, "number", texts=labels, problem=_problem(name, text, series, strays))


def _problem(name: str, text: str, series: "pd.Series[str]", strays: Array) -> str:
    where = f"Row {series.index[int(strays.argmax())]} of “{name}” holds “{text}”"
    if cells.is_number(text):
        return (
            f"{where}, and the file does not show whether its mark separates decimals or thousands. "
            "Save the file with one decimal mark and without thousands separators."
        )
    return f"{where}, which is not a number. Correct or empty that cell in the file, and upload it again."


def _decimal_mark(texts: Sequence[str], marks: set[cells.Mark], layout: Layout) -> cells.Mark | None:
    """None where the column could be read either way, with different values."""
    if marks:
        return min(marks) if len(marks) == 1 else "."
    open_to_both = [text for text in texts if cells.number(text, ".") != cells.number(text, ",")]
    if any("," in text for text in open_to_both):
        decimal = layout.marks == {","} or (layout.separator == ";" and not layout.marks)
        return "," if decimal and not any("." in text for text in open_to_both) else None
    hundreds = layout.separator != "," and any(len(text) == 3 and text.isdigit() for text in texts)  # 987 beside 1.250
    return None if open_to_both and ("," in layout.marks or (hundreds and not layout.marks)) else "."


def _labels(texts: list[str], codes: Array, missing_words: frozenset[str]) -> tuple[list[str], Array]:
    """Cells that differ only in spacing become one level."""
    missing = (cells.BLANKS - {"-"}) | missing_words
    levels = {text: index for index, text in enumerate(dict.fromkeys(text for text in texts if text not in missing))}
    return list(levels), np.array([levels.get(text, -1) for text in texts] + [-1])[codes]
