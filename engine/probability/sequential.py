"""Weighted draws from inside any region, one variable at a time.

This is Genz's separation of variables: each variable is drawn between the bounds that the earlier ones leave it.
Each draw also looks ahead to the constraints still to come, through their Gaussian sites. That keeps the weights
even far into the tails, and where there are more constraints than dimensions.
"""

import math
from dataclasses import dataclass

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array, cholesky, row_norms
from oddsmith.engine.probability.families import MatrixT
from oddsmith.engine.probability.focus import fit_sites, focus
from oddsmith.engine.probability.mixing import WishartProposal
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.univariate import log_density, truncated_normal

_WIDEN = 0.85  # the share of Σ's degrees of freedom that its proposal keeps, so that the weights stay bounded


@dataclass(frozen=True)
class _Step:
    """One variable's inequalities: rows `start:middle` bound it from below and `middle:end` from above."""

    start: int
    middle: int
    end: int


class SequentialDraws:
    """Draws for one region. `watched` rows are contrasts whose drawn values are wanted as well."""

    def __init__(self, family: MatrixT, region: Region, watched: Array) -> None:
        count = region.equalities
        if family.is_student:  # on independent contrasts, which is smaller and never singular
            rows = np.concatenate([region.rows, watched])
            units = np.sqrt(family.shape.diagonal())
            chosen = _pivots(rows * units, np.zeros(0), 0)
            family, rows = family.onto(rows[chosen]), _coordinates(rows * units, rows[chosen] * units)
            region, watched = region.on(rows[: len(region)]), rows[len(region) :]
        found = focus(family, region)
        sites = fit_sites(found)
        free = np.concatenate([region.rows[count:], watched])
        urgency = sites.precision + 1e-9 / (1 + np.abs(sites.slack))
        chosen = _pivots(free @ found.loading, urgency, len(urgency))
        self._basis = np.concatenate([region.rows[:count], free[chosen]])
        units = np.sqrt(family.given(found.sigma[None]).covariance[0].diagonal())
        coordinates = _coordinates(free * units, self._basis * units)
        order, self._steps = _steps(coordinates[: len(urgency), count:])
        self._rows, self._watched = coordinates[order], coordinates[len(urgency) :]
        self._fixed, self._values = region.values[:count], region.values[count:][order]
        # With a site's full curvature the weights get heavy tails, and dependent rows count their evidence twice.
        temper = 0.85 if len(order) == len(self._steps) else 0.45
        self._precision = temper * sites.precision[order]
        self._pull = (sites.pull - (1 - temper) * sites.precision * sites.slack)[order]
        self._mixing = WishartProposal(family, found.sigma, family.df)
        if math.isfinite(family.df):
            moments = found.origin + found.loading @ sites.mean, found.loading @ sites.covariance @ found.loading.T
            df = family.df + count / family.columns
            sigma = family.scatter_at(*moments) / (family.df + len(family.shape))
            self._mixing = WishartProposal(family, sigma, max(_WIDEN * df, min(df, family.columns + 3)))
        self.dimensions = self._mixing.dimensions + len(chosen)
        batched = 0 if family.is_student else family.mean.size**2 / 12
        self.cost = self.dimensions + len(order) / 10 + batched + 1

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        """From (dimensions, n) uniforms: n log weights, whose mean estimates the mass, and the watched values."""
        split, count = self._mixing.dimensions, len(self._fixed)
        normals = self._mixing.draw(uniform[:split]).onto(self._basis)
        factor, mean, spread = cholesky(normals.covariance), normals.mean.T, normals.spread
        draws = np.zeros((len(self._basis), uniform.shape[1]))
        weights = normals.log_weight + np.zeros(uniform.shape[1])
        loadings = _batch_last(self._rows @ factor)
        bounds = (self._values[:, None] - self._rows @ mean) / spread
        if count:
            whitener = _batch_last(np.linalg.inv(factor[:, :count, :count]))
            draws[:count] = _times(whitener, (self._fixed[:, None] - mean[:count]) / spread)
            weights += log_density((draws[:count] ** 2).sum(axis=0), math.inf, count) - count * np.log(spread)
            weights += np.log(whitener.diagonal()).sum(axis=1)
            bounds = bounds - _times(loadings[:, :count], draws[:count])
        bounded = slice(count, count + len(self._steps))
        weights += self._walk(loadings[:, bounded], bounds, uniform[split:], draws[bounded])
        draws[bounded.stop :] = special.ndtri(uniform[split + len(self._steps) :])
        return weights, self._watched @ mean + spread * _times(_batch_last(self._watched @ factor), draws)

    def _walk(self, loadings: Array, bounds: Array, uniform: Array, draws: Array) -> Array:
        """Fill `draws` with z such that `loadings @ z > bounds`, and return the log weights."""
        norms = np.sqrt((loadings * loadings).sum(axis=1))
        loadings, bounds = loadings / norms[:, None], bounds / norms
        weights = np.zeros(draws.shape[1])
        for index, (step, (offset, slopes, deviation)) in enumerate(
            zip(self._steps, self._look_ahead(loadings, bounds), strict=True)
        ):
            rows, earlier, below = slice(step.start, step.end), draws[:index], step.middle - step.start
            mean = offset - _times(slopes[None], earlier)[0]
            limits = (bounds[rows] - _times(loadings[rows, :index], earlier)) / loadings[rows, index]
            upper = (limits[below:].min(axis=0) - mean) / deviation if step.end > step.middle else None
            standard, log = truncated_normal((limits[:below].max(axis=0) - mean) / deviation, upper, uniform[index])
            draws[index] = mean + deviation * standard
            weights += log + np.log(deviation) + (standard * standard - draws[index] ** 2) / 2
        return weights

    def _look_ahead(self, loadings: Array, bounds: Array) -> list[tuple[Array, Array, Array]]:
        """For each variable the normal `N(offset - slopes @ earlier, deviation²)` that the later sites imply."""
        size = len(self._steps)
        precision = np.eye(size)[:, :, None] * np.ones(loadings.shape[2])
        pulls = self._pull[:, None] + self._precision[:, None] * bounds
        linear = np.zeros((size, max(pulls.shape[1], loadings.shape[2])))
        ahead = []
        for index in reversed(range(size)):
            own = precision[index, index]
            ahead.append((linear[index] / own, precision[index, :index] / own, 1 / np.sqrt(own)))
            rows = slice(self._steps[index].start, self._steps[index].end)
            part = loadings[rows, : index + 1]
            precision = precision + np.einsum("r,rib,rjb->ijb", self._precision[rows], part, part)
            linear = linear + _times(part.transpose(1, 0, 2), pulls[rows])
            gain = precision[:index, index] / precision[index, index]
            linear = linear[:index] - gain * linear[index]
            precision = precision[:index, :index] - gain[:, None] * precision[index, :index]
        return ahead[::-1]


