"""Least squares from a summary, with a weight for each cell, and the checks that it has one answer."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import block_diag

from oddsmith.engine.arrays import Array
from oddsmith.engine.errors import InputError, listed
from oddsmith.engine.models.summary import Summary, check_size

_COLLINEAR = 1e-10  # the share of a variable's variance that the others must leave unexplained


@dataclass(frozen=True)
class Fit:
    """B has a row for each cell's mean at the covariates' grand means, then one for each slope."""

    coefficients: Array
    inverse: Array  # (X'X)⁻¹
    scatter: Array  # the residuals' cross-products


def fit(summary: Summary, separate_slopes: bool, weights: Array | None = None) -> Fit:
    weights = np.ones(len(summary.counts)) if weights is None else weights
    count, scatters = len(summary.covariates), weights[:, None, None] * summary.scatters
    own = np.diag(1 / (weights * summary.counts))
    if not count:
        return Fit(summary.means, own, scatters.sum(axis=0))
    scatters = scatters if separate_slopes else scatters.sum(axis=0, keepdims=True)
    inverses, crosses = np.linalg.inv(scatters[:, :count, :count]), scatters[:, :count, count:]
    slopes = inverses @ crosses
    residual = (scatters[:, count:, count:] - crosses.mT @ slopes).sum(axis=0)
    offsets, inverse = _offsets(summary, separate_slopes), block_diag(*inverses) if separate_slopes else inverses[0]
    slopes, lever = slopes.reshape(len(inverse), -1), -offsets @ inverse
    whole = np.vstack([np.hstack([own - lever @ offsets.T, lever]), np.hstack([lever.T, inverse])])
    return Fit(np.vstack([summary.means[:, count:] - offsets @ slopes, slopes]), whole, (residual + residual.T) / 2)


def _offsets(summary: Summary, separate_slopes: bool) -> Array:
    """Each cell's mean of each slope's column of X."""
    offsets = (summary.means - summary.grand_means)[:, : len(summary.covariates)]
    return block_diag(*offsets[:, None]) if separate_slopes else offsets


def cell_moments(summary: Summary, separate_slopes: bool, fitted: Fit) -> list[tuple[Array, Array]]:
    """For each cell, its part of X'X and its own residual covariance."""
    cells, count = len(summary.counts), len(summary.covariates)
    centres, moments = np.hstack([np.eye(cells), _offsets(summary, separate_slopes)]), []
    for cell, (size, scatter) in enumerate(zip(summary.counts, summary.scatters, strict=True)):
        first = cells + cell * count * separate_slopes
        own = slice(first, first + count)
        design = size * np.outer(centres[cell], centres[cell])
        design[own, own] += scatter[:count, :count]
        df = size - (design * fitted.inverse).sum()
        residuals = np.vstack([-fitted.coefficients[own], np.eye(len(summary.outcomes))])
        residual = residuals.T @ scatter @ residuals
        if df < len(residual) - 0.5 or _first_dependent(residual, scatter.diagonal()[count:]) is not None:
            raise InputError(f"There is too little variation in {summary.describe(cell)} to give it its own variance.")
        moments.append((design, residual / df))
    return moments


def check(summary: Summary, separate_slopes: bool) -> None:
    """Refuse what has no unique fit or leaves no residual variance."""
    cells, count, outcomes = len(summary.counts), len(summary.covariates), len(summary.outcomes)
    slopes = count * (cells if separate_slopes else 1)
    check_size(outcomes, summary.factors, slopes)
    if summary.n < cells + slopes + outcomes:
        names = [f"“{name}”" for name in [*summary.outcomes, *(f.name for f in summary.factors), *summary.covariates]]
        raise InputError(
            f"Too few rows: a model of {listed(names)} needs at least {cells + slopes + outcomes} complete rows, "
            f"and there {'is' if summary.n == 1 else 'are'} {summary.n}."
        )
    pooled = summary.scatters.sum(axis=0)
    check_varying(summary, pooled, " within the groups" if cells > 1 else "")
    if separate_slopes and count:
        for cell, scatter in enumerate(summary.scatters):
            check_varying(summary, scatter[:count, :count], f" within {summary.describe(cell)}")
        if (exact := _first_dependent(fit(summary, True).scatter, pooled.diagonal()[count:])) is not None:
            raise InputError(f"The model predicts “{summary.outcomes[exact]}” exactly, so no variance is left.")


def check_varying(summary: Summary, scatter: Array, where: str) -> None:
    variances, names = scatter.diagonal(), [f"“{name}”" for name in summary.variables]
    rounding = summary.n * (4e-16 * np.abs(summary.means).max(axis=0)[: len(scatter)]) ** 2
    if (variances <= rounding).any():
        raise InputError(f"{names[int((variances <= rounding).argmax())]} does not vary{where}, so it cannot be used.")
    if not 1e-120 < variances.min() <= variances.max() < 1e120:
        name = names[int(np.abs(np.log(variances)).argmax())]
        raise InputError(f"The values of {name} are too large or too small to compute with. Change its unit.")
    if (index := _first_dependent(scatter, variances)) is not None:
        weights = np.linalg.solve(scatter[:index, :index], scatter[:index, index])
        others = [names[other] for other in np.flatnonzero(weights**2 * variances[:index] > 1e-8 * variances[index])]
        raise InputError(
            f"{names[index]} follows exactly from {listed(others)}{where}: they are collinear. Leave one of them out."
        )


def _first_dependent(scatter: Array, totals: Array) -> int | None:
    """The first variable of which the earlier ones leave next to nothing unexplained."""
    for index, total in enumerate(totals.tolist()):
        if scatter[index, index] <= _COLLINEAR * total:
            return index
        scatter = scatter - scatter[:, index, None] * (scatter[index] / scatter[index, index])
    return None


def standardized_covariance(summary: Summary) -> Array:
    """The covariance of a regression's standardized slopes with normal, random predictors (Jones and Waller 2015).

    By the delta method each slope varies as tr(A S), for the sample covariance S and a symmetric A.
    """
    count, units = len(summary.covariates), np.sqrt(summary.scatters[0].diagonal())
    correlation, identity = summary.scatters[0] / np.outer(units, units), np.eye(len(units))
    inverse = np.linalg.solve(correlation[:count, :count], identity[:count])
    slopes = inverse @ correlation[:, count:]
    residuals = identity[count:] - slopes.T @ identity[:count]
    cross = np.einsum("ja,pb->jpab", inverse, residuals)
    variances = identity[:, :, None] * identity[:, None, :]
    rescaling = slopes[:, :, None, None] * (variances[:count, None] - variances[None, count:])
    gradients = ((cross + cross.mT + rescaling) / 2 @ correlation).reshape(slopes.size, len(units), len(units))
    covariance: Array = 2 * np.einsum("iab,jba->ij", gradients, gradients) / summary.n
    return covariance
