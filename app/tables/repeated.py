"""Repeated measures: from long form to wide, the levels of wide columns, and signs that rows are not independent."""

import math
import re
from dataclasses import replace
from itertools import product

import numpy as np
import pandas as pd

from oddsmith.app.tables import cells
from oddsmith.app.tables.columns import Column
from oddsmith.app.tables.preparation import Label, Widen
from oddsmith.app.tables.table import Table
from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.limits import check_parameters
from oddsmith.engine.models.summary import Factor

_ID = re.compile(
    r"[ps]?id|(sub|subj|subject|participant|pp|ppn|vp|person|respondent|patient)s?[ _.]?(id|nr|no|num|number|code)?",
    re.I,
)


def is_id(name: str) -> bool:
    return bool(_ID.fullmatch(name))


def _varies(codes: Array, subjects: Array) -> bool:
    """Whether any subject has two different codes. -1 is missing in either."""
    known = (codes >= 0) & (subjects >= 0)
    last = np.zeros(subjects.max(initial=0) + 1, dtype=int)
    last[subjects[known]] = codes[known]
    return bool((last[subjects[known]] != codes[known]).any())


def dependence(table: Table, factors: list[str]) -> list[str]:
    """A warning where an id column shows that the rows are not separate cases."""
    for column in (column for column in table.columns.values() if is_id(column.name) and column.name not in factors):
        subjects = _codes(column)
        if not 2 < subjects.max() + 1 < (subjects >= 0).sum():
            continue
        varying = [f"“{name}”" for name in factors if _varies(table.column(name).labels[1], subjects)]
        what = (
            f"{listed(varying)} {'vary' if varying[1:] else 'varies'} within one “{column.name}”"
            if varying
            else f"“{column.name}” has repeats"
        )
        return [
            f"{what}. If the same {column.name} is the same case, the rows are not independent, and treating them so "
            "gives wrong Bayes factors. Prepare the data with one row for each case."
        ]
    return []


def _codes(column: Column) -> Array:
    """As in its labels, without writing out a million numbers."""
    return column.texts[1] if column.texts else np.asarray(pd.factorize(column.numbers())[0])


def widened(step: Widen, table: Table) -> tuple[Table, str]:
    """Columns that never vary within a subject stay. The others are left behind."""
    subject, value, *factors = used = [table.column(name) for name in (step.subject, step.value, *step.within)]
    if len({column.name for column in used}) < len(used):
        raise InputError("The subject, the conditions and the measure must be different columns.")
    for column in (subject, *factors):
        if column.absent.any():
            raise InputError(
                f"Row {table.numbers[column.absent.argmax()]} has no “{column.name}”. Filter such rows out first."
            )
    (names, subjects), levels = subject.labels, [column.labels[0] for column in factors]
    check_parameters(count := math.prod(map(len, levels)), "conditions")
    places = subjects * count + np.ravel_multi_index([column.labels[1] for column in factors], list(map(len, levels)))
    conditions, repeats = list(product(*levels)), np.bincount(places)
    if repeats.max() > 1 and not step.average:
        first, second = np.flatnonzero(places == places[(repeats[places] > 1).argmax()])[:2]
        pair = f"{subject.name} “{names[subjects[first]]}” in “{':'.join(conditions[places[first] % count])}”"
        raise InputError(
            f"Rows {table.numbers[first]} and {table.numbers[second]} are both {pair}. "
            "Add the factor that tells them apart, or average repeats."
        )
    values = value.numbers()
    totals, counts = (
        np.bincount(places, own, len(names) * count) for own in (np.nan_to_num(values), ~np.isnan(values))
    )
    means = np.where(counts > 0, totals / np.maximum(counts, 1), np.nan).reshape(-1, count)
    wide = replace(table, numbers=table.numbers[np.unique(subjects, return_index=True)[1]], columns={})
    for column in table.columns.values():
        if column is subject or (all(column is not own for own in used) and not _varies(_codes(column), subjects)):
            wide = wide.having(column.take(_an_answer(column, subjects), wide.numbers))
    for condition, own in zip(conditions, means.T, strict=True):
        parts = [
            factor.name + level if cells.is_number(level) else level
            for factor, level in zip(factors, condition, strict=True)
        ]
        within = {factor.name: level for factor, level in zip(factors, condition, strict=True)}
        wide = wide.having(Column(wide.free("_".join(parts)), "number", own.copy(), within=within))
    return wide, f"{table.rows:,} rows became {wide.rows:,}"


def _an_answer(column: Column, subjects: Array) -> Array:
    """A row of each subject, and one with a value where there is any."""
    rows = np.zeros(subjects.max() + 1, dtype=int)
    for chosen in (np.arange(len(subjects)), np.flatnonzero(~column.absent)):
        rows[subjects[chosen]] = chosen
    return rows


def labelled(step: Label, table: Table) -> tuple[Table, str]:
    factors = list(map(cells.clean, step.factors))
    columns = [
        replace(table.column(name), within=dict(zip(factors, map(cells.clean, own), strict=True)))
        for name, own in step.columns.items()
    ]
    return table.having(*columns), ""


def crossed(outcomes: list[Column]) -> tuple[list[Column], list[Factor]]:
    """Where outcomes are the cells of several within factors: those outcomes in the factors' order, and the factors."""
    if len({tuple(column.within) for column in outcomes}) > 1:
        return outcomes, []
    levels = {name: list(dict.fromkeys(column.within[name] for column in outcomes)) for name in outcomes[0].within}
    factors = [Factor(name, own) for name, own in levels.items() if len(own) > 1]
    if len(factors) < 2:
        return outcomes, []
    ordered = []
    for cell in product(*(factor.levels for factor in factors)):
        found = [own for own in outcomes if tuple(own.within[factor.name] for factor in factors) == cell]
        if len(found) != 1:
            subject = "Several outcomes are" if found else "No outcome is"
            raise InputError(f"{subject} “{':'.join(cell)}”. Choose one for each combination.")
        ordered += found
    return ordered, factors
