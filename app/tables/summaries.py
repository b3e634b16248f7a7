"""Finds the rows of a table that are no cases: totals, means and remarks."""

import re

import numpy as np
import pandas as pd

from oddsmith.app.tables import cells

_TOTALS = re.compile(
    r"(grand |sub ?)?(totals?|sum|mean|average|sd|gesamt|summe|mittelwert|totaal|gemiddelde|totale|moyenne):?", re.I
)


def left_out(frame: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    found = _subtotals(frame)
    frame = frame.drop(list(found)) if found else frame
    for _ in range(5):
        if len(frame) < 3 or not (label := _footer(frame)):
            break
        found[frame.index[-1]], frame = label, frame.iloc[:-1]
    notes += [f"Row {row} ({label}) is not a case, and is left out." for row, label in sorted(found.items())]
    return frame


def _subtotals(frame: pd.DataFrame) -> dict[int, str]:
    """A group may be called "average", so such rows count only if all of them do sum up the rows above."""
    labelled: dict[int, str] = {}
    for _, column in frame.select_dtypes(exclude="number").items():
        words = [word for word in column.dropna().unique()[:1000].tolist() if _TOTALS.fullmatch(str(word).strip())]
        if words and (rows := column[column.isin(words)]).size <= min(len(frame) / 3, 1000):
            labelled |= dict(zip(rows.index.tolist(), rows.tolist(), strict=True))
    numbers, matched, start = frame.select_dtypes("number"), 0, 0
    cases = numbers.drop(list(labelled)) if labelled else numbers
    for row, word in sorted(labelled.items()):
        own = numbers.loc[[row]].to_numpy(dtype=float)[0]
        blocks = (block for block in (cases.loc[start:row], cases.loc[:row]) if len(block) > 1)
        summed = (np.array([block.sum(), block.mean(), block.std()])[:, ~np.isnan(own)] for block in blocks)
        if np.isnan(own).all():
            return {}
        if any(_matches(each, own[~np.isnan(own)]) for each in summed):
            matched, start = matched + 1, row
        elif labelled.get(row - 1, word) == word:  # not, say, the SD under a mean
            return {}
    # One chance match in a group of one proves nothing.
    return {row: f"“{cells.clean(word)}”" for row, word in labelled.items()} if matched > 1 else {}


def _matches(statistics: np.ndarray, values: np.ndarray) -> bool:
    """Whether the values are one of the statistics, as far as their own decimals show."""
    decimals = np.array([len(f"{value:.9f}".rstrip("0").partition(".")[2]) for value in values.tolist()])
    return bool((np.abs(statistics - values) <= 0.51 * 10.0 ** -np.maximum(decimals, 1)).all(axis=1).any())


def _footer(frame: pd.DataFrame) -> str | None:
    last = frame.iloc[-1].dropna()
    for index, cell in last.items():
        if isinstance(cell, str) and not cells.is_number(cell):
            remark = (
                len(last) == 1 and (" " in cell.strip() or cells.is_rule(cell.strip())) and frame.iloc[0].count() > 1
            )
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
