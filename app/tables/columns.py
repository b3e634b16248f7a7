"""One column, as numbers and as labels."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from oddsmith.app.tables import cells
from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError
from oddsmith.engine.models.summary import Factor

Kind = Literal["number", "text"]
Labels = tuple[list[str], Array]  # the levels, and each row's level number or -1


@dataclass(frozen=True)
class Dialect:
    """A file's separator, the decimal marks that its numbers prove, and any mark that the user has chosen."""

    separator: str = ","
    marks: frozenset[cells.Mark] = frozenset()
    chosen: cells.Mark | None = None


@dataclass(frozen=True)
class Column:
    """A number column has `values`, or a `problem` with its `culprit` cell that stands in their way.

    `texts` are the cells as written, or their value labels. `within` has the levels of a repeated measure's column.
    """

    name: str
    kind: Kind
    values: Array | None = None
    texts: Labels | None = None
    problem: str | None = None
    culprit: str | None = None
    dialect: Dialect = field(default_factory=Dialect)
    is_ordered: bool = False
    within: dict[str, str] = field(default_factory=dict)

    def numbers(self) -> Array:
        """NaN where missing."""
        if self.values is None:
            raise InputError(self.problem or f"“{self.name}” holds text, not numbers. It can only be a factor.")
        return self.values

    @cached_property
    def labels(self) -> Labels:
        """Numbers are sorted; texts keep the order of the file."""
        if self.texts:
            return self.texts
        codes, levels = pd.factorize(self.numbers(), sort=True)
        return list(map(written, np.asarray(levels).tolist())), codes

    @property
    def factor(self) -> tuple[Factor, Array]:
        """The labels as the engine takes them."""
        levels, codes = self.labels
        return Factor(self.name, levels), codes

    @property
    def sorted_levels(self) -> list[str]:
        """In an order that the order of the rows cannot change."""
        levels = self.labels[0]
        return (
            sorted(levels, key=lambda level: (level.casefold(), level))
            if self.texts and not self.is_ordered
            else levels
        )

    @property
    def absent(self) -> Array:
        return np.asarray(self.labels[1] < 0 if self.values is None else np.isnan(self.values))

    def take(self, rows: Array, numbers: Array) -> "Column":
        values, texts = (
            None if self.values is None else self.values[rows],
            self.texts and (self.texts[0], self.texts[1][rows]),
        )
        return replace(self, values=values, texts=texts).settled(numbers)

    def settled(self, numbers: Array) -> "Column":
        """After rows or cells have gone: without unused levels, and as numbers if its stray cells were among them."""
        if not self.texts:
            return self
        levels, codes = self.texts
        used = np.bincount(codes + 1, minlength=len(levels) + 1)[1:] > 0
        labels = [level for level, own in zip(levels, used.tolist(), strict=True) if own], _recoded(used, codes)
        if self.problem:
            return replace(parsed(self.name, labels, numbers, self.dialect), within=self.within)
        return replace(self, texts=labels)


def written(value: float) -> str:
    return repr(value + 0.0).removesuffix(".0")


def _recoded(used: Array, codes: Array) -> Array:
    return np.asarray(np.append(used.cumsum() - 1, -1)[codes])


def relabelled(labels: Labels, rename: Callable[[str], str | None]) -> Labels:
    """Levels that get one name merge, and those that get none are missing."""
    names = list(map(rename, labels[0]))
    levels = {name: index for index, name in enumerate(dict.fromkeys(name for name in names if name is not None))}
    return list(levels), np.array([-1 if name is None else levels[name] for name in names] + [-1])[labels[1]]


def text_labels(series: "pd.Series[str]") -> Labels:
    """Cells that differ only in spacing become one level."""
    codes, distinct = pd.factorize(series)
    return relabelled((list(map(str, np.asarray(distinct).tolist())), codes), lambda text: cells.clean(text) or None)


def read_column(name: str, series: "pd.Series[str]", dialect: Dialect) -> Column:
    """The series is indexed by row number."""
    if series.dtype.kind in "iuf" and not np.isinf(values := series.to_numpy(dtype=float)).any():
        return Column(name, "number", values)
    return parsed(name, text_labels(series), series.index.to_numpy(), dialect)


def parsed(name: str, labels: Labels, numbers: Array, dialect: Dialect, as_numbers: bool = False) -> Column:
    """As numbers where most cells are, or where the user says so."""
    texts, codes = labels
    present = [text for text in texts if not cells.is_missing(text)]
    as_text = relabelled(labels, lambda text: None if text in cells.BLANKS - {"-"} else text)
    if not any(map(cells.is_number, present[:50])) and present and not as_numbers:
        return Column(name, "text", texts=as_text, dialect=dialect)
    mark = dialect.chosen or _decimal_mark(present, dialect)
    values = {text: cells.number(text, mark or ".") for text in present}
    strays = np.array([text in values and values[text] is None for text in texts] + [False])[codes]
    if mark and not strays.any():
        return Column(name, "number", np.array([values.get(text) for text in texts] + [None], dtype=float)[codes])
    if not mark:
        strays = np.array([cells.number(text, ".") != cells.number(text, ",") for text in texts] + [False])[codes]
    culprit = texts[codes[strays.argmax()]]
    where = f"Row {numbers[strays.argmax()]} of “{name}” holds “{culprit}”"
    if not cells.is_number(culprit):
        problem = f"{where}, which is not a number."
    elif mark:
        problem = f"{where}, but the column is read with a decimal {'point' if mark == '.' else 'comma'}."
    else:
        problem = f"{where}, and the file does not show whether its mark separates decimals or thousands."
    if not as_numbers and not cells.is_number(culprit) and 2 * strays.sum() > len(codes):
        return Column(name, "text", None, as_text, problem, culprit, dialect)
    return Column(
        name,
        "number",
        None,
        relabelled(labels, lambda text: text if text in values else None),
        problem,
        culprit,
        dialect,
    )


def _decimal_mark(texts: Sequence[str], dialect: Dialect) -> cells.Mark | None:
    """None where the column could be read either way, with different values."""
    if marks := cells.proven_marks(texts):
        return min(marks) if len(marks) == 1 else "."
    open_to_both = [text for text in texts if cells.number(text, ".") != cells.number(text, ",")]
    if any("," in text for text in open_to_both):
        decimal = dialect.marks == {","} or (dialect.separator == ";" and not dialect.marks)
        return "," if decimal and not any("." in text for text in open_to_both) else None
    hundreds = dialect.separator != "," and any(len(text) == 3 and text.isdigit() for text in texts)  # 987 beside 1.250
    return None if open_to_both and ("," in dialect.marks or (hundreds and not dialect.marks)) else "."
