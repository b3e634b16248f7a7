"""Plots of a linear model's rows, for their owner alone."""

from dataclasses import dataclass

import numpy as np
from matplotlib.figure import Figure
from scipy import special

from oddsmith.app import building
from oddsmith.app.plots import intervals, style
from oddsmith.app.plots.catalogue import MOST_POINTS
from oddsmith.app.result import Record
from oddsmith.app.tables.table import Table
from oddsmith.engine.arrays import Array
from oddsmith.engine.models.linear import LinearModel


@dataclass(frozen=True)
class Cases:
    """Complete rows, or a sample of them. `adjusted` are the outcomes as if at the covariates' means."""

    cells: Array
    fitted: Array
    residuals: Array
    adjusted: Array


def cases(record: Record, table: Table) -> Cases:
    model = building.build_model(record.spec, record.prepared)
    assert isinstance(model, LinearModel)
    summary, coefficients, count = model.summary, model.fit.coefficients, len(model.summary.covariates)
    columns = [table.column(name) for name in [*summary.variables, *(factor.name for factor in summary.factors)]]
    rows = np.flatnonzero(~np.any([column.absent for column in columns], axis=0))
    rows = np.random.default_rng(0).permutation(rows)[: max(MOST_POINTS // len(summary.outcomes), 1)]
    values, cells = (
        np.array([column.numbers()[rows] for column in columns[: len(summary.variables)]]).T,
        np.zeros(len(rows), dtype=int),
    )
    for factor in summary.factors:
        cells = cells * len(factor.levels) + table.column(factor.name).labels[1][rows]
    slopes = model.slopes(coefficients)[cells]
    explained = np.einsum("rx,rxy->ry", values[:, :count] - summary.grand_means[:count], slopes)
    fitted = coefficients[cells] + explained
    return Cases(cells, fitted, values[:, count:] - fitted, values[:, count:] - explained)


def points(record: Record, table: Table) -> Figure:
    found = cases(record, table)
    return intervals.parameters(
        record.result, [own for cell in range(found.cells.max() + 1) for own in found.adjusted[found.cells == cell].T]
    )


def residuals(record: Record, table: Table) -> Figure:
    """In units of each outcome's residual SD, so that several outcomes share the axes."""
    found, figure = cases(record, table), style.figure(3.0)
    scores = (found.residuals / np.sqrt((found.residuals**2).mean(axis=0))).ravel()
    against, quantiles = figure.subplots(1, 2, sharey=True)
    normal = special.ndtri((np.arange(len(scores)) + 0.5) / len(scores))
    for axes, x, y in ((against, found.fitted.ravel(), scores), (quantiles, normal, np.sort(scores))):
        axes.plot(x, y, ".", color=style.COLOURS[0], alpha=0.5, markersize=4, markeredgewidth=0)
    against.axhline(0, color=style.MUTED, linewidth=0.8)
    quantiles.axline((0, 0), slope=1, color=style.MUTED, linewidth=0.8)
    against.set(xlabel="Fitted value", ylabel="Residual, in SDs", title="Is the spread even?")
    quantiles.set(xlabel="Normal quantile", title="Do they follow the line?")
    return figure