def _batch_last(matrices: Array) -> Array:
    return np.ascontiguousarray(matrices.transpose(1, 2, 0))


def _times(matrices: Array, vectors: Array) -> Array:
    """Matrix times vector along a last, batch axis, on which one matrix may be shared."""
    if matrices.shape[2] == 1:
        return np.asarray(np.dot(matrices[:, :, 0], vectors))
    return np.asarray(np.einsum("ijb,jb->ib", matrices, vectors))


def _pivots(rows: Array, urgency: Array, first: int) -> list[int]:
    """Independent rows that span all: from the `first` rows the most urgent each time, then any others."""
    norms = row_norms(rows)
    residual = rows / np.where(norms > 0, norms, 1)[:, None]
    chosen: list[int] = []
    for _ in range(min(rows.shape)):
        left = (residual * residual).sum(axis=1)
        open_rows = left > 1e-18
        if open_rows[:first].any():
            # Rows near the span so far come first, so that dependent rows take effect early; but not too near.
            score = (np.sqrt(left) / (left + 0.02) * open_rows)[:first] * urgency
        elif open_rows.any():
            score = left
        else:
            break
        chosen.append(int(score.astype(np.float32).argmax()))  # in single precision, rounding breaks no tie
        direction = residual[chosen[-1]] / math.sqrt(left[chosen[-1]])
        residual = residual - np.outer(residual @ direction, direction)
    return chosen


def _coordinates(rows: Array, basis: Array) -> Array:
    """The rows as combinations of the basis, with exact zeros where only rounding is left."""
    norms = row_norms(basis)
    found = np.linalg.lstsq((basis / norms[:, None]).T, rows.T)[0].T
    found[np.abs(found) < 1e-11 * row_norms(rows)[:, None]] = 0
    coordinates: Array = found / norms
    return coordinates


def _steps(coordinates: Array) -> tuple[Array, list[_Step]]:
    """An order of the inequalities by the last variable that each involves, and where each variable's stand."""
    if not len(coordinates):
        return np.zeros(0, dtype=int), []
    last = coordinates.shape[1] - 1 - (coordinates[:, ::-1] != 0).argmax(axis=1)
    keys = 2 * last + (coordinates[np.arange(len(last)), last] < 0)
    order = keys.argsort(kind="stable")
    edges = np.searchsorted(keys[order], np.arange(2 * last.max() + 3)).tolist()
    return order, [_Step(*edges[index : index + 3]) for index in range(0, len(edges) - 1, 2)]
