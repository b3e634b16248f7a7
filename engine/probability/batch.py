"""Masses of one region under thousands of Students at once, to the few percent that a simulation needs."""

import math
from dataclasses import dataclass

import numpy as np

from oddsmith.engine.arrays import Array, cholesky
from oddsmith.engine.probability import points
from oddsmith.engine.probability.draws import coordinates, gamma_draws, pivots, steps
from oddsmith.engine.probability.families import condition
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.univariate import log_between, log_density, truncated_normal

_CACHED = 16_384  # draws in one pass


@dataclass(frozen=True)
class Students:
    """Each has a row of `mean` and a `scale` matrix. With infinite `df` they are normal."""

    mean: Array
    scale: Array
    df: float

    def log_mass(self, region: Region, rng: np.random.Generator) -> Array:
        if count := region.equalities:
            mean, scale, distance, log_root = condition(self.mean, self.scale, region)
            if math.isfinite(self.df):
                scale = scale * ((self.df + distance) / (self.df + count))[:, None, None]
            rest = Students(mean, scale, self.df + count).log_mass(region.inequalities, rng)
            return np.asarray(log_density(distance, self.df, count) - log_root + rest)
        if not len(region):
            return np.zeros(len(self.mean))
        basis = region.rows[pivots(region.rows)]
        factors, bounds = cholesky(basis @ self.scale @ basis.T), region.values - self.mean @ region.rows.T
        rows = coordinates(region.rows, basis)
        if len(basis) == 1:
            limits = bounds / rows.T / factors[:, 0]
            lower = limits[:, rows[:, 0] > 0].max(axis=1, initial=-np.inf)
            return log_between(lower, limits[:, rows[:, 0] < 0].min(axis=1, initial=np.inf), self.df)
        count = min(8 << len(basis), 128) * (2 if len(rows) > len(basis) else 1)
        shapes = factors / factors[:, :1, :1]
        if not bounds.any() and np.allclose(shapes, shapes[0], rtol=1e-9, atol=1e-12):  # as priors mostly are
            return np.full(len(bounds), _separated(rows, factors[:1], bounds[:1], math.inf, 8 * points.TABLE, rng)[0])
        parts = [slice(start, start + _CACHED // count) for start in range(0, len(bounds), _CACHED // count)]
        return np.concatenate([_separated(rows, factors[own], bounds[own], self.df, count, rng) for own in parts])


@dataclass(frozen=True)
class Mixtures:
    """Each study has a member in each of the `parts`. The `log_weights` are (parts, studies), and add up to 1."""

    parts: list[Students]
    log_weights: Array

    def log_mass(self, region: Region, rng: np.random.Generator) -> Array:
        return np.asarray(np.logaddexp.reduce(self.log_weights + [part.log_mass(region, rng) for part in self.parts]))


def log_outside(batch: Students | Mixtures, region: Region, rng: np.random.Generator) -> Array:
    """Of a region without equalities."""
    return np.asarray(np.logaddexp.reduce([batch.log_mass(part, rng) for part in region.first_failures()]))


def _separated(rows: Array, factors: Array, bounds: Array, df: float, count: int, rng: np.random.Generator) -> Array:
    """Genz's separation of variables for `rows @ factor @ z > bounds`. Each Student shifts the points at random."""
    size, studies = rows.shape[1], len(bounds)
    base = points.uniforms(size + 1, 0, min(count, points.TABLE), 0)[:, None, :count]
    uniform = ((base + rng.random((size + 1, studies, 1))) % 1).clip(1e-12, 1 - 1e-12)
    weights, ratios = np.zeros((studies, count)), np.ones((studies, count))
    if math.isfinite(df):
        # A region far out is reached through a large variance, so the draws of it lean that way.
        far = (bounds / np.linalg.norm(rows @ factors, axis=2)).max(axis=1).clip(0)[:, None]
        gamma, weights = gamma_draws(df / 2, uniform[0])
        lean = df / (df + far**2)
        weights, ratios = weights + df / 2 * np.log(lean) + (1 - lean) * gamma, np.sqrt(2 * lean * gamma / df)
    order, found = steps(rows, size)
    loadings, bounds, draws = (rows[order] @ factors), bounds[:, order], np.zeros((studies, size, count))
    for index, step in enumerate(found):
        own = loadings[:, step.start : step.end]
        slack = bounds[:, step.start : step.end, None] * ratios[:, None] - own[:, :, :index] @ draws[:, :index]
        limits = (slack / own[:, :, index, None]).swapaxes(0, 1)
        draws[:, index], logs = truncated_normal(*step.bounds(limits), uniform[index + 1])
        weights += logs
    top = np.maximum(weights.max(axis=1), -1e300)
    return np.asarray(top + np.log(np.maximum(np.exp(weights - top[:, None]).mean(axis=1), 1e-300)))
