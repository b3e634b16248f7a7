"""The route for any region: randomised quasi-Monte Carlo over sequential draws."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.families import MatrixT
from oddsmith.engine.probability.masses import Mass
from oddsmith.engine.probability.points import REPLICATES, uniforms
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.sequential import SequentialDraws

_FIRST = 128  # points a replicate in the first round
_SETUP = 2e4  # the work of preparing the draws


def batches(draws: SequentialDraws, start: int, end: int, seed: int) -> Iterator[tuple[Array, Array]]:
    """Log weights and watched values for points `start` to `end` of each replicate, in batches that fit the cache."""
    size = min(end - start, 1024 if draws.cost < 12 else 256 if draws.cost < 200 else 16)
    for first in range(start, end, size):
        yield draws.draw(uniforms(draws.dimensions, first, size, seed))


class Sampler:
    """Estimates the mass of a region, less what lies in the `avoided` regions, as a share of `total`."""

    def __init__(
        self, family: MatrixT, region: Region, seed: int, avoided: Sequence[Region] = (), total: Mass | None = None
    ) -> None:
        self._total = total or Mass(0.0)
        watched = np.concatenate([region.rows[:0], *(other.rows for other in avoided)])
        self._draws, self._seed = SequentialDraws(family, region, watched), seed
        self._limits = np.concatenate([np.empty(0), *(other.values for other in avoided)])[:, None]
        self._edges = np.cumsum([0, *map(len, avoided)]).tolist()
        self._shift = -math.inf
        self._sums = np.zeros(REPLICATES)  # of the kept weights
        self._totals = np.zeros(1 + len(avoided))  # of all weights, then of those in each avoided region
        self._count = 0
        self.work = _SETUP
        self._own = Mass(-math.inf)
        self.refine()

    @property
    def mass(self) -> Mass:
        return self._own / self._total

    @property
    def kept(self) -> float:
        """The share of the region that lies outside the avoided ones."""
        return float(self._sums.sum() / max(self._totals[0], 1e-300))

    @property
    def largest_avoided(self) -> int:
        return int(self._totals[1:].argmax())

    def refine(self) -> bool:
        end = max(2 * self._count, _FIRST)
        for weights, values in batches(self._draws, self._count, end, self._seed):
            self._add(weights, values)
        self.work += (end - self._count) * REPLICATES * self._draws.cost
        self._count, before = end, self._own.error
        points = end * REPLICATES
        # What no point has hit may still hold about one point's worth.
        unseen = self._totals[0] / points if len(self._limits) or not self._sums.any() else 0.0
        total = max(float(self._sums.sum()), unseen, 1e-300)
        error = math.hypot(float(self._sums.std(ddof=1)) * math.sqrt(REPLICATES), unseen) / total
        # Doubling the points hardly more than halves an error: a steeper fall is luck, and must not stop the run.
        error = max(error, before / 2.5) if self._sums.any() else 1.0
        self._own = Mass(self._shift + math.log(total / points), error)
        return error > self._total.error / 2

    def _add(self, logs: Array, values: Array) -> None:
        shift = max(self._shift, float(logs.max()))
        if shift == -math.inf:
            return
        self._sums *= math.exp(self._shift - shift)
        self._totals *= math.exp(self._shift - shift)
        self._shift, weights = shift, np.exp(logs - shift)
        self._totals[0] += weights.sum()
        if len(self._limits):
            holds = values > self._limits
            inside = np.array([holds[a:b].all(axis=0) for a, b in pairwise(self._edges)])
            self._totals[1:] += inside @ weights
            weights = weights * ~inside.any(axis=0)
        self._sums += weights.reshape(REPLICATES, -1).sum(axis=1)
