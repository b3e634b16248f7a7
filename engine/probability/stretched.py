"""A distribution that is known on another scale, such as that of correlations in Fisher's z.

A rising function keeps orders and single bounds, but no other constraint.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability import tabled
from oddsmith.engine.probability.distribution import Posterior
from oddsmith.engine.probability.masses import TARGET, Mass, Partition
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.tabled import Tabled


@dataclass(frozen=True)
class Stretched:
    """`inner` is the distribution of `stretch(θ)`. Densities stay on its scale, and estimates are medians."""

    inner: Posterior
    stretch: Callable[[Array], Array]
    natural: Callable[[Array], Array]
    size: int

    def _moved(self, region: Region) -> Region:
        single, values = np.count_nonzero(region.rows, axis=1) == 1, region.values.copy()
        weights = region.rows[single].sum(axis=1)
        values[single] = weights * self.stretch(values[single] / weights)
        return Region(region.rows, values, region.equalities)

    def mass(self, region: Region, target: float = TARGET) -> Mass:
        return self.inner.mass(self._moved(region), target)

    def partition(self, regions: Sequence[Region], target: float = TARGET) -> Partition:
        return self.inner.partition(list(map(self._moved, regions)), target)

    def log_densities(self, rows: Array, values: Array) -> Array:
        return self.inner.log_densities(rows, self._moved(Region(rows, values)).values)

    def draws(self, region: Region, rows: Array) -> tuple[Array, Array]:
        weights, draws = self.inner.draws(self._moved(region), np.eye(self.size))
        return weights, rows @ self.natural(draws)

    @cached_property
    def _draws(self) -> tuple[Array, Array]:
        return self.draws(Region.everything(self.size), np.eye(self.size))

    @cached_property
    def _quantiles(self) -> Array:
        marginals = self.inner.marginals(np.eye(self.size))
        if isinstance(marginals, Tabled):
            return self.natural(marginals.quantiles)
        return self.natural(np.array(list(map(marginals.quantile, tabled.PROBABILITIES.tolist()))).T)

    def marginals(self, rows: Array) -> Tabled:
        quantiles = np.array(
            [
                np.sort(row @ self._quantiles)
                if np.count_nonzero(row) == 1
                else tabled.of_draws(row @ self._draws[1], self._draws[0])
                for row in rows
            ]
        )
        return Tabled(quantiles, quantiles[:, quantiles.shape[1] // 2])
