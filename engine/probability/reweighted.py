"""Draws from a concentrated family: those of a Student that resembles it inside the region, reweighted."""

from dataclasses import replace

import numpy as np

from oddsmith.engine.arrays import Array, cholesky
from oddsmith.engine.probability.families import MatrixT, student
from oddsmith.engine.probability.focus import focus
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.sequential import SequentialDraws
from oddsmith.engine.probability.univariate import log_density


class ReweightedDraws:
    """Far from its centre a matrix t widens on both of its sides. A `stretched` Student allows for the second."""

    def __init__(
        self, family: MatrixT, region: Region, watched: Array, stretched: bool = False, in_order: bool = False
    ) -> None:
        found = focus(family, region)
        normal = family.given(found.sigma[None])
        mean, covariance = normal.mean[0], normal.covariance[0] * normal.spread[0] ** 2
        squared, marginal = found.distance + float(found.mode @ found.mode), family.df - family.columns + 1
        self.is_far = squared > marginal / 10
        if stretched:
            mode = found.origin + found.loading @ found.mode
            slope = np.linalg.solve(covariance, mode - mean)
            wider = replace(family, shape=family.transposed().scatter_at(mode.reshape(family.mean.shape).T))
            covariance = wider.given(found.sigma[None]).covariance[0]
            mean, squared = mode - covariance @ slope, float(slope @ covariance @ slope)
            marginal += squared
        # A Student widens with the distance from its centre. This one has the normal's width at the constrained mode.
        own = max(marginal - squared, marginal / 20)
        self._family, self._mean, self._watched, self._df = family, mean[:, None], watched, own + squared
        scale = covariance * own / self._df
        self._whitener = np.linalg.inv(cholesky(scale))
        self._draws = SequentialDraws(student(mean, scale, self._df), region, np.eye(len(mean)), in_order)
        self.dimensions = self._draws.dimensions
        self.cost = self._draws.cost + len(mean) * (1 + family.columns) / 20

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        weights, theta = self._draws.draw(uniform)
        standard = self._whitener @ (theta - self._mean)
        proposal = log_density((standard * standard).sum(axis=0), self._df, len(theta))
        weights += self._family.log_density(theta) - proposal - np.log(self._whitener.diagonal()).sum()
        return weights, self._watched @ theta
