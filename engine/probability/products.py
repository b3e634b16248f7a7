"""Densities that are products of one factor for each variable: Dirichlet rows, and the logs of gammas."""

import math
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.bumps import Bumps
from oddsmith.engine.probability.contour import contrast_mass
from oddsmith.engine.probability.draws import gamma_draws
from oddsmith.engine.probability.masses import Mass
from oddsmith.engine.probability.region import Region


def _gammas(shapes: Array, uniform: Array) -> tuple[Array, Array]:
    draws, logs = zip(*map(gamma_draws, shapes.tolist(), uniform), strict=True)
    return np.array(draws), np.sum(logs, axis=0)


@dataclass(frozen=True)
class LogGammas:
    shapes: Array
    rates: Array
    is_student = False

    @property
    def support(self) -> Region:
        return Region.everything(len(self.shapes))

    @property
    def moments(self) -> tuple[Array, Array]:
        return special.digamma(self.shapes) - np.log(self.rates), special.polygamma(1, self.shapes)

    def log_factors(self, theta: Array) -> Array:
        norms = special.gammaln(self.shapes) - self.shapes * np.log(self.rates)
        return np.asarray(
            self.shapes[:, None] * theta - self.rates[:, None] * np.exp(theta.clip(max=300)) - norms[:, None]
        )

    def quantiles(self, index: int, probabilities: Array) -> Array:
        return np.asarray(np.log(special.gammaincinv(self.shapes[index], probabilities) / self.rates[index]))

    def random(self, uniform: Array) -> tuple[Array, Array]:
        """Draws and their log weights."""
        draws, logs = _gammas(self.shapes, uniform)
        return np.log(draws / self.rates[:, None]), logs

    def reduced(self, region: Region) -> tuple["LogGammas", Region]:
        used = region.rows.any(axis=0)
        return LogGammas(self.shapes[used], self.rates[used]), region.on(region.rows[:, used])

    def exact_mass(self, region: Region) -> Mass | None:
        if found := Bumps("log gamma", self.shapes, self.rates).mass(region):
            return found
        weights, value = region.rows[0], float(region.values[0] + region.rows[0] @ np.log(self.rates))
        return contrast_mass(self.shapes, weights, value, bool(region.equalities)) if len(region) == 1 else None


@dataclass(frozen=True)
class Dirichlets:
    """The cells of each of the `groups` are a Dirichlet of their own. No shape is below 1."""

    shapes: Array
    groups: Array
    is_student = False

    @property
    def _members(self) -> Array:
        return np.asarray(np.unique(self.groups)[:, None] == self.groups, dtype=float)

    @property
    def _totals(self) -> Array:
        return np.asarray(self._members @ self.shapes @ self._members)

    @property
    def support(self) -> Region:
        members, size = self._members, len(self.shapes)
        return Region(
            np.vstack([members, np.eye(size)]), np.append(np.ones(len(members)), np.zeros(size)), len(members)
        )

    @property
    def moments(self) -> tuple[Array, Array]:
        means = self.shapes / self._totals
        return means, means / self._totals

    def log_factors(self, theta: Array) -> Array:
        shares = special.gammaln(self._totals) / (self._members.sum(axis=1) @ self._members) - special.gammaln(
            self.shapes
        )
        return np.asarray((self.shapes[:, None] - 1) * np.log(np.maximum(theta, 1e-300)) + shares[:, None])

    def quantiles(self, index: int, probabilities: Array) -> Array:
        return np.asarray(
            special.betaincinv(self.shapes[index], self._totals[index] - self.shapes[index], probabilities)
        )

    def random(self, uniform: Array) -> tuple[Array, Array]:
        draws, logs = _gammas(self.shapes, uniform)
        return draws / (self._members.T @ (self._members @ draws)), logs

    def reduced(self, region: Region) -> tuple["Dirichlets", Region]:
        """Cells that the constraints treat alike add up to one cell, and a group of one cell drops out."""
        keys, first, merged = np.unique(
            np.vstack([self.groups, region.rows]).T + 0.0, axis=0, return_index=True, return_inverse=True
        )
        order = first.argsort()
        shapes, groups, rows = np.bincount(merged.ravel(), self.shapes)[order], keys[order, 0], keys[order, 1:].T
        alone = (groups == groups[:, None]).sum(axis=1) == 1
        return Dirichlets(shapes[~alone], groups[~alone]), Region(
            rows[:, ~alone], region.values - rows[:, alone].sum(axis=1), region.equalities
        )

    def exact_mass(self, region: Region) -> Mass | None:
        members = self._members
        if (members.sum(axis=1) == 2).all():
            first, second = np.nonzero(members)[1].reshape(-1, 2).T
            # Of a group's two cells, the one that makes the constraints orders is the one with the larger weights.
            swap = np.abs(region.rows[:, second]).sum(axis=0) > np.abs(region.rows[:, first]).sum(axis=0)
            first, second = np.where(swap, second, first), np.where(swap, first, second)
            rows, values = (
                region.rows[:, first] - region.rows[:, second],
                region.values - region.rows[:, second].sum(axis=1),
            )
            return Bumps("beta", self.shapes[first], self.shapes[second]).mass(
                replace(region, rows=rows, values=values)
            )
        if len(members) > 1:
            return None
        # The cells are independent gammas over their sum, which does not depend on them.
        rows, total = region.rows - region.values[:, None], float(self.shapes.sum())
        found = Bumps("gamma", self.shapes, np.ones(len(self.shapes))).mass(
            Region(rows * (np.abs(rows) > 1e-13), np.zeros(len(rows)), region.equalities)
        )
        return found and found * Mass(math.lgamma(total) - math.lgamma(total - region.equalities))


Product = LogGammas | Dirichlets
