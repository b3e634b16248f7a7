"""From typed statistics or a table's columns to the samples of t tests and correlations."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from itertools import combinations, cycle
from typing import TYPE_CHECKING

import numpy as np

from oddsmith.app.kinds import Correlation, TTest
from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.models import samples
from oddsmith.engine.models.samples import Sample
from oddsmith.engine.models.summary import Cell, Factor, from_cells, summarise

if TYPE_CHECKING:  # pandas is slow to import, and typed statistics do not need it
    from oddsmith.app.tables.table import Table

Sampler = Callable[[int], Sample]  # a test's sample among so many of the table's first rows


def typed(model: TTest | Correlation) -> Sample:
    if model.selection:
        raise InputError("These columns need data: give a dataset.")
    if isinstance(model, Correlation):
        return samples.from_r(model.r or 0, model.n or 0, model.controlled)
    if model.t is not None:
        return samples.from_t(model.t, model.n)
    first, second = model.groups[0], model.groups[-1]
    if model.correlation is None:
        cells = [Cell((each.name,), each.n, [each.mean], [each.sd]) for each in model.groups]
        summary = from_cells(["outcome"], ["group"], cells)
        alone = replace(summary, outcomes=[first.name], factors=[])
        return samples.from_means(summary if len(cells) > 1 else alone, model.test_value)
    spread = ((first.sd - second.sd) ** 2 + 2 * (1 - model.correlation) * first.sd * second.sd) ** 0.5
    cell = Cell((), first.n, [first.mean, second.mean, first.mean - second.mean], [first.sd, second.sd, spread], 0)
    names = [first.name, second.name, _difference(first.name, second.name)]
    return samples.from_means(from_cells(names, [], [cell]), model.test_value)


def samplers(model: TTest | Correlation, table: "Table") -> list[Sampler]:
    """Each test leaves out only the rows that lack one of its own values."""

    def numbers(*names: str) -> dict[str, Array]:
        return {name: table.column(name).numbers() for name in names}

    if isinstance(model, Correlation):
        pairs = combinations(model.variables, 2)
        return [partial(_correlated, numbers(*pair), numbers(*model.controls)) for pair in pairs]
    groups = _two_groups(model.factor, model.levels, table) if model.factor else None
    found: list[Sampler] = []
    for first, second in zip(model.outcomes, cycle(model.paired_with or [""])):
        columns = numbers(*filter(None, [first, second]))
        if second:
            columns[_difference(first, second)] = columns[first] - columns[second]
        found.append(partial(_compared, columns, groups, model.test_value))
    return found


def _difference(first: str, second: str) -> str:
    return f"{first} − {second}"


def _correlated(pair: dict[str, Array], controls: dict[str, Array], rows: int) -> Sample:
    outcomes, covariates = ({name: values[:rows] for name, values in own.items()} for own in (pair, controls))
    return samples.from_scatter(summarise(outcomes, [], covariates))


def _compared(columns: dict[str, Array], groups: tuple[Factor, Array] | None, test_value: float, rows: int) -> Sample:
    kept = np.flatnonzero(groups[1][:rows] < 2) if groups else slice(rows)
    factors = [(groups[0], groups[1][kept])] if groups else []
    return samples.from_means(summarise({name: own[kept] for name, own in columns.items()}, factors, {}), test_value)


def _two_groups(name: str, chosen: list[str], table: "Table") -> tuple[Factor, Array]:
    """Each row's group is 0 or 1, or 2 for any other, or -1 where it is missing."""
    column = table.column(name)
    (levels, codes), known = column.labels, column.sorted_levels
    if not chosen and len(levels) != 2:
        named = listed([f"“{level}”" for level in known])
        advice = f"Choose two of {named} as “levels”." if len(levels) > 2 else "A t test of two groups needs two."
        raise InputError(f"“{name}” has {len(levels)} group{'s' * (len(levels) != 1)}. {advice}")
    if unknown := [level for level in chosen if level not in levels]:
        raise InputError(f"“{name}” has no group “{unknown[0]}”. Its groups are {listed(known)}.")
    chosen = chosen or known
    numbers = [chosen.index(level) if level in chosen else 2 for level in levels]
    return Factor(name, chosen), np.array([*numbers, -1], dtype=np.int8)[codes]
