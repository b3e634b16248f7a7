"""Draws from a product of factors inside any region: those of a Student that is fitted to it there, reweighted."""

import math

import numpy as np
from scipy.linalg import null_space

from oddsmith.engine.arrays import Array, cholesky, row_norms
from oddsmith.engine.probability.families import student
from oddsmith.engine.probability.points import uniforms
from oddsmith.engine.probability.products import Product
from oddsmith.engine.probability.region import Region, nearest_multipliers
from oddsmith.engine.probability.sequential import SequentialDraws
from oddsmith.engine.probability.univariate import log_density

_FIT_SEED = 1 << 41


class Flat:
    """A region within a support, without its equalities: θ = origin + basis @ φ, and φ lies in `bounds`."""

    def __init__(self, support: Region, region: Region) -> None:
        rows, values = (
            np.concatenate([getattr(own, name)[: own.equalities] for own in (support, region)])
            for name in ("rows", "values")
        )
        self.origin = np.linalg.lstsq(rows, values)[0] if len(rows) else np.zeros(rows.shape[1])
        self.basis = null_space(rows) if len(rows) else np.eye(rows.shape[1])
        self.log_jacobian = -float(np.linalg.slogdet(rows @ rows.T)[1]) / 2
        limits = support.inequalities & region.inequalities
        rows, values = limits.rows @ self.basis, limits.values - limits.rows @ self.origin
        varying = row_norms(rows) > 1e-11 * row_norms(limits.rows)
        self.bounds = Region((rows * (np.abs(rows) > 1e-13))[varying], values[varying])
        self.is_empty = bool((values[~varying] > -1e-13).any()) or (len(self.bounds) > 1 and self.bounds.is_empty())


class FittedDraws:
    def __init__(self, family: Product, region: Region, watched: Array) -> None:
        self._family, self._watched, self._flat = family, watched, Flat(family.support, region)
        size = self._flat.basis.shape[1]
        self.dimensions, self.cost = size + 1, 2.0 * len(family.shapes) + len(region) / 10
        if self._flat.is_empty or not size:
            return
        self._bounds = (
            self._flat.bounds.take(self._flat.bounds.essential()) if len(self._flat.bounds) > 1 else self._flat.bounds
        )
        self._mean, covariance = self._fit()
        # A Student widens with the distance from its centre. This one has the normal's width at the constrained mode.
        rows = self._bounds.rows @ cholesky(covariance)
        mode = nearest_multipliers(rows, self._bounds.values - self._bounds.rows @ self._mean) @ rows
        wanted = 3 + 2 * size + min(float(family.shapes.min()), 60) if not len(family.support) else 10 + 4 * size
        own = max(wanted - float(mode @ mode), wanted / 4)
        self._df, scale = own + float(mode @ mode), covariance * own / (own + float(mode @ mode))
        self._whitener = np.linalg.inv(cholesky(scale))
        self._draws = SequentialDraws(student(self._mean, scale, self._df), self._bounds, np.eye(size))

    def _fit(self) -> tuple[Array, Array]:
        """A normal whose log density is, for each factor, the best parabola over the normal's own draws."""
        flat, (means, variances) = self._flat, self._family.moments
        precisions, pulls = 1 / variances, means / variances
        for _ in range(40):
            covariance = np.linalg.inv(flat.basis.T * precisions @ flat.basis)
            mean = covariance @ flat.basis.T @ (pulls - precisions * flat.origin)
            draws = SequentialDraws(student(mean, covariance), self._bounds, np.eye(len(mean)))
            logs, free = draws.draw(uniforms(draws.dimensions, 0, 32, _FIT_SEED))
            theta, weights = flat.origin[:, None] + flat.basis @ free, np.exp(logs - logs.max())
            weights = np.sqrt(weights) / np.sqrt(weights).sum()
            middle = theta @ weights
            spread = np.sqrt((theta - middle[:, None]) ** 2 @ weights)
            moves = row_norms(flat.basis) > 1e-9
            spread = np.where(moves, spread, 1)
            powers = ((theta - middle[:, None]) / spread[:, None])[:, None] ** np.arange(3)[:, None]
            values = self._family.log_factors(theta)[:, :, None]
            _, slope, curve = np.linalg.solve(
                powers * weights @ powers.mT + 1e-12 * np.eye(3), powers * weights @ (values - values[:, :1])
            )[:, :, 0].T
            wanted = np.where(moves, np.maximum(-2 * curve, 0.02) / spread**2, precisions)
            pulled = np.where(moves, slope / spread + wanted * middle, pulls)
            # What the equalities hold still, or a bound holds back, does not count as a change.
            change = np.abs(
                flat.basis
                @ np.linalg.lstsq(
                    flat.basis * spread[:, None] ** -1, (pulled - pulls - (wanted - precisions) * middle) * spread
                )[0]
                / spread
            )
            if max(change.max(), np.abs((wanted - precisions) * spread**2).max()) < 0.05:
                break
            precisions, pulls = precisions + 0.85 * (wanted - precisions), pulls + 0.85 * (pulled - pulls)
        return mean, (covariance + covariance.T) / 2

    def draw(self, uniform: Array) -> tuple[Array, Array]:
        flat, count = self._flat, uniform.shape[1]
        weights, free = np.full(count, -math.inf if flat.is_empty else 0.0), np.zeros((flat.basis.shape[1], count))
        if len(free) and not flat.is_empty:
            weights, free = self._draws.draw(uniform)
            standard = self._whitener @ (free - self._mean[:, None])
            weights -= (
                log_density((standard**2).sum(axis=0), self._df, len(free)) + np.log(self._whitener.diagonal()).sum()
            )
        theta = flat.origin[:, None] + flat.basis @ free
        return weights + flat.log_jacobian + self._family.log_factors(theta).sum(axis=0), self._watched @ theta
