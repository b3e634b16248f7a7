"""Draws from a Student inside any region, one variable at a time.

This is Genz's separation of variables: each variable is drawn between the bounds that the earlier ones leave it.
Each draw also looks ahead to the constraints still to come, through their Gaussian sites. That keeps the weights
even far into the tails, and where there are more constraints than dimensions.
"""

import math

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.draws import gamma_draws, last_variables, pivots, steps
from oddsmith.engine.probability.families import MatrixT
from oddsmith.engine.probability.focus import Focus, Sites, fit_sites, focus_at
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.univariate import truncated_normal


class SequentialDraws:
    """With z standard normal and r² a chi-square over its df, the inequalities read `loadings @ z > r · bounds`.

    The tightest inequalities come first, unless they are taken `in_order`, which suits long chains.
    """

    def __init__(self, family: MatrixT, region: Region, watched: Array, in_order: bool = False) -> None:
        self._log_density = 0.0
        df = family.df
        found = focus_at(family, region, family.typical)
        if region.equalities:
            self._log_density = family.conditioned(region)[1]
            found, df = found.widened(df, region.equalities), df + region.equalities
        self._df = df
        squared = float(found.mode @ found.mode)
        ratio = 1.0 if math.isinf(df) else math.sqrt(df / (df + squared))  # r at the constrained mode
        sites = fit_sites(found.rows, found.bounds * ratio, found.multipliers * ratio)
        if math.isfinite(df):
            spread = df + float(sites.mean @ sites.mean) / ratio**2 + np.trace(sites.covariance) / ratio**2
            self._precision_ratio = (df + len(sites.mean)) / spread
        self._arrange(found, sites, watched, in_order)
        self.dimensions = self._watched.shape[1] + math.isfinite(df)
        self.cost = self.dimensions + (len(found.rows) + len(watched)) / 10 + 1

    def _arrange(self, found: Focus, sites: Sites, watched: Array, in_order: bool) -> None:
        """Order the variables, and rotate z so that each inequality involves only its own and earlier ones."""
        count, seen = len(found.rows), watched @ found.loading
        rows = np.concatenate([found.rows, seen * (np.abs(seen) > 1e-12 * found.reach(watched)[:, None])])
        basis = rows[pivots(rows, None if in_order else sites.precision + 1e-9 / (1 + np.abs(sites.slack)))]
        rotation, triangle = np.linalg.qr(basis.T)
        rotation = rotation * np.sign(triangle.diagonal())
        loadings = found.rows @ rotation
        loadings[np.abs(loadings) < 1e-10] = 0
        order, self._steps = steps(loadings, int(last_variables(loadings).max(initial=-1)) + 1)
        self._watched, self._origin = seen @ rotation, (watched @ found.origin)[:, None]
        # With a site's full curvature the weights get heavy tails, and dependent rows count their evidence twice.
        temper = 0.85 if count == len(self._steps) else 0.45
        pulls = sites.pull - (1 - temper) * sites.precision * sites.slack
        # As functions of (1, r, z), the inequalities are slacks that must be positive.
        slacks = np.concatenate([np.zeros((count, 1)), -found.bounds[:, None], loadings], axis=1)[order]
        self._look_ahead(slacks, temper * sites.precision[order], pulls[order])

    def _look_ahead(self, slacks: Array, precisions: Array, pulls: Array) -> None:
        """For each variable the normal that the later sites imply, and its bounds in that normal's units.

        Both are linear in 1, r and the earlier variables: the mean is the first row of a matrix, the bounds follow.
        """
        size = 2 + len(self._steps)
        energy = np.diag([0.0, 0.0] + [1.0] * len(self._steps))  # the log density is -x' energy x / 2
        self._matrices: list[Array] = []
        self._deviations: list[float] = []
        for index, step in zip(range(size - 1, 1, -1), reversed(self._steps), strict=True):
            own = slacks[step.start : step.end, : index + 1]
            deviation, mean = 1 / math.sqrt(energy[index, index]), energy[index, :index] / -energy[index, index]
            limits = (own[:, :index] / -own[:, index:] - mean) / deviation
            self._matrices.insert(0, np.concatenate([mean[None], limits]))
            self._deviations.insert(0, deviation)
            energy = energy + own.T * precisions[step.start : step.end] @ own
            energy[:, 0] -= pulls[step.start : step.end] @ own
            energy = energy[:index, :index] - energy[:index, index, None] * (
                energy[index, :index] / energy[index, index]
            )

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        values = np.ones((2 + self._watched.shape[1], uniform.shape[1]))
        weights = np.full(uniform.shape[1], self._log_density + math.log(math.prod(self._deviations)))
        if math.isfinite(self._df):
            values[1], logs = self._ratios(uniform[0])
            weights, uniform = weights + logs, uniform[1:]
        for index, (step, matrix, deviation) in enumerate(
            zip(self._steps, self._matrices, self._deviations, strict=True), 2
        ):
            limits = matrix @ values[:index]
            standard, logs = truncated_normal(*step.bounds(limits[1:]), uniform[index - 2])
            values[index] = draws = limits[0] + deviation * standard
            weights += logs + (standard - draws) * (standard + draws) / 2
        values[2 + len(self._steps) :] = special.ndtri(uniform[len(self._steps) :])
        return weights, self._origin + self._watched @ values[2:] / values[1]

    def _ratios(self, uniform: Array) -> tuple[Array, Array]:
        """Draws of r from a somewhat wider gamma around where the region's mass is, and their log weights."""
        half = self._df / 2
        shape = max(0.85 * half, min(half, 2))
        gamma, logs = gamma_draws(shape, uniform)
        factor = self._precision_ratio * half / shape  # from the proposal's gamma variable to the true one
        logs += (half - shape) * np.log(gamma) - (factor - 1) * gamma
        logs += half * math.log(factor) + math.lgamma(shape) - math.lgamma(half)
        return np.sqrt(gamma * (factor / half)), logs
