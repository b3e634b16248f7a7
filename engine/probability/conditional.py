"""Draws of Σ first, and then of the constrained contrasts given it. Best for a few constraints on a small sample."""

import numpy as np

from oddsmith.engine.arrays import Array, cholesky
from oddsmith.engine.probability.draws import coordinates, pivots, steps
from oddsmith.engine.probability.families import MatrixT, Shrunk
from oddsmith.engine.probability.focus import focus
from oddsmith.engine.probability.mixing import wishart_mixture
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.univariate import LOG_2PI, truncated_normal


class ConditionalDraws:
    def __init__(self, family: MatrixT, region: Region, watched: Array) -> None:
        self._family, self._centre = family, focus(family, region).sigma
        rows, count = np.concatenate([region.rows, watched]), region.equalities
        units = family.given(self._centre[None]).deviation[0]
        self._basis = rows[pivots(rows * units)]  # in their order, so the equalities come first
        rows = coordinates(rows * units, self._basis * units) if len(rows) else np.zeros((0, 0))
        order, self._steps = steps(rows[count : len(region)], len(self._basis))
        self._rows, self._values = rows[count:][order], region.values[count:][order]
        self._fixed, self._watched = region.values[:count], rows[len(region) :]
        self._mixing = family.columns * (family.columns + 1) // 2
        self.dimensions = self._mixing + len(self._basis)
        self.cost = 2 * self.dimensions + family.mean.size**2 / (3 if isinstance(family, Shrunk) else 15)

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        normals = wishart_mixture(self._family, self._centre, uniform[: self._mixing]).onto(self._basis)
        factor, weights = np.ascontiguousarray(cholesky(normals.covariance).transpose(1, 2, 0)), normals.log_weight
        values = normals.mean.T + np.zeros(uniform.shape[1])  # the means given the draws so far
        for index, step in enumerate(self._steps):
            deviation = factor[index, index]
            if index < len(self._fixed):
                draws = (self._fixed[index] - values[index]) / deviation
                logs = -(draws * draws + LOG_2PI) / 2 - np.log(deviation)
            else:
                own = self._rows[step.start : step.end, : index + 1]
                limits = (self._values[step.start : step.end, None] - own @ values[: index + 1]) / own[:, index:]
                draws, logs = truncated_normal(*step.bounds(limits / deviation), uniform[self._mixing + index])
            values[index:] += factor[index:, index] * draws
            weights = weights + logs
        return weights, self._watched @ values
