"""From those specs, and a table if they need one, to the engine's models."""

from typing import TYPE_CHECKING

import numpy as np

from oddsmith.app.result import Prepared
from oddsmith.app.special.kinds import Contingency, Correlations, Proportions, Regression, Special, Variances
from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError, listed, repeated
from oddsmith.engine.models import design, generalized
from oddsmith.engine.models.counts import CountsModel
from oddsmith.engine.models.estimates import EstimatesModel
from oddsmith.engine.models.model import Model
from oddsmith.engine.models.spread import CorrelationsModel, VariancesModel
from oddsmith.engine.models.summary import Cell, Factor, Summary, check_size, from_cells, summarise

if TYPE_CHECKING:
    from oddsmith.app.tables.columns import Column
    from oddsmith.app.tables.table import Table

Coded = tuple[Factor, Array]


def _coded(column: "Column", levels: list[str]) -> Coded:
    known, codes = column.labels
    return Factor(column.name, levels), np.array([*map(levels.index, known), -1])[codes]


def _binary(column: "Column", success: str | None) -> Coded:
    """The success comes first. A column in which nobody, or everybody, succeeded has only one answer."""
    levels = column.sorted_levels
    if len(levels) > 2 or not levels:
        raise InputError(f"“{column.name}” has {len(levels):,} different answers, and this analysis needs two.")
    success = success or levels[-1]
    if len(others := [level for level in levels if level != success]) > 1:
        raise InputError(f"“{column.name}” has no “{success}”. Its answers are {listed(levels)}.")
    return _coded(column, [success, *(others or [f"not {success}"])])


def _tallied(factors: list[Coded]) -> Summary:
    """Counts alone, with the answers as the last factor. Unlike elsewhere, a cell may be empty."""
    named = [factor for factor, _ in factors]
    check_size(1, named, 0)
    codes, shape = np.array([own for _, own in factors]), [len(factor.levels) for factor in named]
    complete = (codes >= 0).all(axis=0)
    if not complete.any():
        raise InputError(f"No row has a value in all of {listed([f'“{factor.name}”' for factor in named])}.")
    counts = np.bincount(np.ravel_multi_index(tuple(codes[:, complete]), shape), minlength=int(np.prod(shape)))
    return Summary([], named, [], counts, np.empty(0), np.empty(0), int((~complete).sum()))


def prepare(model: Special, table: "Table") -> Prepared:
    factors = [table.column(name).factor for name in model.factors]
    if isinstance(model, Correlations):
        return Prepared(summarise({own.name: own.numbers() for own in map(table.column, model.variables)}, factors, {}))
    outcome = table.column(model.outcome or "")
    if isinstance(model, Variances):
        return Prepared(summarise({outcome.name: outcome.numbers()}, factors, {}))
    if isinstance(model, Regression):
        return _regression(model, table, outcome, factors)
    answers = _binary(outcome, model.success) if isinstance(model, Proportions) else outcome.factor
    return Prepared(_tallied([*factors, answers]))


def _regression(model: Regression, table: "Table", outcome: "Column", factors: list[Coded]) -> Prepared:
    if model.family == "poisson":
        values, meaning = outcome.numbers(), f"log rates of “{outcome.name}”"
        if (wrong := (values < 0) | (values % 1 > 0)).any():
            row = wrong.argmax()
            raise InputError(f"Row {table.numbers[row]} of “{outcome.name}” holds {values[row]:g}, which is no count.")
    elif model.family == "logistic":
        answers, codes = _binary(outcome, model.success)
        values, meaning = (
            np.where(codes < 0, np.nan, codes == 0),
            f"log odds that “{outcome.name}” is “{answers.levels[0]}”",
        )
    else:
        levels, codes = outcome.labels
        if outcome.values is None and not outcome.is_ordered:
            raise InputError(
                f"Give the answers of “{outcome.name}” their order first, with a step that orders its levels."
            )
        if len(levels) > 20:
            raise InputError(
                f"“{outcome.name}” has {len(levels):,} different answers, and an ordinal model takes at most 20."
            )
        values, meaning = (
            np.where(codes < 0, np.nan, codes),
            f"log odds of a later answer to “{outcome.name}”, in the order {', '.join(levels)}",
        )
    covariates = {own.name: own.numbers() for own in map(table.column, model.covariates)}
    summary = summarise({outcome.name: values}, factors, covariates)
    numbers, codes = (
        np.array([*covariates.values(), values]),
        np.array([np.zeros(table.rows, int), *(own for _, own in factors)]),
    )
    complete = ~np.isnan(numbers).any(axis=0) & (codes >= 0).all(axis=0)
    cells = np.ravel_multi_index(tuple(codes[:, complete]), [1, *(len(factor.levels) for factor, _ in factors)])
    values = np.unique(values[complete], return_inverse=True)[1] if model.family == "ordinal" else values[complete]
    return Prepared(
        summary, fitted=generalized.fit(model.family, summary, cells, numbers[:-1, complete].T, values, meaning)
    )


def _named(name: str, levels: list[str]) -> Factor:
    if twice := repeated(levels):
        raise InputError(f"“{twice}” is there twice. Give each {name} its own name.")
    return Factor(name, levels)


def _counts(given: Proportions | Contingency, summary: Summary | None) -> CountsModel:
    if summary:
        *factors, answers = summary.factors
        counts = summary.counts.reshape(-1, len(answers.levels))
    elif isinstance(given, Proportions):
        factors, answers = (
            [_named("group", [group.name for group in given.groups])],
            Factor("outcome", ["success", "failure"]),
        )
        check_size(1, factors, 0)
        counts = np.array([[group.successes, group.n - group.successes] for group in given.groups])
    else:
        factors, answers = [_named("row", given.rows)] * bool(given.rows), _named("column", given.columns)
        check_size(1, [*factors, answers], 0)
        counts = np.array(given.counts)
    if isinstance(given, Proportions):
        return CountsModel(factors, answers, counts, np.array([given.a, given.b]), "proportions")
    return CountsModel(factors, answers, counts, np.full(len(answers.levels), given.concentration), given.about)


def build(given: Special, prepared: Prepared, fraction: float) -> Model:
    summary = prepared.summary
    if given.selection and summary is None:
        raise InputError("These columns need data: give a dataset.")
    if isinstance(given, Proportions | Contingency):
        return _counts(given, summary)
    if isinstance(given, Variances):
        cells = [Cell((group.name,), group.n, [0], [group.sd]) for group in given.groups]
        return VariancesModel(summary or from_cells(["outcome"], ["group"], cells))
    assert summary
    if isinstance(given, Correlations):
        return CorrelationsModel(summary, fraction)
    assert prepared.fitted
    units = np.append(np.ones(len(summary.counts)), summary.deviations[:-1] ** given.standardize)
    values, covariance = units * prepared.fitted.values, np.outer(units, units) * prepared.fitted.covariance
    names = design.vocabulary(summary, separate_slopes=False)
    return EstimatesModel(names.names, values.tolist(), covariance.tolist(), summary.n, fraction, summary)
