"""Distributions of one parameter. Every region is an interval or a point, so masses are sums over cells."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import pairwise
from typing import Protocol

import numpy as np

from oddsmith.engine.arrays import Array
from oddsmith.engine.probability.masses import TARGET, Mass, Partition
from oddsmith.engine.probability.panels import Panels
from oddsmith.engine.probability.region import Region


class Axis(Protocol):
    """The parameter's range, stretched over the whole line for the quadrature."""

    def stretched(self, values: Array) -> Array: ...

    def natural(self, places: Array) -> Array: ...


def bounds(region: Region) -> list[float]:
    found: list[float] = (region.values / region.rows[:, 0] + 0.0).tolist()
    return found


def interval(region: Region) -> tuple[float, float]:
    """Both ends are the same for an equality."""
    signs = region.rows[:, 0].tolist()
    found = list(zip(signs, bounds(region), strict=True))
    if region.equalities:
        return found[0][1], found[0][1]
    lower = max((bound for sign, bound in found if sign > 0), default=-math.inf)
    return lower, min((bound for sign, bound in found if sign < 0), default=math.inf)


def covered(ends: Sequence[float], regions: Sequence[Region]) -> list[bool]:
    """Whether each cell between these ends lies in one of the regions."""
    intervals = [interval(region) for region in regions]
    return [any(low <= start and end <= high for low, high in intervals) for start, end in pairwise(ends)]


def _total(masses: Sequence[Mass]) -> Mass:
    top = max((mass.log for mass in masses), default=-math.inf)
    shares = [math.exp(mass.log - top) for mass in masses]
    error = sum(share * mass.error for share, mass in zip(shares, masses, strict=True))
    return Mass(top + math.log(sum(shares)), error / sum(shares)) if masses else Mass(top)


@dataclass(frozen=True)
class Line:
    """`cells` lie between the `ends`, which hold every bound that can be asked about. They need not sum to 1."""

    ends: list[float]
    cells: list[Mass]
    log_density: Callable[[Array], Array]

    @cached_property
    def _whole(self) -> Mass:
        return _total(self.cells)

    def mass(self, region: Region, target: float = TARGET) -> Mass:
        if not region.equalities:
            return self.partition([region]).inside
        return Mass(float(self.log_densities(region.rows, region.values)[0]), self._whole.error)

    def partition(self, regions: Sequence[Region], target: float = TARGET) -> Partition:
        cells = list(zip(covered(self.ends, regions), self.cells, strict=True))
        inside, outside = (_total([mass for own, mass in cells if own is side]) for side in (True, False))
        return Partition(_share(inside, outside), _share(outside, inside))

    def log_densities(self, rows: Array, values: Array) -> Array:
        weights = rows[:, 0]
        return np.asarray(self.log_density(values / weights) - np.log(np.abs(weights)) - self._whole.log)


def _share(part: Mass, rest: Mass) -> Mass:
    """part / (part + rest), right also where that is within rounding of 1."""
    gap = rest.log - part.log
    log = -max(gap, 0) - math.log1p(math.exp(-abs(gap)))
    return Mass(log, (part.error + rest.error) * -math.expm1(log))


@dataclass(frozen=True)
class LinePosterior(Line):
    panels: Panels
    axis: Axis

    @cached_property
    def mean(self) -> float:
        return self.panels.mean(self.axis.natural(self.panels.nodes))

    @cached_property
    def quantile(self) -> Callable[[float], float]:
        """Remembered, since each constraint asks for the same two."""
        return cache(lambda probability: float(self.axis.natural(np.array(self.panels.quantile(probability)))))

    def marginals(self, rows: Array) -> "Multiples":
        return Multiples(self, rows[:, 0])

    def draws(self, region: Region, rows: Array) -> tuple[Array, Array]:
        if region.equalities:
            return np.ones(1), rows * bounds(region)[0]
        weights, places = self.panels.atoms(covered(self.ends, [region]))
        return weights, rows * self.axis.natural(places)


@dataclass(frozen=True)
class Multiples:
    """With one parameter, every contrast is a multiple of it."""

    line: LinePosterior
    weights: Array

    @property
    def mean(self) -> Array:
        return self.weights * self.line.mean

    def quantile(self, probability: float) -> Array:
        shares = [probability if weight > 0 else 1 - probability for weight in self.weights.tolist()]
        return np.asarray(self.weights * list(map(self.line.quantile, shares)))

    def above(self, values: Array) -> Array:
        places = self.line.axis.stretched(values / self.weights).tolist()
        pairs = zip(self.weights.tolist(), places, strict=True)
        return np.array([self.line.panels.beyond(place, weight > 0) for weight, place in pairs])

    def density(self, values: Array) -> Array:
        return np.exp(self.line.log_densities(self.weights[:, None], values))
