"""What looks wrong in a table, with the steps that would mend it."""

import re

import numpy as np
from pydantic import BaseModel

from oddsmith.app.kinds import LONGEST_NAME
from oddsmith.app.tables import cells, repeated
from oddsmith.app.tables.columns import Column
from oddsmith.app.tables.preparation import Levels, Missing, SetKind, Step
from oddsmith.app.tables.table import Table
from oddsmith.engine.errors import listed

_CODE = re.compile(r"-?(9{2,}|9{2,}[78]|7{2,}|8{2,})|-9")


class Doubt(BaseModel):
    """`offers` are steps, by what a button for each would say."""

    message: str
    offers: dict[str, Step] = {}


def doubts(table: Table) -> list[Doubt]:
    found = [
        doubt
        for column in table.columns.values()
        for doubt in (_spellings if column.kind == "text" else _numbers)(column)
    ]
    return found + [Doubt(message=message) for message in repeated.dependence(table, [])]


def _spellings(column: Column) -> list[Doubt]:
    levels, codes = column.labels
    counts, spellings = np.bincount(codes + 1, minlength=len(levels) + 1)[1:], dict[str, list[str]]()
    for index in np.argsort(-counts[:200], kind="stable"):
        spellings.setdefault(levels[index].casefold(), []).append(levels[index])
    return [
        Doubt(
            message=f"{listed([f'“{level}”' for level in [usual, *others]])} are separate groups in “{column.name}”.",
            offers={
                f"Merge as “{usual}”": Levels(step="levels", column=column.name, names=dict.fromkeys(others, usual))
            },
        )
        for usual, *others in spellings.values()
        if others and max(map(len, [usual, *others])) <= LONGEST_NAME
    ]


def _numbers(column: Column) -> list[Doubt]:
    def missing(code: str) -> dict[str, Step]:
        return {
            f"Declare “{code[:20]}” missing": Missing(
                step="missing", columns=[column.name], codes=[code[:LONGEST_NAME]]
            )
        }

    if column.values is None:
        culprit, offers = column.culprit or "", dict[str, Step]()
        if not cells.is_number(culprit):
            offers = missing(culprit) | {"These are labels": SetKind(step="kind", column=column.name, kind="text")}
        for mark in cells.MARKS if cells.number(culprit, ".") and cells.number(culprit, ",") else ():
            step = SetKind(step="kind", column=column.name, kind="number", decimal=mark)
            offers[f"It is {cells.number(culprit, mark):.15g}"] = step
        return [Doubt(message=column.problem or "", offers=offers)]
    values = column.values[~np.isnan(column.values)]
    ends = {values.min(initial=0), values.max(initial=0)}
    codes = sorted(code for code in ends if _CODE.fullmatch(f"{code:.15g}"))
    rest = values[~np.isin(values, codes)] if codes else values
    return [
        Doubt(
            message=f"{code:.0f} in “{column.name}” counts as a value, far from the rest.",
            offers=missing(f"{code:.0f}"),
        )
        for code in codes
        if len(rest) > 2 and np.abs(rest - code).min() > np.ptp(rest)
    ]
