"""Adaptive Gauss-Legendre quadrature along a line, in logs, for one density or many at once."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.polynomial import legendre

from oddsmith.engine.arrays import Array

Feature = tuple[float, float]  # a place, and the distance over which a density changes there

_ORDER = 12
_TOLERANCE = 1e-6  # of a panel's error, as a share of its cell's mass
_ROUNDING = 4e-15  # of a log density, as a share of its size
_MOST_ROUNDS = 60

_NODES, _WEIGHTS = legendre.leggauss(_ORDER)
_SERIES = np.linalg.inv(legendre.legvander(_NODES, _ORDER - 1))  # from values at the nodes to Legendre coefficients
_SUMS = np.ascontiguousarray(_SERIES[[0, -2, -1]])
_STEPS = np.linspace(0, 1, 2049)
_RUNNING = legendre.legval(2 * _STEPS - 1, legendre.legint(_SERIES, lbnd=-1))  # from those values to their integral


@dataclass(frozen=True)
class Panels:
    """Panels between `edges`, grouped into the cells between the cuts. `starts` has each cell's first panel.

    `heights` is (densities, nodes, panels), relative to each panel's highest. `logs` has the panels' masses, `cells`
    the cells', and `errors` the cells' relative errors, each with a row for each density.
    """

    edges: Array
    starts: Array
    heights: Array
    logs: Array
    cells: Array
    errors: Array

    @property
    def nodes(self) -> Array:
        return _nodes(self.edges[:-1], self.edges[1:])

    def mean(self, values: Array) -> float:
        """Of values at the nodes, under the first density."""
        return float(self._shares @ (_WEIGHTS @ (self.heights[0] * values) / (_WEIGHTS @ self.heights[0])))

    @cached_property
    def _shares(self) -> Array:
        masses = np.exp(self.logs[0] - self.logs[0].max())
        return np.asarray(masses / masses.sum())

    def _running(self, panels: int | Array) -> Array:
        """The share of a panel's mass up to each of its even steps."""
        running = self.heights[0].T[panels] @ _RUNNING
        return np.asarray(running / running[..., -1:])

    def quantile(self, probability: float) -> float:
        below = self._shares.cumsum()
        panel = min(int(below.searchsorted(probability)), len(below) - 1)
        step = np.interp(1 - (below[panel] - probability) / self._shares[panel], self._running(panel), _STEPS)
        return float(self.edges[panel] + step * (self.edges[panel + 1] - self.edges[panel]))

    def beyond(self, place: float, upwards: bool) -> float:
        """The first density's share above or below a place."""
        panel = min(max(int(self.edges.searchsorted(place, "right")) - 1, 0), len(self.edges) - 2)
        step = (place - self.edges[panel]) / (self.edges[panel + 1] - self.edges[panel])
        passed = np.interp(step, _STEPS, self._running(panel)) if step else 0
        whole, part = (self._shares[panel + 1 :], 1 - passed) if upwards else (self._shares[:panel], passed)
        return min(float(whole.sum() + self._shares[panel] * part), 1.0)

    def atoms(self, cells: Sequence[bool]) -> tuple[Array, Array]:
        """Weights that sum to 1, and places close together, which stand for the density within these cells."""
        panels = np.flatnonzero(np.repeat(cells, np.diff(self.starts, append=len(self.edges) - 1)))
        masses = np.exp(self.logs[0, panels] - self.logs[0, panels].max())
        weights = (masses[:, None] * np.maximum(np.diff(self._running(panels)), 0)).ravel()
        places = self.edges[panels, None] + np.outer(np.diff(self.edges)[panels], (_STEPS[1:] + _STEPS[:-1]) / 2)
        return weights / weights.sum(), places.ravel()


def integrate(
    log_density: Callable[[Array], Array], features: Sequence[Feature], cuts: Sequence[float], reach: float
) -> Panels:
    """The mass of every cell between the cuts, each to a small relative error however little it holds.

    `log_density` gives a row for each density. Every cut must be a feature, and the densities must be negligible
    further than `reach` beyond the outermost features.
    """
    edges = np.array(_ladders(features, reach))
    values = _evaluate(log_density, edges[:-1], edges[1:])
    for round_ in range(_MOST_ROUNDS + 1):
        panels, coarse = _sum_up(edges, edges.searchsorted([-math.inf, *cuts]), values)
        if round_ == _MOST_ROUNDS or not coarse.any():
            break
        edges = np.sort(np.concatenate([edges, (edges[:-1] + edges[1:])[coarse] / 2]))
        values, halved = values.repeat(coarse + 1, axis=2), coarse.repeat(coarse + 1)
        values[:, :, halved] = _evaluate(log_density, edges[:-1][halved], edges[1:][halved])
    return panels


def _ladders(features: Sequence[Feature], reach: float) -> list[float]:
    """Edges at each feature, and at distances from it that double until the next feature is nearer."""
    places = sorted({place for place, _ in features})
    halfway = [places[0] - reach, *((low + high) / 2 for low, high in pairwise(places)), places[-1] + reach]
    edges = {*places, *halfway}
    for place, ends in zip(places, pairwise(halfway), strict=True):
        first = max(min(scale + abs(place - other) for other, scale in features), 1e-12 * abs(place))
        for end in ends:
            distance = first
            while 1.3 * distance < abs(end - place):
                edges.add(place + math.copysign(distance, end - place))
                distance *= 2
    return sorted(edges)


def _nodes(lower: Array, upper: Array) -> Array:
    return np.asarray(lower + (upper - lower) * (_NODES[:, None] + 1) / 2)


def _evaluate(log_density: Callable[[Array], Array], lower: Array, upper: Array) -> Array:
    return log_density(_nodes(lower, upper).ravel()).reshape(-1, _ORDER, len(lower))


def _sum_up(edges: Array, starts: Array, values: Array) -> tuple[Panels, Array]:
    """Also which panels need halving. A panel's error is taken as its last two Legendre terms, which overstates it."""
    tops, widths = values.max(axis=1), edges[1:] - edges[:-1]
    heights = np.exp(values - tops[:, None])
    sums, scales = _SUMS @ heights, tops + np.log(widths)
    logs = scales + np.log(sums[:, 0])
    cells = np.logaddexp.reduceat(logs, starts, axis=1)
    owners = cells[:, starts.searchsorted(np.arange(len(widths)), "right") - 1]
    unseen = 0.02 * (tops - values.min(axis=1))  # how far a log density can rise between the nodes
    errors = (np.abs(sums[:, 1]) + np.abs(sums[:, 2])) * np.exp(np.minimum(scales + unseen - owners, 0))
    coarse = (errors > _TOLERANCE + _ROUNDING * np.abs(owners)).any(axis=0) & (widths > 1e-13 * np.abs(edges[1:]))
    totals = np.add.reduceat(errors, starts, axis=1) + _ROUNDING * np.abs(cells)
    return Panels(edges, starts, heights, logs, cells, totals), coarse
