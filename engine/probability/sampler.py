"""The route for any region: randomised quasi-Monte Carlo over weighted draws."""

import math
from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability import proposals
from oddsmith.engine.probability.masses import TARGET, Mass, least_error
from oddsmith.engine.probability.points import REPLICATES, TABLE
from oddsmith.engine.probability.region import Region

_FIRST = 128  # points a replicate in the first round
_SETUP = 2e4  # the work of preparing the draws


class Sampler:
    """Estimates the mass of a region, less what lies in the `avoided` regions, as a share of `total`."""

    def __init__(
        self,
        family: proposals.Family,
        region: Region,
        seed: int,
        avoided: Sequence[Region] = (),
        total: Mass | None = None,
    ) -> None:
        watched = np.concatenate([region.rows[:0], *(other.rows for other in avoided)])
        self._problem, self._seed, self._total = (family, region, watched), seed, total or Mass(0.0)
        self._proposal = proposals.usual(*self._problem)
        self._limits = np.concatenate([np.empty(0), *(other.values for other in avoided)])[:, None]
        self._edges = [0, *np.cumsum([len(other) for other in avoided]).tolist()]
        self._adapted, self.work = bool(avoided) and family.is_student, _SETUP
        self._restart()
        self.refine()

    def _restart(self) -> None:
        self._count, self._shift, self._own = 0, -math.inf, Mass(-math.inf)
        self._sums = np.zeros(REPLICATES)  # of the kept weights
        self._totals = np.zeros(len(self._edges))  # of all weights, then of those in each avoided region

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
        # The search for a better proposal starts once a long run is in sight.
        if not self._adapted and self._count * (self._own.error / TARGET) ** 2 > 30 * TABLE:
            self._adapted, self._proposal = True, proposals.best(*self._problem)
            self.work += 20 * TABLE * self._proposal.cost
            self._restart()
        # A whole power of two is the most even set of points; but in long runs, overshooting costs more.
        end = (
            max(2 * self._count, _FIRST)
            if self._count < 4 * TABLE
            else self._count + (1 << self._count.bit_length() - 3)
        )
        for weights, values in self._proposal.batches(self._count, end, self._seed):
            self._add(weights, values)
        self.work += (end - self._count) * REPLICATES * self._proposal.cost
        floor, self._count = least_error(self._own.error, self._count / end), end
        # What no point has hit may still hold about one point's worth.
        unseen = self._totals[0] / (end * REPLICATES) if len(self._limits) else 0.0
        sums = self._sums.tolist()
        total = max(math.fsum(sums), unseen, 1e-300)
        variance = sum((own - total / REPLICATES) ** 2 for own in sums) * REPLICATES / (REPLICATES - 1)
        error = max(math.sqrt(variance + unseen**2) / total, floor) if any(sums) else 1.0
        self._own = Mass(max(self._shift, -1e300) + math.log(total / (end * REPLICATES)), error)
        return error > self._total.error / 2

    def _add(self, logs: Array, values: Array) -> None:
        shift = max(self._shift, float(logs.max()))
        if shift == -math.inf:
            return
        self._sums *= math.exp(self._shift - shift)
        self._totals *= math.exp(self._shift - shift)
        self._shift, weights = shift, np.exp(logs - shift)
        if len(self._limits):
            holds = values > self._limits
            inside = np.array([holds[start:end].all(axis=0) for start, end in pairwise(self._edges)])
            self._totals += np.append(weights.sum(), inside @ weights)
            weights = weights * ~inside.any(axis=0)
        self._sums += weights.reshape(REPLICATES, -1).sum(axis=1)
