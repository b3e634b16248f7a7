"""Where in a region its mass lies: the constrained mode, and a Gaussian picture of each inequality."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array, cholesky, row_norms
from oddsmith.engine.probability.families import MatrixT
from oddsmith.engine.probability.region import Region, nearest_multipliers

_SHARPEST = 1e6  # a site's largest precision; beyond it the cavities lose their digits


@dataclass(frozen=True)
class Focus:
    """A region given one Σ, as `rows @ z > bounds` with unit rows and standard normal z; θ = origin + loading @ z.

    `distance` is the equalities' squared distance from the mean.
    """

    sigma: Array
    origin: Array
    loading: Array
    rows: Array
    bounds: Array
    multipliers: Array
    distance: float

    @property
    def mode(self) -> Array:
        mode: Array = self.multipliers @ self.rows
        return mode

    def widened(self, df: float, equalities: int) -> "Focus":
        """For a Student's scale given the equalities, which grows with their distance."""
        factor = 1.0 if math.isinf(df) else math.sqrt((df + self.distance) / (df + equalities))
        return replace(
            self, loading=self.loading * factor, bounds=self.bounds / factor, multipliers=self.multipliers / factor
        )

    def reach(self, rows: Array) -> Array:
        """The scale against which a contrast's loadings count as rounding."""
        return np.asarray(np.abs(rows) @ row_norms(self.loading))


def focus(family: MatrixT, region: Region) -> Focus:
    """The region at the Σ that suits its constrained mode. Far in a tail, that is much wider than the typical Σ."""
    found = focus_at(family, region, family.typical)
    if math.isinf(family.df):
        return found
    for _ in range(30):
        scatter = family.scatter_at(found.origin + found.loading @ found.mode)
        sigma = scatter / (family.df + region.equalities / family.columns)
        change = np.abs(np.linalg.solve(found.sigma, sigma) - np.eye(len(sigma))).max()
        if change < 0.2 / math.sqrt(family.df):
            break
        found = focus_at(family, region, sigma)
    return found


def focus_at(family: MatrixT, region: Region, sigma: Array) -> Focus:
    normal, count = family.given(sigma[None]), region.equalities
    origin, loading = normal.mean[0], normal.spread[0] * cholesky(normal.covariance[0])
    distance = 0.0
    if count:
        rotation, triangle = np.linalg.qr((region.rows[:count] @ loading).T, mode="complete")
        fixed = np.linalg.solve(triangle[:count].T, region.values[:count] - region.rows[:count] @ origin)
        origin, loading = origin + loading @ rotation[:, :count] @ fixed, loading @ rotation[:, count:]
        distance = float(fixed @ fixed)
    rows = region.rows[count:] @ loading
    norms = row_norms(rows)
    rows, bounds = rows / norms[:, None], (region.values[count:] - region.rows[count:] @ origin) / norms
    return Focus(sigma, origin, loading, rows, bounds, nearest_multipliers(rows, bounds), distance)


@dataclass(frozen=True)
class Sites:
    """Each inequality as a factor `exp(pull · s - precision · s²/2)` in its slack s, and the moments of z then."""

    precision: Array
    pull: Array
    slack: Array
    mean: Array
    covariance: Array


def fit_sites(rows: Array, bounds: Array, multipliers: Array) -> Sites:
    """Expectation propagation (Minka 2001), all sites at once. It only guides the sampler, so roughly will do."""
    precision = np.minimum(multipliers**2, _SHARPEST)
    pull = multipliers + precision / (multipliers + 1)
    identity, rate, last = np.eye(rows.shape[1]), 0.9, math.inf
    for _ in range(80):
        covariance = np.linalg.inv(identity + (rows.T * precision) @ rows)
        mean = covariance @ ((pull + precision * bounds) @ rows)
        variance, slack = (rows @ covariance * rows).sum(axis=1), rows @ mean - bounds
        cavity = np.maximum(1 / variance - precision, 1e-3)
        root = np.sqrt(cavity)
        cut = (pull - slack / variance) / root
        excess = np.where(cut < 300, math.sqrt(2 / math.pi) / special.erfcx(cut / math.sqrt(2)) - cut, 0)
        excess += (cut >= 300) / np.maximum(cut, 300)
        narrowing = np.where(cut < 30, 1 - (excess + cut) * excess, excess**2)
        wanted = np.clip(cavity / narrowing - cavity, 0, _SHARPEST)
        change = float((np.abs(excess / root - slack) / np.sqrt(variance)).max(initial=0))
        if change < 0.03:
            break
        rate, last = (max(rate * 0.6, 0.1) if change > 0.95 * last else rate), change
        pull = pull + rate * (excess / root * (cavity + wanted) + cut * root - pull)
        precision = precision + rate * (wanted - precision)
    return Sites(precision, pull, slack, mean, covariance)
