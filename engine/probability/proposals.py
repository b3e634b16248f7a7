"""Chooses how to draw from a region: the usual way for its family, or the best in pilot runs."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from oddsmith.engine.arrays import Array, log_sum
from oddsmith.engine.probability.conditional import ConditionalDraws
from oddsmith.engine.probability.draws import Draws, Warp
from oddsmith.engine.probability.families import MatrixT, Shrunk
from oddsmith.engine.probability.fitted import FittedDraws
from oddsmith.engine.probability.points import REPLICATES, TABLE, uniforms
from oddsmith.engine.probability.products import LogGammas, Product
from oddsmith.engine.probability.region import Region
from oddsmith.engine.probability.reweighted import ReweightedDraws
from oddsmith.engine.probability.rowwise import RowwiseDraws
from oddsmith.engine.probability.sequential import SequentialDraws
from oddsmith.engine.probability.truncated import TruncatedDraws

Family = MatrixT | Product

_PILOT_SEED = 1 << 40  # pilot points never enter an estimate
_LONG = 10  # constraints from which their order is worth a pilot run


@dataclass(frozen=True)
class Proposal:
    draws: Draws
    warp: Warp | None = None

    @property
    def cost(self) -> float:
        return self.draws.cost + (self.draws.dimensions / 4 if self.warp else 0)

    def _draw(self, start: int, count: int, seed: int) -> tuple[Array, Array, Array]:
        uniform = uniforms(self.draws.dimensions, start, count, seed)
        uniform, extra = self.warp(uniform) if self.warp else (uniform, 0.0)
        logs, values = self.draws.draw(uniform)
        return logs + extra, values, uniform

    def batches(self, start: int, end: int, seed: int) -> Iterator[tuple[Array, Array]]:
        """Log weights and watched values for points `start` to `end` of each replicate, in cache-sized batches."""
        size = min(end - start, TABLE if self.cost < 12 else 256 if self.cost < 200 else 64)
        return (self._draw(first, size, seed)[:2] for first in range(start, end, size))

    def warped(self) -> "Proposal":
        """With a warp fitted in a few rounds, if that evens the weights enough to be worth it."""
        trial, chosen, best = self, self, math.inf
        for attempt, count in enumerate((128, 128, 256, 256, 512, 512)):
            logs, _, uniform = trial._draw(0, count * (2 if self.draws.dimensions > 16 else 1), _PILOT_SEED + attempt)
            if not math.isfinite(total := log_sum(logs)):
                break
            variation = math.exp(log_sum(2 * logs) - 2 * total) * len(logs) - 1
            chosen = trial if variation < best else chosen
            if variation < 0.1 or 0.7 * best < variation < 1.5:
                break
            best = min(best, variation * (1 if trial.warp else 0.6))
            trial = replace(self, warp=Warp.fitted(uniform, logs))
        return chosen

    def pilot(self) -> tuple[float, float]:
        """A rough log mass and its error."""
        logs = np.hstack([own.reshape(REPLICATES, -1) for own, _ in self.batches(0, 512, _PILOT_SEED - 1)])
        if not math.isfinite(total := log_sum(logs)):
            return total, math.inf
        return total, float(np.exp(logs - total).sum(axis=1).std(ddof=1)) * math.sqrt(REPLICATES)


def _candidates(family: Family, region: Region, watched: Array) -> Iterator[Draws]:
    """The usual one first."""
    if not isinstance(family, MatrixT):
        yield FittedDraws(family, region, watched)
        if isinstance(family, LogGammas) and not region.equalities:
            yield TruncatedDraws(family, region, watched)
        return
    long = _LONG <= len(region) <= family.mean.size
    if family.is_student:
        yield from (SequentialDraws(family, region, watched, in_order) for in_order in sorted({False, long}))
        return
    plain = not isinstance(family, Shrunk)
    if not plain or family.df > family.columns + 1:
        yield (usual := ReweightedDraws(family, region, watched))
        if long:
            yield ReweightedDraws(family, region, watched, in_order=True)
        if usual.is_far and family.columns > 1:
            yield ReweightedDraws(family, region, watched, stretched=True)
    if plain and family.df < 20 * family.mean.size:
        yield RowwiseDraws(family, region, watched)
    if family.columns > 1 and (family.mean.size <= 40 or len(region) + len(watched) <= 10):
        yield ConditionalDraws(family, region, watched)


def usual(family: Family, region: Region, watched: Array) -> Proposal:
    return Proposal(next(_candidates(family, region, watched)))


def best(family: Family, region: Region, watched: Array) -> Proposal:
    """The least variance for the work. One that finds less mass than another surely did is missing some."""
    proposals = [Proposal(draws) for draws in _candidates(family, region, watched)]
    if len(proposals) == 1:
        return proposals[0].warped()
    pilots = []
    for proposal in proposals:
        with suppress(np.linalg.LinAlgError):  # a warp can push Σ to where it is singular
            own = proposal.warped()
            pilots.append((own, *own.pilot()))
    surely = max(log - 4 * error for _, log, error in pilots)
    return min(pilots, key=lambda each: (each[2] + max(surely - each[1], 0)) ** 2 * each[0].cost)[0]


def weighted_draws(family: Family, region: Region, watched: Array, seed: int) -> tuple[Array, Array]:
    """Weights that sum to 1, and the watched contrasts."""
    logs, values = zip(*best(family, region, watched).batches(0, 4096, seed), strict=True)
    weights = np.concatenate(logs)
    return np.exp(weights - log_sum(weights)), np.concatenate(values, axis=1)
