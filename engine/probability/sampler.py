"""The route for any region: randomised quasi-Monte Carlo over weighted draws."""

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.probability.draws import Draws, Warp
from oddsmith.engine.probability.families import MatrixT, Shrunk
from oddsmith.engine.probability.masses import TARGET, Mass
from oddsmith.engine.probability.points import REPLICATES, TABLE, uniforms
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.reweighted import ReweightedDraws
from oddsmith.engine.probability.rowwise import RowwiseDraws
from oddsmith.engine.probability.sequential import SequentialDraws

_FIRST = 128  # points a replicate in the first round
_SETUP = 2e4  # the work of preparing the draws
_PILOT_SEED = 1 << 40


def _variation(logs: Array) -> float:
    """The weights' variance over their squared mean."""
    total = log_sum(logs)
    return math.exp(log_sum(2 * logs) - 2 * total) * len(logs) - 1 if math.isfinite(total) else math.inf


class WarpedDraws:
    """The draws that suit a family, warped where pilot runs show that it evens the weights."""

    def __init__(self, family: MatrixT, region: Region, watched: Array) -> None:
        self._warp: Warp | None = None
        self.draws: Draws
        if family.is_student:
            self.draws = SequentialDraws(family, region, watched)
        elif isinstance(family, Shrunk) or family.df > 10 * family.mean.size:
            self.draws = ReweightedDraws(family, region, watched)
        elif family.df <= family.columns + 1:
            self.draws = RowwiseDraws(family, region, watched)
        else:
            both: list[Draws] = [ReweightedDraws(family, region, watched), RowwiseDraws(family, region, watched)]
            self.draws = min(
                both, key=lambda own: _variation(own.draw(uniforms(own.dimensions, 0, _FIRST, _PILOT_SEED))[0])
            )

    def adapt(self) -> bool:
        """Whether a warp was found that is worth its cost."""
        warp, best = None, math.inf
        for attempt, count in enumerate((128, 128, 256, 256, 512, 1024, 1024)):
            count *= 2 if self.draws.dimensions > 16 and count < TABLE else 1
            uniform, weights = uniforms(self.draws.dimensions, 0, count, _PILOT_SEED + attempt), np.zeros(1)
            if warp:
                uniform, weights = warp(uniform)
            logs = weights + self.draws.draw(uniform)[0]
            variation = _variation(logs)
            if variation < best:
                self._warp = warp
            if variation < 0.1 or math.isinf(variation) or (0.7 * best < variation < 1.5):
                break
            warp, best = Warp.fitted(uniform, logs), min(best, variation * (1 if warp else 0.6))
        return self._warp is not None

    def batches(self, start: int, end: int, seed: int) -> Iterator[tuple[Array, Array]]:
        """Log weights and watched values for points `start` to `end` of each replicate, in cache-sized batches."""
        size = min(end - start, TABLE if self.draws.cost < 12 else 256 if self.draws.cost < 200 else 64)
        for first in range(start, end, size):
            uniform = uniforms(self.draws.dimensions, first, size, seed)
            if self._warp:
                uniform, extra = self._warp(uniform)
            logs, values = self.draws.draw(uniform)
            yield logs + extra if self._warp else logs, values


class Sampler:
    """Estimates the mass of a region, less what lies in the `avoided` regions, as a share of `total`."""

    def __init__(
        self, family: MatrixT, region: Region, seed: int, avoided: Sequence[Region] = (), total: Mass | None = None
    ) -> None:
        watched = np.concatenate([region.rows[:0], *(other.rows for other in avoided)])
        self._draws, self._seed, self._total = WarpedDraws(family, region, watched), seed, total or Mass(0.0)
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
        if not self._adapted and self._own.error > 12 * TARGET:
            self._adapted = True
            if self._draws.adapt():
                self._restart()
        # A whole power of two is the most even set of points; but in long runs, overshooting costs more.
        end = (
            max(2 * self._count, _FIRST)
            if self._count < 4 * TABLE
            else self._count + (1 << self._count.bit_length() - 3)
        )
        for weights, values in self._draws.batches(self._count, end, self._seed):
            self._add(weights, values)
        self.work += (end - self._count) * REPLICATES * self._draws.draws.cost
        # An error hardly falls faster than the points grow: a steeper fall is luck, and must not stop the run.
        floor, self._count = self._own.error * (self._count / end) ** 1.3, end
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
