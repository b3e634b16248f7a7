"""Masses under a product of factors. Orders and equalities are integrated; other regions are sampled."""

import math
from collections.abc import Sequence
from functools import cached_property

import numpy as np

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.probability import points, proposals, tabled, unions
from oddsmith.engine.probability.fitted import Flat
from oddsmith.engine.probability.masses import TARGET, Estimator, Known, Mass, Partition, settle
from oddsmith.engine.probability.products import Product
from oddsmith.engine.probability.region import Region, cover_everything
from oddsmith.engine.probability.sampler import Sampler
from oddsmith.engine.probability.tabled import Tabled

_NOTHING = Mass(-1e200)
_SEEDS = 100_000  # in one stream


class ProductDistribution:
    """The distribution of `θ = mapping @ x`, where x follows the family."""

    def __init__(self, family: Product, stream: int, mapping: Array) -> None:
        self.family, self.mapping, self._seed = family, mapping, stream * _SEEDS
        self._estimators: dict[object, Estimator] = {}
        self._tables: dict[bytes, Array] = {}

    def _mapped(self, region: Region) -> Region:
        return region.on(region.rows @ self.mapping)

    def is_empty(self, region: Region) -> bool:
        return Flat(self.family.support, self._mapped(region)).is_empty

    def estimator(self, region: Region, seed: int = 0) -> Estimator:
        if region.key not in self._estimators:
            self._estimators[region.key] = self._estimator(region, seed)
        return self._estimators[region.key]

    def _estimator(self, region: Region, seed: int) -> Estimator:
        if self.is_empty(region):
            return Known(_NOTHING)
        # A bound that the support implies, such as 0 < p, would keep the rest from being seen as an order.
        equalities, bounds = region.plane, region.inequalities
        if len(self.family.support) and bounds.values.any():
            region = equalities & bounds.take(
                [row for row in range(len(bounds)) if not self.is_empty(equalities & bounds.failure(row))]
            )
        if not len(region):
            return Known(Mass(0.0))
        family, there = self.family.reduced(self._mapped(region))
        exact = family.exact_mass(there)
        return Known(exact) if exact else Sampler(family, there, self._seed + seed)

    def sampler(self, region: Region, avoided: Sequence[Region], seed: int) -> Sampler:
        return Sampler(self.family, self._mapped(region), self._seed + seed, list(map(self._mapped, avoided)))

    def log_failures(self, region: Region) -> Array:
        return np.array([self.estimator(region.failure(row)).mass.log for row in range(len(region))])

    def mass(self, region: Region, target: float = TARGET) -> Mass:
        return settle(self.estimator(region), target)

    def partition(self, regions: Sequence[Region], target: float = TARGET) -> Partition:
        if len(regions) > 1 and cover_everything(regions, is_empty=self.is_empty):
            return Partition(Mass(0.0), Mass(-math.inf))
        return unions.partition(self, list({region.key: region for region in regions}.values()), target)

    def log_densities(self, rows: Array, values: Array) -> Array:
        return np.array([self.mass(Region(rows[[row]], values[[row]], 1), 10 * TARGET).log for row in range(len(rows))])

    @cached_property
    def _draws(self) -> tuple[Array, Array]:
        size = len(self.family.shapes)
        uniform = np.hstack(
            [points.uniforms(size, start, points.TABLE, self._seed) for start in range(0, 4096, points.TABLE)]
        )
        draws, logs = self.family.random(uniform)
        return np.exp(logs - log_sum(logs)), draws

    def _table(self, row: Array) -> Array:
        if np.count_nonzero(row) != 1:
            return tabled.of_draws(row @ self._draws[1], self._draws[0])
        index = int(np.abs(row).argmax())
        return np.asarray(np.sort(row[index] * self.family.quantiles(index, tabled.PROBABILITIES)))

    def marginals(self, rows: Array) -> Tabled:
        rows = rows @ self.mapping
        for row in rows:
            if row.tobytes() not in self._tables:
                self._tables[row.tobytes()] = self._table(row)
        return Tabled(np.array([self._tables[row.tobytes()] for row in rows]), rows @ self.family.moments[0])

    def draws(self, region: Region, rows: Array) -> tuple[Array, Array]:
        if not len(region):
            return self._draws[0], rows @ self.mapping @ self._draws[1]
        return proposals.weighted_draws(self.family, self._mapped(region), rows @ self.mapping, self._seed)
